"""What has been purged in this clone: records, sessions and strings."""

from __future__ import annotations

from typing import cast

from git_provenance.core.record import Record, digest
from git_provenance.git.repository import Repo
from git_provenance.scrub.fingerprints import Fingerprints
from git_provenance.store import free_text, purged_sessions
from git_provenance.store.removals import Ledger


class PurgeRules:
    def __init__(self, repo: Repo) -> None:
        self.repo, self.ledger, self.fingerprints = repo, Ledger(repo.state), Fingerprints(repo.state)
        # A sweep meets each record many times. Each entry is the number of purged strings and a clean record's digest.
        self._harmless: set[tuple[int, str]] = set()

    def holds_unlisted_purge(self, record: Record) -> bool:
        """Whether the record holds purged text, or is of a purged session, without the ledger knowing."""
        rest = self.ledger.apply(record)
        return not rest.get("purged") and (
            bool(self._purged_session(rest)) or self.without_purged_strings(rest) != rest
        )

    def without_purged_strings(self, record: Record) -> Record:
        if not self.fingerprints:
            return record
        key = len(self.fingerprints), digest(record)
        if key in self._harmless:
            return record
        clean = cast(Record, free_text.map_texts(record, self.fingerprints.replace))
        if clean == record:
            self._harmless.add(key)
        return clean

    def _purged_session(self, record: Record) -> str:
        """The hash of the record's session if all of that session was purged, or else nothing."""
        session = record.get("session")
        name = session.get("id") if isinstance(session, dict) else None
        whole = isinstance(name, str) and purged_sessions.is_purged(self.repo.state, name)
        return purged_sessions.session_hash(name or "") if whole else ""
