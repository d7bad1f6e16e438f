"""`doctor`."""

from __future__ import annotations

import click

from git_provenance.cli import output
from git_provenance.core.text import one_line
from git_provenance.git.repository import Repo
from git_provenance.setup.doctor import examine


@click.command(short_help="Check the set-up, and say how to fix what is wrong.")
@click.option("--fix", is_flag=True, help="Make the repairs that can neither lose nor share anything.")
@output.format_option("text", "json")
def doctor(fix: bool, form: str) -> int:
    """Check hooks, agents, refs, the journal, locks, refspecs, trailers, local files and the log.

    Exits 1 if a problem remains.
    """
    results = examine(Repo.discover(), fix=fix)
    healthy = all(finding.status != "problem" for _, finding in results)
    if form == "json":
        checks = [
            {"check": name, "status": f.status, "message": f.message, "fix": f.fix, "fixable": bool(f.repair)}
            for name, f in results
        ]
        output.print_json({"ok": healthy, "checks": checks})
    else:
        for name, finding in results:
            click.echo(f"{finding.status:8} {name:11} {one_line(finding.message)}")
            if finding.fix and finding.status != "fixed":
                click.echo(f"{'':20} {one_line(finding.fix)}")
        if not fix and any(finding.repair for _, finding in results):
            click.echo("\n`git provenance doctor --fix` repairs what it safely can.")
    return 0 if healthy else 1
