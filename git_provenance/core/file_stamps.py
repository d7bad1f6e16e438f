"""Stamps of files and hashes of variables, by which a later run tells in milliseconds that none has changed.

The quick test for a hand-made commit loads this, so it imports only what is built into Python.
"""

from __future__ import annotations

import os
import zlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

UNSET = 0  # the hash of a variable that has no value
_TICK, _COARSE_TICK = 0.03, 2  # file times move in steps; where they are whole seconds, in steps of up to two


def all_unchanged(top: str, stamps: Mapping[str, int], variables: Mapping[str, int]) -> bool:
    """Each path in `stamps` starts with the mark of one of the `base_folders`."""
    if any(variable_hash(name) != value for name, value in variables.items()):
        return False
    bases = base_folders(top)
    return all(stamp_of(status_of(bases[path[0]] + path[1:])) == stamp for path, stamp in stamps.items())


def base_folders(top: str) -> dict[str, str]:
    """Paths are stored from the work tree or the home, so that they name neither."""
    return {".": os.path.join(top, ""), "~": os.path.join(os.path.expanduser("~"), ""), "/": "/"}


def status_of(path: str | os.PathLike[str]) -> os.stat_result | None:
    try:
        return os.stat(path)
    except (OSError, ValueError):
        return None


def stamp_of(status: os.stat_result | None) -> int:
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)) if status else 0


def variable_hash(name: str) -> int:
    return zlib.crc32(os.fsencode(os.environ.get(name, "")))


def text_hash(text: str) -> int:
    data = text.encode(errors="replace")
    return zlib.crc32(data) << 32 | zlib.adler32(data)


def is_racy(changed: float, looked: float) -> bool:
    """Whether a file could have changed again after that look and kept its time."""
    return changed > looked - (_TICK if changed % 1 else _COARSE_TICK)
