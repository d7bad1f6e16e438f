"""The form of every cache on disk. One that is missing, damaged, out of date or unwritable only costs time.

Every hand-made commit loads this, so reading imports only what is built into Python.
"""

from __future__ import annotations

import marshal  # several times quicker to load than JSON, and unlike pickle it runs nothing
import os
import sys
import zlib

from git_provenance import __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

RELEASE = f"{__version__} {sys.version} {sys.byteorder}"


def load(path: str | os.PathLike[str], key: str, *, private: bool = False) -> Any:
    """None unless it is exactly as it was saved under `key`, which names all that it depends on.

    A `private` one decides what is run or scrubbed, so it must be this user's own.
    """
    try:
        with open(path, "rb", buffering=0) as file:  # a buffer would mean one more copy of a large one
            check, data = file.read(4), file.read()
            if private and os.fstat(file.fileno()).st_uid != os.getuid():
                return None
        return marshal.loads(data) if check == _checksum(key, data) else None  # marshal trusts what it is given
    except (OSError, ValueError, EOFError):
        return None


def save(path: str | os.PathLike[str], key: str, value: object, *, private: bool = False) -> None:
    from contextlib import suppress
    from pathlib import Path

    from git_provenance.core.files import write_whole

    with suppress(OSError, ValueError):
        data = marshal.dumps(value)  # type: ignore[arg-type]
        write_whole(Path(path), _checksum(key, data) + data, mode=0o600 if private else 0o666)


def in_home(name: str) -> str:
    """The path of one that serves all the user's repositories."""
    folder = os.environ.get("XDG_CACHE_HOME", "")
    folder = folder if os.path.isabs(folder) else os.path.expanduser("~/.cache")
    if not os.path.isabs(folder):
        raise FileNotFoundError(folder)  # there is no home
    return os.path.join(folder, "git-provenance", name)


def _checksum(key: str, data: bytes) -> bytes:
    return zlib.crc32(data, zlib.crc32(key.encode())).to_bytes(4)
