"""Reads and writes the local files that state_registry.py lists, each by the rules of its kind."""

from __future__ import annotations

import glob
import gzip
import json
import logging
import os
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from git_provenance.core import state_access
from git_provenance.core.errors import ProvenanceError, cause_of
from git_provenance.core.files import json_files, write_whole
from git_provenance.core.state_registry import CACHE, GIT_DIR, PLAIN, ROWS, UNREADABLE, Kind, folder_in
from git_provenance.core.state_shapes import is_sound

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
        self._our_folder = Path(folder_in(root)) if kind.scope == GIT_DIR else root

    def entries(self) -> list[Path]:
        return self.matching(self.kind.path)

    def matching(self, pattern: str) -> list[Path]:
        """Without hidden files, and without those in folders that cannot be read."""
        return [self.root / name for name in sorted(glob.glob(pattern, root_dir=self.root))]

    def write(self, data: bytes, name: str | Path = "") -> Path:
        path, kind = self.path / name, self.kind

        def write() -> None:
            state_access.make_folder(self.root, path.parent)
            mode = state_access.mode_in(self._our_folder, executable=kind.executable)
            write_whole(path, data, durable=kind.durable, mode=mode, umask=False)

        self._despite_damage(path, write)
        if kind.form != CACHE:  # a cache is believed only by the user who owns it
            state_access.give_to_folder_owner(path)
        return path

    def move(self, path: Path, to: Path) -> None:
        def move() -> None:
            state_access.make_folder(self.root, to.parent)
            os.replace(path, to)

        self._despite_damage(to, move)

    def delete(self, name: str | Path) -> None:
        path = self.path / name
        with suppress(FileNotFoundError, NotADirectoryError):
            self._despite_damage(path, path.unlink)

    def open_to_append(self, name: str = "") -> BinaryIO:
        path = self.path / name
        return open(self._despite_damage(path, lambda: state_access.open_to_append(self.root, path)), "a+b", 0)

    def write_json(self, entry: Mapping[str, Any], name: str | Path) -> None:
        self.write(json.dumps({self.kind.version_key: self.kind.version, **entry}).encode(), name)

    def write_rows(self, rows: Iterable[Mapping[str, Any]], name: str | Path) -> None:
        lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        self.write(gzip.compress(lines.encode(), 6, mtime=0), name)

    def load(self, name: str | Path, convert: Callable[[Any], _T]) -> _T:
        """`convert` gets an entry's object, rows or text, and may fail on one of the wrong shape.

        Raises DamagedEntry, NewerEntry or OSError. This is for entries that a command must not go on without.
        """
        path = self.path / name
        try:
            entry = self._parse(path)
            if not is_sound(self.kind, entry):
                raise DamagedEntry(path)
            return convert(entry)
        except (*_WRONG_SHAPE, EOFError, zlib.error, gzip.BadGzipFile, IsADirectoryError):
            raise DamagedEntry(path) from None

    def _parse(self, path: Path) -> Any:
        data = path.read_bytes()
        if self.kind.form == PLAIN:
            return data.decode(errors="replace")
        if self.kind.form == ROWS:
            if not data:  # gzip takes that for an empty stream
                raise DamagedEntry(path)
            return [json.loads(line) for line in gzip.decompress(data).split(b"\n") if line]
        entry = json.loads(data)
        if entry.get(self.kind.version_key, 1) > self.kind.version:
            raise NewerEntry(path)
        return entry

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

    def _despite_damage(self, path: Path, change: Callable[[], _T]) -> _T:
        """Makes a change to the file at `path`, and once more if it failed on damage that could be cleared."""
        try:
            return change()
        except (FileExistsError, NotADirectoryError, IsADirectoryError, PermissionError):
            if self.kind.guards_purge or not self._clear_way_to(path):
                raise
        return change()

    def _clear_way_to(self, file: Path) -> bool:
        """Returns whether anything was wrong. What is only read-only may be so on purpose, and stays as it is."""
        was_damaged = False
        for path in (*reversed(file.parents), file)[len(self.root.parts) :]:
            if not os.path.lexists(path):
                break
            if os.path.isdir(path) == (path == file):  # a file in a folder's place, or the reverse
                self.set_aside(path)
                return True
            if not state_access.is_readable(path):
                state_access.restore_access(self._our_folder, path)
                _log.warning("%s could not be read, so its permissions were put back.", path)
                was_damaged = True
        return was_damaged

    def set_aside(self, path: Path) -> None:
        """Moves a damaged entry to where `doctor` lists it, so that it is not met again at every commit."""
        ours, shelf = self._our_folder, Path(UNREADABLE.under(self._our_folder))
        aside = shelf / "-".join(path.relative_to(self.root).parts)
        if os.path.lexists(aside):
            aside = aside.with_name(f"{os.urandom(4).hex()}-{aside.name}")
        try:
            if os.path.lexists(shelf) and not shelf.is_dir():  # it is damaged itself, and nothing needs it
                shelf.unlink()
            state_access.make_folder(ours, shelf)
            if path == shelf:
                return
            os.replace(path, aside)
            with suppress(PermissionError):  # it is another member's
                os.utime(aside, follow_symlinks=False)  # its lifetime starts now
        except OSError as error:
            _log.warning("%s is damaged and was not used. It cannot be set aside: %s.", path, error.strerror)
        else:
            _log.warning("%s is damaged and was not used. It is now %s.", path, aside)


def known_fields(cls: Any, entry: Mapping[str, Any]) -> dict[str, Any]:
    """The keys of an entry that a dataclass has. A later release may add others without a new version."""
    return {field.name: entry[field.name] for field in fields(cls) if field.name in entry}
