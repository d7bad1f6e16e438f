"""Files under `cache/`. One that is missing, damaged, from another version or unwritable only costs time."""

from __future__ import annotations

import marshal
import os
import shutil
import stat
import sys
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from git_provenance import __version__
from git_provenance.store.files import write_whole

_VERSIONS = zlib.crc32(f"{__version__} {sys.version} {sys.byteorder}".encode())


def load(state: Path, name: str) -> Any:
    """None unless it is exactly as this version saved it."""
    try:
        data = memoryview(_path(state, name).read_bytes())
    except OSError:
        return None
    return marshal.loads(data[4:]) if len(data) > 4 and data[:4] == _checksum(name, data[4:]) else None


def save(state: Path, name: str, value: Any) -> None:
    data = marshal.dumps(value)  # several times quicker to load than JSON, and unlike pickle it runs nothing
    with suppress(OSError):
        write_whole(_path(state, name), _checksum(name, data) + data)


def drop(state: Path, name: str) -> None:
    with suppress(OSError):
        _path(state, name).unlink()


def clear(state: Path) -> bool:
    """For a purge. False if something is left, as when it is another user's or behind a link."""
    folder = state / "cache"
    for inner, _, _ in () if os.path.islink(folder) else os.walk(folder):
        with suppress(OSError):
            os.chmod(inner, os.stat(inner).st_mode | stat.S_IRWXU)
    shutil.rmtree(folder, ignore_errors=True)
    return not os.path.isdir(folder)


def _path(state: Path, name: str) -> Path:
    return state / "cache" / name


def _checksum(name: str, data: bytes | memoryview) -> bytes:
    return zlib.crc32(data, zlib.crc32(name.encode(), _VERSIONS)).to_bytes(4)
