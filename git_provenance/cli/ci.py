"""`python -m git_provenance.ci`, which a forge runs for a pull request."""

from __future__ import annotations

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager

import click

from git_provenance.cli import report
from git_provenance.core.errors import ProvenanceError
from git_provenance.integrations.forges.ci_jobs import run_job

_BUG = 3


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("mode", type=click.Choice(["comment", "gate", "merge-carry"]))
@click.option("--strict", type=bool, default=False, metavar="BOOL", help="In gate: fail on warnings too.")
@click.option("--page", metavar="FILE", default="", help="In comment and gate: also write the HTML review here.")
def ci(mode: str, strict: bool, page: str) -> int:
    """Act on the pull request of this GitHub Actions or GitLab CI job. The token is $PROVENANCE_TOKEN."""
    with _workflow_commands_stopped():
        result = run_job(mode, strict=strict, page=page)
        click.echo(result.output, nl=False)
        if result.message:
            report.say(result.message)
    return result.status


def main(args: list[str]) -> int:
    report.show_log_messages()
    try:
        status: int = ci.main(args, prog_name="python -m git_provenance.ci", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except Exception as error:
        report.say(report.describe(error))
        return error.exit_code if isinstance(error, ProvenanceError) else 1 if isinstance(error, OSError) else _BUG
    return status


@contextmanager
def _workflow_commands_stopped() -> Iterator[None]:
    """GitHub's runner obeys log lines such as `::error::`, and a note could hold one."""
    word = secrets.token_hex(16) if os.environ.get("GITHUB_ACTIONS") else ""
    if word:
        click.echo(f"::stop-commands::{word}")
    try:
        yield
    finally:
        if word:
            click.echo(f"::{word}::")
