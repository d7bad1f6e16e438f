"""Every record written here, as files. A record is safe once it is in the journal, whatever happens to the ref."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from git_provenance.core.files import json_files
from git_provenance.core.record import Record, digest
from git_provenance.core.state_files import DamagedEntry, StateFiles
from git_provenance.core.state_registry import JOURNAL, JOURNAL_OBJECTS, JOURNAL_TIP
from git_provenance.git.repository import Repo
from git_provenance.store.note_text import is_record
from git_provenance.store.removals import Ledger

_NO_COMMIT = "0" * 40
_WRITES = 8  # to the notes ref, whose objects are watched
_OBJECTS = 32  # of one write. Ids are evenly spread, so a prune that hits a large write hits this sample


class Entry(NamedTuple):
    commit: str
    record: Record
    path: Path


class Journal:
    def __init__(self, state: Path) -> None:
        self._files, self._tip = StateFiles(JOURNAL, state), StateFiles(JOURNAL_TIP, state)
        self._folder = self._files.path
        self._waiting = self._folder / "waiting"
        self._ledger = Ledger(state)

    def add(self, commit: str, record: Record) -> None:
        record = self._ledger.apply(record)
        name = f"{commit}.{record['id']}.{digest(record)[:12]}.json"
        self._files.write_json(record, self._waiting / name)

    def waiting(self) -> list[Entry]:
        """The entries that are not yet known to be in the notes ref."""
        return self._entries("waiting")

    def waiting_names(self) -> set[str]:
        """The file names of those entries, which start with the commit and hold a hash of the content."""
        return {path.name for path in json_files(self._waiting)}

    def mark_stored(self, entries: Iterable[Entry]) -> None:
        """These entries are in the notes ref now."""
        for entry in entries:
            if entry.path.parent == self._waiting:
                self._files.move(entry.path, self._folder / entry.commit[:2] / entry.path.name)

    def of(self, commit: str) -> list[Entry]:
        # In the order that entries move, so that one on its way is seen in one place or the other.
        return self._entries("waiting", commit) + self._entries(commit[:2], commit)

    def everything(self) -> list[Entry]:
        return [*self.waiting(), *(entry for folder in self._folder.glob("??") for entry in self._entries(folder.name))]

    def names(self) -> list[tuple[str, str]]:
        """The commit and the record id of every entry, without reading any."""
        paths = [*self._waiting.glob("*.json"), *self._folder.glob("??/*.json")]
        return [(parts[0], parts[1]) for path in paths if len(parts := path.name.split(".")) == 4]

    def replace(self, entry: Entry, record: Record) -> None:
        self.add(entry.commit, record)
        for folder in (self._waiting, self._folder / entry.commit[:2]):  # a writer may have moved it since
            self._files.delete(folder / entry.path.name)

    @property
    def last_tip(self) -> str:
        """The last notes commit that we made."""
        try:
            return self._tip.load("", str.strip)
        except FileNotFoundError:
            return ""
        except (DamagedEntry, OSError):  # a power failure can leave zeros
            return _NO_COMMIT  # an id that no commit has makes the next write go over the whole journal

    @last_tip.setter
    def last_tip(self, tip: str) -> None:
        self._tip.write(tip.encode())

    def _entries(self, folder: str, commit: str = "") -> list[Entry]:
        return self._files.read_all(_as_entry, folder, commit)


class RecentWrites:
    """The objects of our last few writes to the notes ref, so that the loss of one is noticed without asking git.

    `git gc --prune=now` deletes what nothing reached when it began, even if a ref has come to point at it since.
    """

    def __init__(self, repo: Repo) -> None:
        self._file, self._objects = repo.files(JOURNAL_OBJECTS), repo.common_dir / "objects"

    def add(self, parent: str | None, objects: Sequence[str]) -> None:
        """A commit without a parent, as after a purge, also ends what is remembered of those before it."""
        earlier = self._rows()[1 - _WRITES :] if parent else []
        self._save([*earlier, [parent or "-", *objects[-_OBJECTS:]]])

    def parents(self) -> list[str]:
        """The notes commits that they built on, newest first."""
        return [row[0] for row in reversed(self._rows()) if row[0] != "-"]

    def not_loose(self) -> set[str]:
        """The objects that have been packed since, or lost."""
        names = {name for row in self._rows() for name in row[1:]}
        return {name for name in names if not os.path.exists(f"{self._objects}/{name[:2]}/{name[2:]}")}

    def forget(self, names: set[str], *, also_from_newest: bool) -> None:
        """Stops watching these objects. The newest write may have made one of them again, so it can keep them."""
        rows = self._rows()
        for row in rows if also_from_newest else rows[:-1]:
            row[1:] = [name for name in row[1:] if name not in names]
        self._save(rows)

    def _rows(self) -> list[list[str]]:
        """Of each write, oldest first: its parent or "-", then its objects."""
        try:
            return self._file.load("", lambda text: [line.split() for line in text.splitlines()])
        except (DamagedEntry, OSError):  # the next write starts the file again
            return []

    def _save(self, rows: Iterable[list[str]]) -> None:
        self._file.write("".join(" ".join(row) + "\n" for row in rows).encode())


def _as_entry(record: object, path: Path) -> Entry:
    if not is_record(record):
        raise ValueError("not a record")
    return Entry(path.name.partition(".")[0], record, path)
