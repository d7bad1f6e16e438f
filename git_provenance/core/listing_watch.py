"""Notes all that a listing of sessions looks at, so that a later run can tell in milliseconds that it still holds.

Every hand-made commit loads this, so it imports only what is built into Python.
"""

from __future__ import annotations

import os
import zlib

from git_provenance.core import clock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

_TICK, _COARSE_TICK = 0.03, 2  # file times move in steps; where they are whole seconds, in steps of up to two

UNSET = 0  # the hash of a variable that has no value

current: Watch | None = None


class Watch:
    """Use it in a `with` around the listing. Paths are kept from the home or the work tree, and values as hashes."""

    def __init__(self, top: str, answers: Mapping[int, bool]) -> None:
        self.stamps: dict[str, int] = {}
        self.variables: dict[str, int] = {}
        self.answers: dict[int, bool] = {}
        self.is_sure = True  # nothing can change without a stamp or a variable changing too
        self.began = clock.now()
        self._bases, self.earlier = _bases(top), answers

    def __enter__(self) -> Watch:
        global current
        current = self
        return self

    def __exit__(self, *_: object) -> None:
        global current
        current = None

    def note(self, path: str, status: os.stat_result | None) -> None:
        if status and is_racy(status.st_ctime, self.began):
            self.is_sure = False
        for mark, base in self._bases.items():
            if path.startswith(base):
                self.stamps.setdefault(mark + path[len(base) :], _stamp(status))
                return
        self.is_sure = False  # a relative path means another file from another directory


def status_of(path: str | os.PathLike[str]) -> os.stat_result | None:
    """None if it is not there. Ask before reading it, so that a change in between shows next time."""
    status = _status(path)
    if current:
        current.note(os.fspath(path), status)
    return status


def variable(name: str) -> str:
    if current:
        current.variables[name] = _value(name)
    return os.environ.get(name, "")


def remembered(question: str, answer: Callable[[], bool]) -> bool:
    """The last listing's answer, if it had this question, which must name all that the answer depends on."""
    if not current:
        return answer()
    asked = key(question)
    current.answers[asked] = current.earlier[asked] if asked in current.earlier else answer()
    return current.answers[asked]


def key(text: str) -> int:
    data = text.encode(errors="replace")
    return zlib.crc32(data) << 32 | zlib.adler32(data)


def doubt() -> None:
    """The listing depends on something that cannot be watched."""
    if current:
        current.is_sure = False


def unchanged(top: str, stamps: Mapping[str, int], variables: Mapping[str, int]) -> bool:
    bases = _bases(top)
    return all(_value(name) == value for name, value in variables.items()) and all(
        _stamp(_status(bases[path[0]] + path[1:])) == stamp for path, stamp in stamps.items()
    )


def is_racy(changed: float, looked: float) -> bool:
    """Whether a file could have changed again after that look and kept its time."""
    return changed > looked - (_TICK if changed % 1 else _COARSE_TICK)


def _bases(top: str) -> dict[str, str]:
    return {".": os.path.join(top, ""), "~": os.path.join(os.path.expanduser("~"), ""), "/": "/"}


def _status(path: str | os.PathLike[str]) -> os.stat_result | None:
    try:
        return os.stat(path)
    except (OSError, ValueError):
        return None


def _stamp(status: os.stat_result | None) -> int:
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)) if status else 0


def _value(name: str) -> int:
    return zlib.crc32(os.fsencode(os.environ.get(name, "")))
