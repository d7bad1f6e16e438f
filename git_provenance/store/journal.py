"""Every record written here, as files. A record is safe once it is in the journal, whatever happens to the ref."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from git_provenance.record import Record, digest
from git_provenance.store.files import json_files, write_whole
from git_provenance.store.note import is_record
from git_provenance.store.removals import Ledger


class Entry(NamedTuple):
    commit: str
    record: Record
    path: Path


class Journal:
    def __init__(self, state: Path) -> None:
        self._folder = state / "journal"
        self._waiting = self._folder / "waiting"
        self._ledger = Ledger(state)

    def add(self, commit: str, record: Record) -> None:
        record = self._ledger.apply(record)
        name = f"{commit}.{record['id']}.{digest(record)[:12]}.json"
        write_whole(self._waiting / name, json.dumps(record).encode(), durable=True)

    def waiting(self) -> list[Entry]:
        """Not yet known to be in the notes ref."""
        return list(_entries(self._waiting))

    def settle(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            if entry.path.parent == self._waiting:
                (self._folder / entry.commit[:2]).mkdir(exist_ok=True)
                os.replace(entry.path, self._folder / entry.commit[:2] / entry.path.name)

    def of(self, commit: str) -> list[Entry]:
        # In the order that entries move, so that one being settled is seen in one place or the other.
        return [*_entries(self._waiting, commit), *_entries(self._folder / commit[:2], commit)]

    def everything(self) -> list[Entry]:
        return [*self.waiting(), *(entry for folder in self._folder.glob("??") for entry in _entries(folder))]

    def names(self) -> list[tuple[str, str]]:
        """The commit and the record id of every entry, without reading any."""
        paths = [*self._waiting.glob("*.json"), *self._folder.glob("??/*.json")]
        return [(parts[0], parts[1]) for path in paths if len(parts := path.name.split(".")) == 4]

    def replace(self, entry: Entry, record: Record) -> None:
        self.add(entry.commit, record)
        for folder in (self._waiting, self._folder / entry.commit[:2]):  # a writer may have moved it since
            (folder / entry.path.name).unlink(missing_ok=True)

    @property
    def last_tip(self) -> str:
        """The last notes commit that we made."""
        try:
            return (self._folder / "tip").read_text(errors="replace").strip()
        except FileNotFoundError:
            return ""

    @last_tip.setter
    def last_tip(self, tip: str) -> None:
        write_whole(self._folder / "tip", tip.encode())


def _entries(folder: Path, prefix: str = "") -> Iterator[Entry]:
    for path in json_files(folder, prefix):
        try:
            record = json.loads(path.read_bytes())
        except (FileNotFoundError, ValueError):
            continue
        if is_record(record):
            yield Entry(path.name.partition(".")[0], record, path)
