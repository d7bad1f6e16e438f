"""The form of every cache on disk. One that is missing, damaged, out of date or unwritable only costs time.

The quick test for a hand-made commit loads this, so reading imports only what is built into Python.
"""

from __future__ import annotations

import marshal  # several times quicker to load than JSON, and unlike pickle it runs nothing
import os
import sys
import zlib

from git_provenance import __version__
from git_provenance.core.state_registry import USER, Kind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class CacheFile:
    """One entry of a kind of cache. `key` names all that it depends on, besides the release and the Python."""

    def __init__(self, kind: Kind, root: str | os.PathLike[str], name: str = "", key: str = "") -> None:
        self._kind, self._root, self._name = kind, root, name
        self._path = os.path.join(kind.under(root), name) if name else kind.under(root)
        self._key = f"{kind.path} {kind.version} {__version__} {sys.version} {sys.byteorder} {key}"

    def load(self) -> Any:
        """None unless it is exactly as it was saved, under the same key."""
        try:
            with open(self._path, "rb", buffering=0) as file:  # a buffer would mean one more copy of a large one
                checksum, data = file.read(4), file.read()
                # Some caches decide what is scrubbed, so another user's is not believed.
                if os.fstat(file.fileno()).st_uid != os.getuid():
                    return None
            return marshal.loads(data) if checksum == self._checksum(data) else None  # marshal trusts its input
        except (OSError, ValueError, EOFError):
            return None

    def save(self, value: Any) -> None:
        import logging  # here, because the quick test only reads
        from pathlib import Path

        from git_provenance.core import state_access
        from git_provenance.core.state_files import StateFiles

        root = Path(self._root)
        try:
            data = marshal.dumps(value)
            if self._kind.scope == USER:  # no repository sees to this folder
                state_access.set_access(root, state_access.PRIVATE)
            StateFiles(self._kind, root).write(self._checksum(data) + data, self._name)
        except (OSError, ValueError) as error:
            logging.getLogger(__name__).debug("cannot save the cache %s: %s", self._path, error)

    def delete(self) -> None:
        try:
            os.unlink(self._path)
        except OSError:
            return

    def _checksum(self, data: bytes) -> bytes:
        return zlib.crc32(data, zlib.crc32(self._key.encode())).to_bytes(4)


def user_cache_folder() -> str:
    """The folder of the scope USER. Raises FileNotFoundError for a user who has no home."""
    folder = os.environ.get("XDG_CACHE_HOME", "")
    folder = folder if os.path.isabs(folder) else os.path.expanduser("~/.cache")
    if not os.path.isabs(folder):
        raise FileNotFoundError(folder)
    return os.path.join(folder, "git-provenance")
