"""The quotes that `edit` has dropped from a session, kept as hashes so that nothing quotes their words again."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from os import urandom
from pathlib import Path
from typing import Any, cast

from git_provenance.core.guard_files import GuardFiles
from git_provenance.core.record import Record
from git_provenance.core.record_with_slice import Row
from git_provenance.core.state_registry import DROPPED_QUOTES
from git_provenance.store import free_text, quotes
from git_provenance.store.purged_sessions import session_hash, session_of
from git_provenance.store.word_hashes import WordHashes, cut_quote, cut_words


class DroppedQuotes:
    """Those of some sessions. Another session may well use the same words, and keeps them."""

    def __init__(self, state: Path, sessions: Iterable[str]) -> None:
        self.files = GuardFiles(DROPPED_QUOTES, state)
        self.hashes: list[WordHashes] = []
        for session in set(sessions) - {""} if self.files.path.exists() else ():
            self.hashes += self.files.read_all(lambda saved, _: WordHashes.from_json(saved), session_hash(session))

    def __bool__(self) -> bool:
        return bool(self.hashes)

    def cut_text(self, text: str) -> str:
        return cut_words(text, self.hashes)

    def cut_quote(self, text: str, _entry: object = None) -> str:
        return cut_quote(text, self.hashes)

    def cut_record(self, record: Record) -> Record:
        return cast(Record, quotes.change_prose(record, self.cut_quote)) if self else record

    def cut_rows(self, rows: list[Row]) -> list[Row]:
        return cast(list[Row], free_text.map_texts(rows, self.cut_text)) if self else rows


def add(state: Path, session: str, text: str) -> None:
    known = DroppedQuotes(state, [session])
    if any(map(str.isalnum, known.cut_text(text))):  # some of its words are new
        known.files.write_json(WordHashes.of([text]).as_json(), f"{session_hash(session)}/{urandom(8).hex()}.json")


def read_all(state: Path) -> GuardFiles:
    """Reads those of every session, to find the damaged ones."""
    files = GuardFiles(DROPPED_QUOTES, state)
    for path in files.entries():
        files.read(path, WordHashes.from_json)
    return files


def sessions_quoted_in(record: Mapping[str, Any]) -> Iterator[str]:
    """Its own, and those that it cites, such as one that it was forked from. With no session, its id stands in."""
    yield session_of(record) or str(record.get("id", ""))
    for _, quote in quotes.labelled_quotes(record):
        yield str(quote.get("in", ""))
