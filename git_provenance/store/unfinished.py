"""Remembers the records that a later pass must complete, since the agent had not said its last word at the commit."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, NamedTuple

from git_provenance.core import clock
from git_provenance.core.hashing import sha256
from git_provenance.core.limits import COARSEST_FILE_TIME
from git_provenance.core.record_with_slice import CommitFacts, RecordWithSlice
from git_provenance.core.state_registry import UNFINISHED
from git_provenance.git.repository import Repo


class Unfinished(NamedTuple):
    commit: str
    id: str  # of the record
    session: str
    facts: CommitFacts
    looked: float  # when the transcript was last read for it
    home: str  # a hash of the home folder of whoever made the commit; release 0.1.0 noted none
    path: Path

    @property
    def is_another_users(self) -> bool:
        """Then its transcript may be there though we cannot see it, as in a shared clone or from a container."""
        return self.home not in ("", _home_hash())

    def is_behind(self, modified: float) -> bool:
        """Whether a transcript with this time may hold more than was read."""
        return modified > self.looked - COARSEST_FILE_TIME

    def forget(self) -> None:
        self.path.unlink(missing_ok=True)


def update(repo: Repo, commit: str, captured: RecordWithSlice) -> None:
    """Notes whether a record that has just been made from its transcript is complete."""
    files, name = repo.files(UNFINISHED), f"{commit}.{captured.record['id']}.json"
    if captured.facts:
        session = captured.record["session"]["id"]
        entry = {"session": session, "facts": vars(captured.facts), "looked": clock.now(), "home": _home_hash()}
        files.write_json(entry, name)
    elif captured.rows is not None:
        files.delete(name)


def listed(repo: Repo) -> list[Unfinished]:
    return repo.files(UNFINISHED).read_all(_from_entry)


def _from_entry(entry: dict[str, Any], path: Path) -> Unfinished:
    commit, record_id, _ = path.name.split(".")
    facts = CommitFacts.from_json(entry["facts"])
    return Unfinished(commit, record_id, entry["session"], facts, entry["looked"], entry.get("home", ""), path)


def _home_hash() -> str:
    return sha256(os.path.expanduser("~"), 8)
