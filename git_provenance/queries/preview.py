"""The records that a commit would get now."""

from __future__ import annotations

from collections.abc import Sequence

from git_provenance.core.session import Session
from git_provenance.git import changes
from git_provenance.git.repository import Repo
from git_provenance.queries.commit_records import CommitRecords
from git_provenance.recording.destinations import Destination
from git_provenance.recording.pipeline import record_change
from git_provenance.recording.session_choice import Request


def preview_records(repo: Repo, sessions: Sequence[Session]) -> CommitRecords:
    """For what is staged or, if nothing is, for all uncommitted work. Without `sessions`, they are found by content."""
    captured = record_change(repo, changes.uncommitted(repo), Request(sessions), Destination()).captured
    rows = {each.record["id"]: each.rows for each in captured}
    return CommitRecords(repo, None, [each.record for each in captured], unsaved_slices=rows)
