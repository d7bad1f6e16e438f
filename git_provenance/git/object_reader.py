"""One `git cat-file` that stays open. Starting a git for each look-up would cost fifty times as much."""

from __future__ import annotations

import subprocess
import weakref
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_SKIPPED = 1024 * 1024  # past this, starting again is quicker than reading what nobody wants


class Object(NamedTuple):
    id: str
    kind: str
    data: bytes | None  # None if it is over the limit


class Objects:
    def __init__(self) -> None:
        self._git: subprocess.Popen[bytes] | None = None
        self._stop: weakref.finalize[..., Objects] | None = None

    def read(self, name: bytes, limit: int, cwd: Path, env: Mapping[str, str]) -> Object | None:
        """None if there is no such object. Raises EOFError if git has died, as it does of some names."""
        if self._git is None:
            pipe = subprocess.PIPE
            self._git = subprocess.Popen(
                ["git", "cat-file", "--batch"], cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
            )
            self._stop = weakref.finalize(self, _stop, self._git)
        try:
            return self._ask(self._git, name, limit)
        except BrokenPipeError:
            self.close()
            raise EOFError from None
        except BaseException:  # what is left of the answer would be taken for the next one
            self.close()
            raise

    def close(self) -> None:
        if self._stop:
            self._stop()
        self._git = self._stop = None

    def _ask(self, git: subprocess.Popen[bytes], name: bytes, limit: int) -> Object | None:
        assert git.stdin and git.stdout
        git.stdin.write(name + b"\n")
        git.stdin.flush()
        if not (header := git.stdout.readline()).endswith(b"\n"):
            raise EOFError
        if header.endswith((b" missing\n", b" ambiguous\n", b" submodule\n")):
            return None
        found, kind, length = header.decode().split()
        if (size := int(length)) > limit + _SKIPPED:
            self.close()
            return Object(found, kind, None)
        data = git.stdout.read(size)
        if git.stdout.read(1) != b"\n":
            raise EOFError
        return Object(found, kind, data if size <= limit else None)


def _stop(git: subprocess.Popen[bytes]) -> None:
    git.kill()
    with suppress(OSError), git:
        pass
