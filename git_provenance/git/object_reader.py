"""One `git cat-file` that stays open. Starting a git for each look-up would cost fifty times as much."""

from __future__ import annotations

import os
import weakref
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from git_provenance.core.system import Child

_WORTH_SKIPPING = 1024 * 1024  # past this many unwanted bytes, starting git again is quicker than reading them


class Object(NamedTuple):
    id: str
    kind: str
    data: bytes | None  # None if it is over the limit


class ObjectReader:
    def __init__(self) -> None:
        self._git: _CatFile | None = None

    def read(self, name: bytes, limit: int, directory: Path, env: Mapping[str, str]) -> Object | None:
        """None if there is no such object. Raises EOFError if git has died, as it does of some names."""
        self._git = self._git or _CatFile(directory, env)
        try:
            return self._ask(self._git, name, limit)
        except BrokenPipeError:
            self.close()
            raise EOFError from None
        except BaseException:  # what is left of the answer would be taken for the next one
            self.close()
            raise

    def close(self) -> None:
        if self._git:
            self._git.stop()
        self._git = None

    def _ask(self, git: _CatFile, name: bytes, limit: int) -> Object | None:
        git.questions.write(name + b"\n")
        if not (header := git.answers.readline()).endswith(b"\n"):
            raise EOFError
        if header.endswith((b" missing\n", b" ambiguous\n", b" submodule\n")):
            return None
        found, kind, length = header.decode().split()
        if (size := int(length)) > limit + _WORTH_SKIPPING:
            self.close()
            return Object(found, kind, None)
        data = git.answers.read(size)
        if git.answers.read(1) != b"\n":
            raise EOFError
        return Object(found, kind, data if size <= limit else None)


class _CatFile:
    """The running git. It is stopped when this is collected, at the latest."""

    def __init__(self, directory: Path, env: Mapping[str, str]) -> None:
        (its_input, questions), (answers, its_output) = os.pipe(), os.pipe()
        with ExitStack() as ours, ExitStack() as its:
            self.questions = ours.enter_context(open(questions, "wb", buffering=0))
            self.answers = ours.enter_context(open(answers, "rb"))
            descriptors = {0: its_input, 1: its_output, 2: os.open(os.devnull, os.O_WRONLY)}
            for descriptor in descriptors.values():
                its.callback(os.close, descriptor)
            ours.callback(Child(["git", "-C", str(directory), "cat-file", "--batch"], env, descriptors).stop)
            self.stop = weakref.finalize(self, ours.pop_all().close)
