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
from git_provenance.core.guard_files import GuardFiles
from git_provenance.core.hashing import sha256
from git_provenance.core.record import FORMAT, Record, canonical
from git_provenance.core.state_registry import REMOVALS
from git_provenance.git.notes_refs import FETCHED_REFS, RECORDS_REF
from git_provenance.git.repository import Repo
from git_provenance.store import free_text, note_text, notes_tree
from git_provenance.store.quotes import WITHHELD

FOLDER = "removed"  # in a notes tree
LIMIT = 1024 * 1024
_MARKS = "cleaned"  # a record's key: the cleanings that it has been through
_HEX = re.compile(r"[0-9a-f]{8,16}")
_MAX_PLACES = 1000
STRING, QUOTE, LINES = "string", "quote", "lines"


class Place(NamedTuple):
    """Where removed text stands in the session's transcript. For LINES, `start` and `end` are the first and last."""

    kind: str
    source: str = ""
    at: int = 0
    start: int = 0  # in the text of that line's events
    end: int = 0
    size: int = 0  # of that text; 0 if only the line is known


class Removal(NamedTuple):
    purged: bool = False
    session: str = ""  # the hash of its session's id, if all of that session was purged
    # By each cleaning's mark: hashes of the texts that were left. What was removed leaves no trace to guess from.
    kept: Mapping[str, frozenset[str]] = MappingProxyType({})
    of: str = ""  # the hash of its session's id, so that a clone which has that transcript knows `places` for its own
    places: frozenset[Place] = frozenset()
    released: bool = False  # its author has let it go, though a teammate had purged its session

    def __or__(self, other: Removal) -> Removal:
        places = frozenset(sorted(self.places | other.places)[:_MAX_PLACES])
        joined = Removal(of=max(self.of, other.of), places=places)
        if self.purged or other.purged:
            return joined._replace(purged=True, session=max(self.session, other.session))
        both = {mark: self.kept[mark] & other.kept[mark] for mark in self.kept.keys() & other.kept.keys()}
        return joined._replace(kept={**self.kept, **other.kept, **both}, released=self.released or other.released)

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

    def keeping_only(self, records: list[Record]) -> Removal:
        """Without the hashes of texts that these copies do not have."""
        hashes = frozenset(map(text_hash, free_text.all_texts(records)))
        return self._replace(kept={mark: kept & hashes for mark, kept in self.kept.items()})

    def encode(self) -> bytes:
        kept = {mark: sorted(hashes) for mark, hashes in self.kept.items()}
        entry = self._asdict() | {"kept": kept, "places": sorted(self.places)}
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
        session, of = entry.get("session") or "", entry.get("of") or ""
        names = [*kept, *(each for hashes in kept.values() for each in hashes), *filter(None, (session, of))]
        if not all(map(_HEX.fullmatch, names)):
            raise ValueError("not a hash")
        # A later release may name places in other ways.
        rows = [row for row in entry.get("places", []) if [*map(type, row)] == [str, str, int, int, int, int]]
        places = frozenset(Place(*row) for row in rows[:_MAX_PLACES] if min(row[2:]) >= 0)
        return cls(entry.get("purged") is True, session, kept, of, places, entry.get("released") is True)


class Ledger:
    """The removals that this clone has made or accepted."""

    def __init__(self, state: Path) -> None:
        self.files = GuardFiles(REMOVALS, state)

    def get(self, record_id: str) -> Removal | None:
        return self.files.read(record_id, Removal.from_json)

    def has_lost(self, record_id: str) -> bool:
        """Whether something was taken out of the record, and it is no longer known what."""
        return self.get(record_id) is None and self.files.path / record_id in self.files.lost

    def ids(self) -> set[str]:
        return {path.name for path in self.files.entries()}

    def add(self, record_id: str, removal: Removal) -> bool:
        """Returns whether that told us anything new."""
        old = self.get(record_id)
        if (new := removal | (old or Removal())) == old:
            return False
        self.files.write(new.encode(), record_id)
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


def in_listing(repo: Repo, listed: notes_tree.Listing) -> dict[str, Removal]:
    """All that one notes commit announces."""
    named = {path.removeprefix(f"{FOLDER}/"): blob for path, blob in listed.files.items()}
    named = {name: blob for name, blob in named.items() if note_text.ID.fullmatch(name)}
    decoded = {blob: Removal.decode(data) for blob, data in notes_tree.read_blobs(repo, named.values(), LIMIT)}
    return {name: removal for name, blob in named.items() if (removal := decoded.get(blob))}


def everywhere(repo: Repo) -> dict[str, Removal]:
    """All in the ledger, and all that has been fetched."""
    ledger = Ledger(repo.state)
    found = {name: removal for name in ledger.ids() if (removal := ledger.get(name))}
    for tip in set(notes_tree.tips(repo).values()):
        for name, removal in in_listing(repo, notes_tree.listing(repo, tip)).items():
            found[name] = removal | found.get(name, Removal())
    return found


def version(repo: Repo) -> str:
    """Changes when `everywhere` may have, and is empty while there are no removals. It starts no git of its own."""
    urls = (name for name in repo.config if name.startswith("remote.") and name.endswith(".url"))
    remotes = [name.removeprefix("remote.").removesuffix(".url") for name in urls]
    refs = [RECORDS_REF, *(f"{FETCHED_REFS}/{remote}/provenance" for remote in remotes)] if remotes else []
    parts = [found.id for ref in refs if (found := repo.lookup(f"{ref}:{FOLDER}"))]
    if (folder := repo.files(REMOVALS).path).is_dir():
        parts.append(str(folder.stat().st_mtime_ns))
    return " ".join(parts)


def is_as_we_write_it(data: bytes) -> bool:
    """Whether a file is a removal and nothing else, and so holds no text."""
    return (removal := Removal.decode(data)) is not None and removal.encode() == data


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
