"""A second process that loads pygit2 and PyYAML, on another core, while this one condenses a transcript.

It is only ever asked to bring the notes ref up to date with the journal. If it fails, this process does that itself.
"""

from __future__ import annotations

import json
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from git_provenance.core import compiled

_line: list[tuple[BinaryIO, BinaryIO]] = []


@contextmanager
def running(prepare: Callable[[], object], flush: Callable[[], str]) -> Iterator[None]:
    """`flush` returns why the records must wait, if they must. Enter this before any thread is started."""
    (asked, asking), (answers, answering) = os.pipe(), os.pipe()
    child = -1
    with open(asking, "wb", 0) as ask, open(answers, "rb") as hear:
        with suppress(OSError):
            child = os.fork() if is_worthwhile() else -1
        if child == 0:
            try:
                os.close(asking)
                load_writer()
                prepare()
                _serve(flush, asked, answering)
            finally:
                os._exit(0)
        os.close(asked)
        os.close(answering)
        _line.append((ask, hear))
        try:
            yield
        finally:
            _line.clear()


def flush() -> str | None:
    """What the other process's `flush` returned, or None if it did not."""
    for ask, hear in _line:
        with suppress(OSError, ValueError):
            ask.write(b".")
            return str(json.loads(hear.readline()))
    return None


def is_worthwhile() -> bool:
    return len(os.sched_getaffinity(0)) > 1 if hasattr(os, "sched_getaffinity") else (os.cpu_count() or 1) > 1


def load_writer() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # it ends by itself, and so never holding a lock
    import pygit2  # noqa: F401

    from git_provenance.core import plain_yaml  # noqa: F401

    compiled.save()


def _serve(flush: Callable[[], str], asked: int, answering: int) -> None:
    while os.read(asked, 1):
        os.write(answering, json.dumps(flush()).encode() + b"\n")
