"""The local files that keep purged text from coming back. Each is written twice, so one damaged copy costs nothing."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from git_provenance.core.state_files import DamagedEntry, NewerEntry, StateFiles
from git_provenance.core.state_registry import SPARE_GUARDS, Kind

REPEAT_PURGE = "Repeat the `git provenance purge` or `edit` that wrote it, then delete it if it is still damaged."
_T = TypeVar("_T")
_UNREADABLE = (DamagedEntry, NewerEntry, OSError)


class GuardFiles(StateFiles):
    """An entry that cannot be read is never set aside: while it is there, what it guarded is not published.

    `sync` and `doctor` report it. Nothing is logged here, since the log's scrubber reads these files itself.
    """

    def __init__(self, kind: Kind, root: Path) -> None:
        super().__init__(kind, root)
        self.damaged: set[Path] = set()  # of the entries that were read
        self.lost: set[Path] = set()  # those of them that have no sound spare

    def write(self, data: bytes, name: str | Path = "") -> Path:
        super().write(data, self._spare_of(self.path / name))
        path = super().write(data, name)
        self.damaged.discard(path)
        self.lost.discard(path)
        return path

    def read(self, name: str | Path, convert: Callable[[Any], _T]) -> _T | None:
        path = self.path / name
        try:
            return self.load(path, convert)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except _UNREADABLE as error:
            self.damaged.add(path)
            is_newer = isinstance(error, NewerEntry)  # then our spare is out of date
        if not is_newer:
            with suppress(*_UNREADABLE):
                return self.load(self._spare_of(path), convert)
        self.lost.add(path)
        return None

    def restore(self, path: Path) -> None:
        """Mends an entry that is damaged but not lost."""
        self.write(self._spare_of(path).read_bytes(), path)

    def _spare_of(self, path: Path) -> Path:
        return Path(SPARE_GUARDS.under(self.root), path.relative_to(self.root))
