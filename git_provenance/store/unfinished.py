"""Stores records together with their slices, and remembers those that a later pass must complete."""

from __future__ import annotations

import json
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from git_provenance.core.captured import Captured, CommitFacts
from git_provenance.core.files import json_files, write_whole
from git_provenance.git.repository import Repo
from git_provenance.store import slices
from git_provenance.store.notes import Store


class Unfinished(NamedTuple):
    commit: str
    id: str
    session: str
    facts: CommitFacts
    looked: float  # when the transcript was last read for it
    path: Path

    def is_behind(self, modified: float) -> bool:
        """Whether a transcript with this time may hold more than was read. File times can be coarse."""
        return modified > self.looked - 2


def save_records(repo: Repo, commit: str, captured: Iterable[Captured]) -> Store:
    """Make the records safe. They reach the notes ref when the store that this returns is flushed."""
    store = Store(repo)
    for each in captured:
        record = each.record
        if each.rows is not None:
            record["captured"] = {"at": "", "commit": "", **record["captured"]}  # in this order
            record["captured"]["commit"] = commit
        slices.save(repo.state, commit, record, each.rows or [])
        store.journal.add(commit, record)
        path = repo.state / "unfinished" / f"{commit}.{record['id']}.json"
        if each.facts:
            entry = {"session": record["session"]["id"], "facts": vars(each.facts), "looked": time.time()}
            write_whole(path, json.dumps(entry).encode())
        elif each.rows is not None:
            path.unlink(missing_ok=True)
    return store


def list_unfinished(repo: Repo, commit: str = "") -> list[Unfinished]:
    found = []
    for path in json_files(repo.state / "unfinished", commit):
        try:
            entry, (made, record_id, _) = json.loads(path.read_bytes()), path.name.split(".")
            found.append(
                Unfinished(made, record_id, entry["session"], CommitFacts(**entry["facts"]), entry["looked"], path)
            )
        except (FileNotFoundError, ValueError, TypeError, KeyError):
            continue
    return found
