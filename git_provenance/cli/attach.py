"""`attach`."""

from __future__ import annotations

import click

from git_provenance.cli import report, summarize
from git_provenance.cli.session_argument import sessions_named
from git_provenance.core.errors import ProvenanceError
from git_provenance.core.record import record_id
from git_provenance.git import changes
from git_provenance.git.repository import Repo
from git_provenance.recording import draft_storage
from git_provenance.recording.destinations import ExistingCommit
from git_provenance.recording.pipeline import record_change
from git_provenance.recording.session_choice import Request
from git_provenance.recording.summarizer.model_command import ModelCommand
from git_provenance.store import writer_lock
from git_provenance.store.notes import Store, Waiting
from git_provenance.store.purged_sessions import is_purged


@click.command(short_help="Record a session on a commit that already exists.")
@click.argument("session")
@click.argument("rev", default="HEAD")
@summarize.option
def attach(session: str, rev: str, **options: bool) -> None:
    """Give REV (default HEAD) a record of SESSION, as the session stood when the commit was made.

    The commit is not rewritten, so it gets no trailers. Attaching again brings the record up to date.
    """
    repo = Repo.discover()
    commit = repo.commit(rev)
    model = ModelCommand.configured(repo) if options["summarize"] else None
    [named] = sessions_named(repo, [session])
    if is_purged(repo.state, named.id):
        raise ProvenanceError("that session was purged, and cannot come back.")
    with writer_lock.revising(repo.state):
        existing = Store(repo).read(commit.id).records
        if any(old.get("purged") and old["id"] == record_id(named.id, commit.tree, commit.parents) for old in existing):
            raise ProvenanceError(f"that session's record of {commit.id[:7]} was purged, and cannot come back.")
        request, destination = Request([named], existing=existing), ExistingCommit(repo, commit.id, existing)
        [captured] = record_change(repo, changes.of_commit(repo, commit), request, destination).captured
    record = captured.record
    if record["lines"].get("added") and not record["lines"].get("by_agent"):
        report.warn(f"that session wrote none of the lines that {commit.id[:7]} adds.")
    try:
        draft_storage.flush(repo)
    except Waiting as error:
        report.warn(str(error))
    report.recorded([record])
    if model:
        summarize.summarize_commits(repo, model, [commit], [named])
