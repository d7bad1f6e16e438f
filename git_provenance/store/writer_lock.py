"""Lets one of our writers at a time move the notes ref, and clears git's locks if the last one was killed."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from git_provenance.core import clock, state_access, system
from git_provenance.core.state_files import StateFiles
from git_provenance.core.state_registry import REVISION_LOCK, WRITER_LOCK

_WAIT = 20.0
_ABANDONED_AFTER = 1.0  # git holds a ref's lock for milliseconds


def locks_of(common_dir: Path, ref: str) -> list[Path]:
    return [common_dir / f"{ref}.lock", common_dir / "reftable" / "tables.list.lock"]


@contextmanager
def writing(state: Path, locks: list[Path]) -> Iterator[bool]:
    """Yields whether we got the lock. `locks` are the files that git makes while it moves our ref."""
    state_access.make_folder(state, state)
    with ExitStack() as stack:
        try:
            lock_file = stack.enter_context(StateFiles(WRITER_LOCK, state).open_to_append())
        except (PermissionError, IsADirectoryError):  # it is another user's; the ref transaction is still safe
            lock_file = None
        if lock_file is None:
            yield True
            return
        if not _acquire(lock_file.fileno()):
            yield False
            return
        left = os.fstat(lock_file.fileno())
        if left.st_size:  # the last writer died while it held the lock
            for lock in locks:
                _remove_if_abandoned(lock, left.st_mtime)
        lock_file.write(b"busy")
        try:
            yield True
        finally:
            lock_file.truncate(0)


@contextmanager
def revising(state: Path) -> Iterator[None]:
    """Around reading a record and saving its next revision. Of two revisions with one number, one would be lost."""
    with ExitStack() as stack:
        with suppress(OSError):  # another user's lock or a full disk must not stop the attempt to save
            _acquire(stack.enter_context(StateFiles(REVISION_LOCK, state).open_to_append()).fileno())
        yield


def _acquire(descriptor: int) -> bool:
    deadline = time.monotonic() + _WAIT
    while not system.try_to_lock(descriptor):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.01)
    return True


def _remove_if_abandoned(lock: Path, taken_at: float) -> None:
    try:
        seen = lock.stat()
        if not -1 < seen.st_mtime - taken_at < _WAIT:
            return
        time.sleep(min(_ABANDONED_AFTER, max(0, seen.st_mtime + _ABANDONED_AFTER - clock.now())))
        if (again := lock.stat()).st_ino == seen.st_ino and again.st_mtime_ns == seen.st_mtime_ns:
            lock.unlink()
    except FileNotFoundError:
        pass
