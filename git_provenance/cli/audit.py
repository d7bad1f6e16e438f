"""`audit`."""

from __future__ import annotations

import click

from git_provenance.cli import output
from git_provenance.cli.review import read_digest
from git_provenance.git.repository import Repo
from git_provenance.views import range_terminal as view


@click.command(short_help="Check a branch's records against the policy, for CI.")
@click.argument("revisions", metavar="[RANGE]", required=False)
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@output.format_option("text", "json")
def audit(revisions: str | None, strict: bool, form: str) -> int:
    """Check that the agents' commits in RANGE have valid records that meet the policy. Exits 1 if not.

    RANGE is BASE..HEAD, or a branch (default HEAD) against the default branch. The policy is BASE's
    .provenance.yml, so a branch cannot loosen it.
    """
    digest = read_digest(repo := Repo.discover(), revisions, strict=strict).for_audit()
    if form == "json":
        output.print_json({"ok": digest.ok} | digest.as_json())
    else:
        view.audit(page := output.new_page(repo), digest)
        click.echo(str(page), nl=False, color=page.colour)
    return 0 if digest.ok else 1
