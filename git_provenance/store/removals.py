"""What has been taken out of each record id, so that no copy of it, on any commit, can bring that back.

A tombstone speaks for one commit and a revision can be outbid, but rewrites copy records and teammates revise
them. So each purge or edit also leaves an entry here, which travels as `removed/<id>` in the remote's notes tree.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple, cast

from git_provenance.core import text
from git_provenance.core.hashing import sha256
from git_provenance.core.record import FORMAT, Record, canonical
from git_provenance.core.state_files import StateFiles
from git_provenance.core.state_registry import REMOVALS
from git_provenance.git.repository import Repo
from git_provenance.store import free_text, notes_tree

FOLDER = "removed"  # in a notes tree
WITHHELD = "[withheld]"
LIMIT = 1024 * 1024
_MARKS = "cleaned"  # a record's key: the cleanings that it has been through
_HEX = re.compile(r"[0-9a-f]{8,16}")


class Removal(NamedTuple):
    purged: bool = False
    session: str = ""  # the hash of its session's id, if all of that session was purged
    # By each cleaning's mark: hashes of the texts that were left. What was removed leaves no trace to guess from.
    kept: Mapping[str, frozenset[str]] = MappingProxyType({})

    def __or__(self, other: Removal) -> Removal:
        if self.purged or other.purged:
            return Removal(True, max(self.session, other.session))
        both = {mark: self.kept[mark] & other.kept[mark] for mark in self.kept.keys() & other.kept.keys()}
        return Removal(kept={**self.kept, **other.kept, **both})

    def apply(self, record: Record, others: Callable[[str], Iterable[Record]] = lambda _: ()) -> Record:
        """A copy that missed a cleaning keeps its results, but only the texts that are known to be clean.

        `others` gives the other copies of a record id, which may have the clean form of a text.
        """
        if record.get("purged") is True or self.purged:
            return tombstone(record)
        if not (missed := self.kept.keys() - marks(record)):
            return record
        allowed = frozenset.intersection(*(self.kept[mark] for mark in missed))
        if all(text_hash(text) in allowed for text in free_text.all_texts(record)):
            return marked(record, missed)
        blanked = {
            t
            for t in free_text.all_texts([*others(record["id"])])
            if text.PURGED_MARKER in t and text_hash(t) in allowed
        }

        def clean_form(text: str) -> str:
            fitting = (template for template in sorted(blanked) if any(free_text.texts_in_blanks(template, text)))
            return text if text_hash(text) in allowed else next(fitting, WITHHELD)

        if WITHHELD in free_text.all_texts(clean := free_text.map_texts(record, clean_form)):
            clean = {**_without_withheld_quotes(clean), "edited": True}
        return marked(clean, missed)

    def encode(self) -> bytes:
        kept = {mark: sorted(hashes) for mark, hashes in self.kept.items()}
        entry = {"purged": self.purged, "session": self.session, "kept": kept}
        return canonical({key: value for key, value in entry.items() if value}) + b"\n"

    @classmethod
    def decode(cls, data: bytes | None) -> Removal | None:
        """None for anything else, since anyone can push a file."""
        try:
            return cls.from_json(json.loads(data or b""))
        except (ValueError, TypeError, AttributeError, RecursionError):
            return None

    @classmethod
    def from_json(cls, entry: Any) -> Removal:
        kept = {mark: frozenset(hashes) for mark, hashes in entry.get("kept", {}).items()}
        names = [*kept, *(each for hashes in kept.values() for each in hashes), entry.get("session") or "0" * 8]
        if not all(map(_HEX.fullmatch, names)):
            raise ValueError("not a hash")
        return cls(entry.get("purged") is True, entry.get("session") or "", kept)


class Ledger:
    """The removals that this clone has made or accepted."""

    def __init__(self, state: Path) -> None:
        self._files = StateFiles(REMOVALS, state)

    def get(self, record_id: str) -> Removal | None:
        return self._files.read(record_id, Removal.from_json)

    def ids(self) -> set[str]:
        return {path.name for path in self._files.entries()}

    def add(self, record_id: str, removal: Removal) -> bool:
        """Returns whether that told us anything new."""
        old = self.get(record_id)
        if (new := removal | (old or Removal())) == old:
            return False
        self._files.write(new.encode(), record_id)
        return True

    def apply(self, record: Record) -> Record:
        removal = self.get(record["id"])
        return removal.apply(record) if removal else record


def published(repo: Repo, tips: Iterable[str], ids: Iterable[str]) -> dict[str, Removal]:
    """What these notes commits say about these ids."""
    tips = [tip for tip in dict.fromkeys(tips) if repo.lookup(f"{tip}:{FOLDER}")]  # most have none
    names = {f"{tip}:{FOLDER}/{record_id}": record_id for record_id in ids for tip in tips}
    found: dict[str, Removal] = {}
    for name, data in repo.blobs(names, LIMIT).items():
        if removal := Removal.decode(data):
            found[names[name]] = removal | found.get(names[name], Removal())
    return found


def tombstone(record: Record) -> Record:
    revision = record["revision"] + (record.get("purged") is not True)
    return {"provenance": FORMAT, "id": record["id"], "revision": revision, "purged": True}


def marks(record: Mapping[str, Any]) -> set[str]:
    listed = record.get(_MARKS)
    return {mark for mark in listed if isinstance(mark, str)} if isinstance(listed, list) else set()


def marked(record: Mapping[str, Any], more: Iterable[str]) -> Record:
    return cast(Record, {**record, _MARKS: sorted({*marks(record), *more})})


def text_hash(text: str) -> str:
    return sha256(text, 12)


def _without_withheld_quotes(record: dict[str, Any]) -> dict[str, Any]:
    def is_gone(item: object) -> bool:
        return isinstance(item, dict) and item.get("text") == WITHHELD

    def prune(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: prune(item) for key, item in value.items() if not is_gone(item)}
        return [item for item in value if not is_gone(item)] if isinstance(value, list) else value

    # A claim with no run behind it stays a warning, even without its words.
    pruned = {key: value if key == "verification" else prune(value) for key, value in record.items()}
    return {key: value for key, value in pruned.items() if value not in ([], {})}


def purged_ids(repo: Repo, ids: set[str]) -> set[str]:
    """A commit rewritten after a purge has no tombstone of its own, so this goes by id."""
    ledger = Ledger(repo.state)
    told = published(repo, notes_tree.tips(repo).values(), ids) if ids else {}
    return {name for name in ids if any(each and each.purged for each in (ledger.get(name), told.get(name)))}
