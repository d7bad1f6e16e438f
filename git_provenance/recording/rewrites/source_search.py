"""Reads the records of the commits that a rewritten one may have been made from."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from git_provenance.core.record import Record
from git_provenance.git.repository import Repo
from git_provenance.store.notes import Store
from git_provenance.store.notes_index import NotesIndex


class SourceRecord(NamedTuple):
    record: Record
    source: str  # the commit whose note holds it


def records_on(repo: Repo, commits: Sequence[str]) -> list[SourceRecord]:
    """The records of these commits. One that is purged on any of them is left out."""
    notes = Store(repo).read_many(commits) if commits else {}
    found = [SourceRecord(record, commit) for commit, note in notes.items() for record in note.records]
    purged = {each.record["id"] for each in found if each.record.get("purged")}
    return [each for each in found if each.record["id"] not in purged]


def records_with_ids(repo: Repo, index: NotesIndex, ids: Collection[str]) -> list[SourceRecord]:
    """Every copy of these records, in our notes or in fetched ones."""
    holders = index.current_commits(sorted(index.notes_with_ids(ids)))
    return [each for each in records_on(repo, holders) if each.record["id"] in ids]
