"""Lists commits while git is still finding them, so that `log` never waits for the whole of a long history."""

from __future__ import annotations

import fcntl
import os
import selectors
import signal
import subprocess
import sys
from collections.abc import Generator, Iterator
from contextlib import suppress

from git_provenance.git.repository import LOG, Commit, GitError, Repo, decode, parse_log

_AHEAD = 1024 * 1024  # the largest pipe that Linux gives any user


def commits(repo: Repo, *args: str) -> Generator[Commit, None, None]:
    """What `Repo.log` would give. Closing it stops git."""
    with _start(repo, *LOG, *args) as git:
        try:
            partial = bytearray()
            for data in _output(git):
                whole, end, rest = data.rpartition(b"\0")
                if end:
                    yield from parse_log(decode(bytes(partial) + whole))
                    partial.clear()
                partial += rest
        finally:
            git.kill()


def _start(repo: Repo, *args: str) -> subprocess.Popen[bytes]:
    env, pipe = {**repo.env, "GIT_FLUSH": "0"}, subprocess.PIPE  # or git writes each commit by itself
    # Git inherits the block, and so outlives a Ctrl-C that was meant for the pager.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        git = subprocess.Popen(
            ["git", *args], cwd=repo.top, env=env, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe
        )
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
    if sys.platform == "linux" and git.stdout:
        with suppress(OSError):  # room for git to go on while we work
            fcntl.fcntl(git.stdout, fcntl.F_SETPIPE_SZ, _AHEAD)
    return git


def _output(git: subprocess.Popen[bytes]) -> Iterator[bytes]:
    assert git.stdout and git.stderr
    complaints = bytearray()
    with selectors.DefaultSelector() as selector:
        selector.register(git.stdout, selectors.EVENT_READ)
        selector.register(git.stderr, selectors.EVENT_READ)
        while selector.get_map():
            for key, _ in selector.select():
                if not (data := os.read(key.fd, _AHEAD)):
                    selector.unregister(key.fileobj)
                elif key.fileobj is git.stdout:
                    yield data
                else:
                    complaints += data
    if git.wait():
        raise GitError(f"git log failed: {decode(bytes(complaints)).strip()}")
