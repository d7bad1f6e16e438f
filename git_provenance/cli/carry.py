"""`carry`."""

from __future__ import annotations

import click

from git_provenance.cli import report
from git_provenance.core.errors import UsageError
from git_provenance.core.text import count
from git_provenance.git.repository import Repo
from git_provenance.recording.rewrites.outside_rewrites import store_carried_records


@click.command(short_help="Give records to the commits of a forge's squash or rebase.")
@click.argument("revisions", metavar="[RANGE]", required=False)
@click.option("--onto", metavar="REV", help="Only this commit, such as a squash.")
@click.option("--from-range", "sources", metavar="A..B", help="With --onto, the commits that it was made from.")
def carry(revisions: str | None, onto: str | None, sources: str | None) -> None:
    """Find the records of rewritten commits by trailer, patch id or line hashes, and store them there.

    RANGE defaults to the last 50 commits of this branch. Running it again is harmless.
    """
    repo = Repo.discover()
    if (sources and not onto) or (onto and revisions):
        raise UsageError("give either a RANGE, or --onto REV with --from-range A..B.")
    carried = store_carried_records(repo, revisions, onto, sources)
    for commit, records in carried.items():
        report.say(f"carried {count(len(records), 'record')} onto {commit.id[:7]} {commit.subject}")
    if not carried:
        report.say("nothing to carry")
