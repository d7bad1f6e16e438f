"""Keeps commits' parsed notes between runs of `log`, and the words in them that --grep looks at."""

from __future__ import annotations

import json
import zlib
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from git_provenance.core.cache_files import CacheFile
from git_provenance.core.errors import ProvenanceError
from git_provenance.core.record import Record, known_part
from git_provenance.core.state_registry import FINGERPRINTS, LOG_ROWS, PURGED_SPANS
from git_provenance.git.repository import Repo
from git_provenance.queries.searched_text import words
from git_provenance.recording.purge_rules import PurgeRules
from git_provenance.store import notes_tree, removals
from git_provenance.store.journal import Journal
from git_provenance.store.note_text import Note
from git_provenance.store.notes import Store

Row = tuple[tuple[str, ...], bytes, bytes]  # a commit's record ids, their words, and the records packed
_BETWEEN = b"\xff"  # never in UTF-8
_UNSAVED = 25  # so few notes are quicker to read again than the cache is to write


class Sources(NamedTuple):
    """All that `Store.read_many` goes by."""

    tips: dict[str, str]
    written: str  # the last notes commit that we made. It stands for the journal, which is slow to list
    waiting: set[str]  # the rest of the journal: file names, which start with the commit and hold a hash of the content
    removed: set[str]  # record ids

    @classmethod
    def now(cls, repo: Repo) -> Sources:
        journal = Journal(repo.state)
        waiting, last = journal.waiting_names(), journal.last_tip
        return cls(notes_tree.tips(repo), last if last.isalnum() else "", waiting, removals.Ledger(repo.state).ids())


class NoteCache:
    """A record that has been purged or edited is never kept here, and nor is a note with anything wrong in it."""

    def __init__(self, repo: Repo) -> None:
        self._repo, self._sources = repo, Sources.now(repo)
        sources, rows = CacheFile(LOG_ROWS, repo.state).load() or (self._sources, None)
        self.rows: dict[str, Row] = rows or {}
        outdated = [self.rows.pop(commit) for commit in self._outdated(Sources(*sources))]
        self._dropped = any(ids for ids, *_ in outdated)
        if self._dropped:  # at once, so that what was removed goes even if we never get to save
            CacheFile(LOG_ROWS, repo.state).delete()
        self._added = 0
        self._fresh: dict[str, Note] = {}

    def fill(self, commits: Iterable[str]) -> None:
        """Afterwards `rows` has all of these that can be kept."""
        if not (unread := [commit for commit in dict.fromkeys(commits) if commit not in self.rows]):
            return
        self._fresh = Store(self._repo).read_many(unread)
        ids = {record["id"] for note in self._fresh.values() for record in note.records}
        removed = self._sources.removed | removals.published(self._repo, self._sources.tips.values(), ids).keys()
        for commit, note in self._fresh.items():
            if not note.problems and all(r["id"] not in removed and self._is_clean(r) for r in note.records):
                said = (text for record in note.records for _, text in words(known_part(record)))
                joined = _BETWEEN.join(text.encode(errors="surrogatepass") for text in said)
                packed = _packed(note.records, joined) if note.records else b""
                self.rows[commit] = tuple(record["id"] for record in note.records), joined, packed
                self._added += 1

    def read_many(self, commits: Sequence[str]) -> dict[str, Note]:
        """What `Store.read_many` would give."""
        notes = {commit: self._fresh.pop(commit) for commit in commits if commit in self._fresh}
        for commit in commits:
            if commit not in notes and (row := self.rows.get(commit)):
                notes[commit] = Note(json.loads(zlib.decompressobj(zdict=row[1]).decompress(row[2])) if row[2] else [])
        rest = [commit for commit in commits if commit not in notes]
        return notes | (Store(self._repo).read_many(rest) if rest else {})

    def save(self) -> None:
        state = self._repo.state
        if (self._dropped or self._added > _UNSAVED) and Sources.now(self._repo) == self._sources:
            CacheFile(LOG_ROWS, state).save((tuple(self._sources), self.rows))
            # A purge lists its records and then empties the cache, perhaps just before we wrote it.
            if removals.Ledger(state).ids() != self._sources.removed:
                CacheFile(LOG_ROWS, state).delete()

    def _outdated(self, then: Sources) -> set[str]:
        now = self._sources
        commits = {name.partition(".")[0] for name in then.waiting ^ now.waiting}
        ids = now.removed - then.removed
        moves = [(then.tips.get(ref), now.tips.get(ref)) for ref in then.tips.keys() | now.tips.keys()]
        # A ref that came or went matters only where it differs from another.
        was, stays = (next(iter(each.tips.values()), "") for each in (then, now))
        for old, new in {(old or was, new or stays) for old, new in (*moves, (then.written, now.written))}:
            if old == new:
                continue
            if not (changed := notes_tree.differences(self._repo, old, new)):
                return set(self.rows)
            commits.update(changed.notes)
            ids.update(path.removeprefix(f"{removals.FOLDER}/") for path in changed.files)
        commits.update(commit for commit, row in (self.rows.items() if ids else ()) if not ids.isdisjoint(row[0]))
        return commits & self.rows.keys()

    @cached_property
    def _is_clean(self) -> Callable[[Record], bool]:
        """A fetched record can still hold a string, or be of a session, that was purged here."""
        if not any(self._repo.files(kind).path.exists() for kind in (FINGERPRINTS, PURGED_SPANS)):
            return lambda _: True
        try:
            rules = PurgeRules(self._repo)
        except (ProvenanceError, OSError):
            return lambda _: False
        return lambda record: not rules.slipped_through(record)


def split_texts(searched_texts: bytes) -> list[str]:
    return [text.decode(errors="surrogatepass") for text in searched_texts.split(_BETWEEN)]


def _packed(records: list[Record], said: bytes) -> bytes:
    packer = zlib.compressobj(zdict=said)  # the words are half of a record, and are in its row already
    return packer.compress(json.dumps(records).encode()) + packer.flush()
