"""What has been purged or dropped in this clone, and which records must therefore stay in it."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, cast

from git_provenance.core.guard_files import GuardFiles
from git_provenance.core.hashing import sha256
from git_provenance.core.record import Record, canonical, digest, is_standing_failure, known_part
from git_provenance.core.record_with_slice import Row
from git_provenance.core.state_registry import PURGED_FAILURES
from git_provenance.git.repository import Repo
from git_provenance.scrub.fingerprints import Fingerprints
from git_provenance.store import dropped_quotes, free_text, held_records, local_state, purged_sessions, quotes
from git_provenance.store.dropped_quotes import DroppedQuotes, sessions_quoted_in
from git_provenance.store.purged_sessions import session_hash, session_of
from git_provenance.store.quotes import WITHHELD
from git_provenance.store.removals import Ledger

TEAMMATE_PURGED = "a teammate purged its session or an earlier revision, and it was never published"
GUARD_DAMAGED = "a file that says what was purged cannot be read"
_FAILURE_TEXTS = ("command", "directory", "failing", "evidence")


class PurgeRules:
    def __init__(self, repo: Repo) -> None:
        self.repo, self.ledger, self.fingerprints = repo, Ledger(repo.state), Fingerprints(repo.state)
        # A sweep meets each record many times. Each entry is the number of purged strings and a clean record's digest.
        self._harmless: set[tuple[int, str]] = set()

    @cached_property
    def holds(self) -> set[str]:
        """The record ids and hashed sessions that are held back. A dry run adds to these and not to the files."""
        return held_records.names(self.repo.state)

    @cached_property
    def closed_folders(self) -> list[Path]:
        """While any rule is out of sight, nothing is published."""
        return list(local_state.closed_purge_folders(self.repo))

    def holds_unlisted_purge(self, record: Record) -> bool:
        """Whether the record holds purged text, or is of a purged session, without the ledger knowing."""
        rest = self.ledger.apply(record)
        return not rest.get("purged") and (bool(self._purged_session(rest)) or self.without_purged_text(rest) != rest)

    def reason_to_hold(self, record: Record) -> str:
        """Why the record and its slice must not be published, or nothing."""
        if record.get("purged"):
            return ""
        removal = self.ledger.get(record["id"])
        if self.ledger.has_lost(record["id"]) or self._has_lost_guard(*sessions_quoted_in(record)):
            return GUARD_DAMAGED
        is_held = not self.holds.isdisjoint((record["id"], session_hash(session_of(record))))
        return TEAMMATE_PURGED if is_held and not (removal and removal.released) else ""

    def holds_back_session(self, session: str) -> bool:
        """Whether its checkpoints must not be shared."""
        return session_hash(session) in self.holds or self._has_lost_guard(session)

    def read_all_guards(self) -> list[GuardFiles]:
        """Each kind of file that guards a purge, knowing which of its entries are damaged."""
        for record_id in self.ledger.ids():
            self.ledger.get(record_id)
        return [self.ledger.files, dropped_quotes.read_all(self.repo.state), *filter(None, [self.fingerprints.files])]

    def without_purged_text(self, record: Record) -> Record:
        """Without purged strings, the words of dropped quotes, and what it has taken from purged records."""
        cut = self.dropped_from(record).cut_record(record)
        if spans := self._earlier_purged_spans(record):
            cut = cast(Record, quotes.change_prose(cut, lambda text, entry: WITHHELD if _cites(entry, spans) else text))
        cut = self._without_purged_failures(cut)
        return self._without_purged_strings(record if cut == record else cut | {"edited": True})

    def has_rules_for_slice(self, record: Record) -> bool:
        return bool(self.dropped_from(record) or self._earlier_purged_spans(record))

    def without_purged_rows(self, record: Record, rows: list[Row]) -> list[Row]:
        """The record's slice without dropped words, and without the events of purged records."""
        spans = self._earlier_purged_spans(record)
        return self.dropped_from(record).cut_rows([row for row in rows if not _cites(row, spans)])

    def dropped_from(self, record: Mapping[str, Any]) -> DroppedQuotes:
        return DroppedQuotes(self.repo.state, sessions_quoted_in(record))

    def note_purged_failures(self, record: Record) -> None:
        """Later records repeat a record's failures for as long as they stay open."""
        for check in filter(is_standing_failure, known_part(record).get("verification", {}).get("checks", [])):
            self.repo.files(PURGED_FAILURES).write(b"", _failure_hash(check))

    def _without_purged_failures(self, record: Record) -> Record:
        """That tests were left failing is still said."""
        layer: Any = record.get("verification")
        failures = layer.get("open_failures") if isinstance(layer, dict) else None
        if not isinstance(failures, list):
            return record
        kept = []
        for failure in failures:
            if isinstance(failure, dict) and (self.repo.files(PURGED_FAILURES).path / _failure_hash(failure)).exists():
                failure = {"command": WITHHELD} | {key: failure[key] for key in failure if key not in _FAILURE_TEXTS}
            kept.append(failure)
        return cast(Record, {**record, "verification": layer | {"open_failures": kept}})

    def _without_purged_strings(self, record: Record) -> Record:
        if not self.fingerprints:
            return record
        key = len(self.fingerprints), digest(record)
        if key in self._harmless:
            return record
        clean = cast(Record, free_text.map_texts(record, self.fingerprints.replace))
        if clean == record:
            self._harmless.add(key)
        return clean

    def _earlier_purged_spans(self, record: Record) -> list[tuple[int, int]]:
        """An earlier record's closing message lies in the next record's lines, and is not that record's to purge."""
        if not (spans := purged_sessions.spans(self.repo.state, session_of(record))):
            return []
        last = known_part(record).get("session", {}).get("last", 0)
        return [span for span in spans if span[1] < last]

    def _has_lost_guard(self, *sessions: str) -> bool:
        if self.closed_folders or self.fingerprints.has_lost_any:
            return True
        return bool(DroppedQuotes(self.repo.state, sessions).files.lost)

    def _purged_session(self, record: Record) -> str:
        """The hash of the record's session if all of that session was purged, or else nothing."""
        name = session_of(record)
        if not (name and purged_sessions.is_purged(self.repo.state, name)):
            return ""
        removal = self.ledger.get(record["id"])
        return "" if removal and removal.released else session_hash(name)


def _cites(entry: Mapping[str, Any], spans: list[tuple[int, int]]) -> bool:
    at = entry.get("at")
    return isinstance(at, int) and not entry.get("in") and any(first <= at <= last for first, last in spans)


def _failure_hash(failure: Mapping[str, Any]) -> str:
    return sha256(canonical({key: failure[key] for key in _FAILURE_TEXTS if failure.get(key)}), 16)
