"""`carry`."""

from __future__ import annotations

import click

from git_provenance.cli import report
from git_provenance.core.errors import ProvenanceError, UsageError
from git_provenance.core.record import Record
from git_provenance.core.text import count
from git_provenance.git import changes
from git_provenance.git.repository import Commit, Repo
from git_provenance.git.runner import GitError
from git_provenance.recording import lookup
from git_provenance.recording.rewrites import source_search
from git_provenance.recording.rewrites.after_rebase import attach
from git_provenance.recording.rewrites.carrier import Carrier
from git_provenance.store.notes import Store, Waiting

_RECENT = 50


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
    if onto and sources:
        found = {(commit := repo.commit(onto)): _from_range(repo, commit, _commits(repo, sources)[::-1])}
    else:
        commits = [repo.commit(onto)] if onto else _commits(repo, revisions)
        notes = lookup.read_many(repo, commits, by_content=True)
        found = {commit: [record for record in notes[commit.id].records if "carried" in record] for commit in commits}
    carried = {commit: new for commit, records in found.items() if records and (new := attach(repo, commit, records))}
    for commit, records in carried.items():
        report.say(f"carried {count(len(records), 'record')} onto {commit.id[:7]} {commit.subject}")
    if not carried:
        report.say("nothing to carry")
        return
    try:
        Store(repo).flush()
    except Waiting as error:
        report.warn(str(error))


def _commits(repo: Repo, revisions: str | None) -> list[Commit]:
    if not revisions:
        return repo.log(f"-{_RECENT}", repo.commit("HEAD").id)
    try:
        return repo.log("--topo-order", "--end-of-options", revisions)
    except GitError:
        raise UsageError(f"{revisions!r} is not a range of commits here. Fetch them, or leave it out.") from None


def _from_range(repo: Repo, onto: Commit, sources: list[Commit]) -> list[Record]:
    sources = [commit for commit in sources if commit.id != onto.id]
    carrier = Carrier(repo, changes.of_commit(repo, onto))
    fits = [carrier.fit(*each) for each in source_search.versions(repo, [commit.id for commit in sources])]
    if fits and not any(fit.same or fit.share > 0 or (fit.overlaps and not fit.record.get("lines")) for fit in fits):
        raise ProvenanceError(f"{onto.id[:7]} holds none of the work of those commits, so nothing was carried.")
    return carrier.carry(list({fit.record["id"]: fit for fit in fits}.values()), "squash", sources)
