"""The two caches that spare a commit from reading old sessions. They hold no text of any, and can be deleted.

Every hand-made commit loads this, so it imports only what is built into Python.
"""

from __future__ import annotations

import os
import sys
import zlib

from git_provenance.core import listing_watch
from git_provenance.core.cache_files import CacheFile
from git_provenance.core.state_registry import SESSION_EDITS, SESSION_LISTING, folder_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from git_provenance.matching.edit_search import Edits

# Until when a session must be read whatever a commit changes, and what it edited.
Entry = tuple[float, "Edits"]


class Index:
    def __init__(self, top: str, git_dir: str, common_dir: str) -> None:
        self._top = top
        self._entries_file = CacheFile(SESSION_EDITS, folder_in(common_dir))
        self._listing_file = CacheFile(SESSION_LISTING, folder_in(git_dir))
        # By a hash of a session's file, id and time.
        self.entries: dict[int, Entry] = self._entries_file.load() or {}
        self._saved = set(self.entries)
        self._listing: dict[str, Any] = self._listing_file.load() or {}

    def watching(self) -> listing_watch.Watch:
        return listing_watch.Watch(self._top, self._listing.get("answers", {}))

    def listed(self, since: float) -> list[tuple[float, Entry]] | None:
        """Each session's time and entry, newest first. None unless a new listing is sure to find just these."""
        saved = self._listing
        if "stamps" not in saved or saved["since"] > since or saved["place"] != self._place():
            return None
        sessions = [(modified, key) for modified, key in saved["sessions"] if modified >= since]
        if any(key not in self.entries for _, key in sessions):
            return None
        if not listing_watch.unchanged(self._top, saved["stamps"], saved["variables"]):
            return None
        return [(modified, self.entries[key]) for modified, key in sessions]

    def save(
        self, seen: listing_watch.Watch, since: float, sessions: list[tuple[float, int]], unset: list[str]
    ) -> None:
        """The listing holds only while the variables in `unset` are."""
        entries = {key: self.entries[key] for _, key in sessions if key in self.entries}
        if entries.keys() - self._saved:
            self._entries_file.save(entries)
        listing: dict[str, Any] = {"answers": seen.answers}
        if seen.is_sure and len(entries) == len(sessions):
            variables = seen.variables | dict.fromkeys(unset, listing_watch.UNSET)
            listing |= {"stamps": seen.stamps, "variables": variables, "place": self._place()}
            listing |= {"since": since, "sessions": sessions}
        if listing != self._listing:
            self._listing_file.save(listing)

    def _place(self) -> int:
        return zlib.crc32(os.fsencode(f"{self._top} {os.path.expanduser('~')} {sys.prefix}"))
