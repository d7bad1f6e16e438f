"""`attach`."""

from __future__ import annotations

import click

from git_provenance.cli import report, summarize
from git_provenance.cli.session_argument import sessions_named
from git_provenance.core.errors import ProvenanceError
from git_provenance.core.record import same_content
from git_provenance.git import changes
from git_provenance.git.repository import Repo
from git_provenance.recording.pipeline import Recorder
from git_provenance.store.notes import Store, Waiting
from git_provenance.store.unfinished import save_records


@click.command(short_help="Record a session on a commit that already exists.")
@click.argument("session")
@click.argument("rev", default="HEAD")
@summarize.option
def attach(session: str, rev: str, **options: bool) -> None:
    """Give REV (default HEAD) a record of SESSION, as the session stood when the commit was made.

    The commit is not rewritten, so it gets no trailers. Attaching again brings the record up to date.
    """
    capture = Recorder(repo := Repo.discover())
    commit = repo.commit(rev)
    existing = Store(repo).read(commit.id).records
    summariser = summarize.configured(repo) if options["summarize"] else None
    change = changes.of_commit(repo, commit)
    if not (matches := capture.named(sessions_named(repo, [session]), change)):
        raise ProvenanceError("that session was purged, and cannot come back.")
    [captured] = capture.records(change, matches, existing)
    record = captured.record
    old = next((each for each in existing if each["id"] == record["id"]), None)
    if old and old.get("purged"):
        raise ProvenanceError(f"that session's record of {commit.id[:7]} was purged, and cannot come back.")
    if record["lines"].get("added") and not record["lines"].get("by_agent"):
        capture.warnings.append(f"that session wrote none of the lines that {commit.id[:7]} adds.")
    report.warn(*capture.warnings)
    if old and same_content(old, record):
        captured.record = old
    try:
        save_records(repo, commit.id, [captured]).flush()
    except Waiting as error:
        report.warn(str(error))
    report.recorded([record])
    if summariser:
        summarize.add_summaries(repo, summariser, commit.id, [captured])
