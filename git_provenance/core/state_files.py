"""Reads and writes the local files that state_registry.py lists, each by the rules of its kind."""

from __future__ import annotations

import gzip
import json
import logging
import os
import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from git_provenance.core import state_access
from git_provenance.core.errors import ProvenanceError, cause_of
from git_provenance.core.files import json_files, write_whole
from git_provenance.core.state_registry import GIT_DIR, ROWS, UNREADABLE, Kind, folder_in

_log = logging.getLogger(__name__)
_T = TypeVar("_T")
_WRONG_SHAPE = (ValueError, TypeError, LookupError, AttributeError, RecursionError)


class DamagedEntry(ProvenanceError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is damaged.")


class NewerEntry(ProvenanceError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} was written by a later git-provenance; upgrade to use it.")


class StateFiles:
    """The entries of one kind. `root` is the folder of the kind's scope."""

    def __init__(self, kind: Kind, root: Path) -> None:
        self.kind, self.root = kind, root
        self.path = Path(kind.under(root))  # the one file, or the folder of all entries

    def entries(self) -> list[Path]:
        return sorted(path for path in self.root.glob(self.kind.path) if not path.name.startswith("."))

    def write(self, data: bytes, name: str | Path = "") -> Path:
        path, kind = self.path / name, self.kind
        self.make_folder(path.parent)
        ours = Path(folder_in(self.root)) if kind.scope == GIT_DIR else self.root
        mode = state_access.mode_in(ours, executable=kind.executable)
        write_whole(path, data, durable=kind.durable, mode=mode, umask=False)
        state_access.give_to_folder_owner(path)
        return path

    def make_folder(self, folder: Path) -> None:
        state_access.make_folder(self.root, folder)

    def open_to_append(self, name: str = "") -> BinaryIO:
        return open(state_access.open_to_append(self.root, self.path / name), "a+b", buffering=0)

    def write_json(self, entry: Mapping[str, Any], name: str | Path) -> None:
        self.write(json.dumps({self.kind.version_key: self.kind.version, **entry}).encode(), name)

    def write_rows(self, rows: Iterable[Mapping[str, Any]], name: str | Path) -> None:
        lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        self.write(gzip.compress(lines.encode(), 6, mtime=0), name)

    def load(self, name: str | Path, convert: Callable[[Any], _T]) -> _T:
        """`convert` gets an entry's object or rows, and may fail on one of the wrong shape.

        Raises DamagedEntry, NewerEntry or OSError. This is for entries that a command must not go on without.
        """
        data = (path := self.path / name).read_bytes()
        try:
            if self.kind.form == ROWS:
                return convert([json.loads(line) for line in gzip.decompress(data).split(b"\n") if line])
            if (entry := json.loads(data)).get(self.kind.version_key, 1) > self.kind.version:
                raise NewerEntry(path)
            return convert(entry)
        except (*_WRONG_SHAPE, EOFError, zlib.error, gzip.BadGzipFile):
            raise DamagedEntry(path) from None

    def read(self, name: str | Path, convert: Callable[[Any], _T]) -> _T | None:
        """As `load`, but an entry that is not there gives None, and so does one that cannot be read, with a warning."""
        try:
            return self.load(name, convert)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except (DamagedEntry, NewerEntry, OSError) as error:
            self._report(self.path / name, error)
        return None

    def read_all(self, convert: Callable[[Any, Path], _T], folder: str = "", prefix: str = "") -> list[_T]:
        """The JSON entries in one folder whose names have this prefix, by name. `convert` also gets each one's path."""

        def read(path: Path) -> _T | None:
            return self.read(path, lambda entry: convert(entry, path))

        return [item for item in map(read, json_files(self.path / folder, prefix)) if item is not None]

    def _report(self, path: Path, error: Exception) -> None:
        if isinstance(error, DamagedEntry):
            self.set_aside(path)
        else:
            _log.warning("%s", f"cannot read {cause_of(error)}" if isinstance(error, OSError) else error)

    def set_aside(self, path: Path) -> None:
        """Moves a damaged entry to where `doctor` lists it, so that it is not met again at every commit."""
        aside = Path(UNREADABLE.under(self.root), "-".join(path.relative_to(self.root).parts))
        try:
            self.make_folder(aside.parent)
            os.replace(path, aside)
            os.utime(aside)  # its lifetime starts now
        except OSError as error:
            _log.warning("%s is damaged and was not used. It cannot be set aside: %s.", path, error.strerror)
        else:
            _log.warning("%s is damaged and was not used. It is now %s.", path, aside)


def known_fields(cls: Any, entry: Mapping[str, Any]) -> dict[str, Any]:
    """The keys of an entry that a dataclass has. A later release may add others without a new version."""
    return {field.name: entry[field.name] for field in fields(cls) if field.name in entry}
