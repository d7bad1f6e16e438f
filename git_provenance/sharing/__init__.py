"""Records between clones: fetching, publishing, purging. Readers import this, so it loads nothing until asked."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from git_provenance.captured import Row
    from git_provenance.git import Commit, Repo
    from git_provenance.record import Record


def why_missing(repo: Repo, commit: Commit) -> str:
    """Why a commit's trailer names a record that is not here, and the fix. Asks no remote."""
    from git_provenance.sharing import missing

    return missing.explain(repo, commit)


def shared_rows(repo: Repo, record: Record) -> list[Row] | None:
    """The record's transcript, if someone has shared it. It goes by the record's id, whichever commit holds it."""
    from git_provenance.sharing import transcripts

    return transcripts.load(repo, record)
