"""The two caches that spare a commit from reading old sessions. They hold no text of any, and can be deleted.

Every hand-made commit loads this, so it imports only what is built into Python.
"""

from __future__ import annotations

import marshal
import os
import sys
import zlib

from git_provenance import __version__, watch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from git_provenance.capture.edited import Edits

# Until when a session must be read whatever a commit changes, and what it edited.
Entry = tuple[float, "Edits"]

UNCOMMITTED = 30 * 86400  # how long work may lie about before its commit: as long as agents keep transcripts by default
_FORM = f"1 {__version__} {sys.hexversion}".encode()


class Index:
    def __init__(self, top: str, git_dir: str, common_dir: str) -> None:
        self._top = top
        self._entries_file = os.path.join(common_dir, "provenance", "cache", "edited")
        self._listing_file = os.path.join(git_dir, "provenance", "cache", "listing")
        self.entries: dict[int, Entry] = _load(self._entries_file)  # by a hash of a session's file, id and time
        self._saved = set(self.entries)
        self._listing = _load(self._listing_file)

    def watching(self) -> watch.Watch:
        return watch.Watch(self._top, self._listing.get("answers", {}))

    def listed(self, since: float) -> list[tuple[float, Entry]] | None:
        """Each session's time and entry, newest first. None unless a new listing is sure to find just these."""
        saved = self._listing
        if "stamps" not in saved or saved["since"] > since or saved["place"] != self._place():
            return None
        sessions = [(modified, key) for modified, key in saved["sessions"] if modified >= since]
        if any(key not in self.entries for _, key in sessions):
            return None
        if not watch.unchanged(self._top, saved["stamps"], saved["variables"]):
            return None
        return [(modified, self.entries[key]) for modified, key in sessions]

    def save(self, seen: watch.Watch, since: float, sessions: list[tuple[float, int]], unset: list[str]) -> None:
        """The listing holds only while the variables in `unset` are."""
        entries = {key: self.entries[key] for _, key in sessions if key in self.entries}
        if entries.keys() - self._saved:
            _save(self._entries_file, entries)
        listing: dict[str, Any] = {"answers": seen.answers}
        if seen.is_sure and len(entries) == len(sessions):
            variables = seen.variables | dict.fromkeys(unset, watch.UNSET)
            listing |= {"stamps": seen.stamps, "variables": variables, "place": self._place()}
            listing |= {"since": since, "sessions": sessions}
        if listing != self._listing:
            _save(self._listing_file, listing)

    def _place(self) -> int:
        return zlib.crc32(os.fsencode(f"{self._top} {os.path.expanduser('~')} {sys.prefix}"))


def _load(path: str) -> dict[Any, Any]:
    try:
        with open(path, "rb") as file:
            check, data = file.read(4), file.read()
    except OSError:
        return {}
    return marshal.loads(data) if data and check == _check(data) else {}  # marshal trusts what it is given


def _save(path: str, value: dict[Any, Any]) -> None:
    from contextlib import suppress
    from pathlib import Path

    from git_provenance.store.files import write_whole

    data = marshal.dumps(value)
    with suppress(OSError):
        write_whole(Path(path), _check(data) + data)


def _check(data: bytes) -> bytes:
    return zlib.crc32(data, zlib.crc32(_FORM)).to_bytes(4)
