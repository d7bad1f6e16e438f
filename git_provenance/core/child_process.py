"""Runs a check as if we were not there, and keeps a copy of what it printed."""

from __future__ import annotations

import os
import selectors
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from git_provenance.core.system import shell_status

_KEPT = 8 * 1024 * 1024
_AFTER_EXIT = 0.2  # a daemon that it started may hold its output open for ever


class Finished(NamedTuple):
    status: int  # as a shell would give it
    output: bytes
    interrupted: bool


@contextmanager
def child_takes_signals() -> Iterator[list[int]]:
    """Ctrl-C is the business of the program that we run. A handler, unlike SIG_IGN, is not inherited."""
    received: list[int] = []
    heeded = (n for n in (signal.SIGINT, signal.SIGQUIT) if signal.getsignal(n) != signal.SIG_IGN)  # not after `&`
    before = {n: signal.signal(n, lambda number, _: received.append(number)) for n in heeded}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def interruptible() -> Iterator[None]:
    """Within `child_takes_signals`: work of our own, which Ctrl-C ends at once."""
    before = signal.getsignal(signal.SIGINT)
    try:
        if before != signal.SIG_IGN:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        yield
    finally:
        signal.signal(signal.SIGINT, before)


def run(command: Sequence[str]) -> Finished:
    output = bytearray()
    with child_takes_signals() as received, selectors.DefaultSelector() as selector:
        child = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, close_fds=False)
        for pipe, ours in ((child.stdout, 1), (child.stderr, 2)):
            assert pipe is not None
            selector.register(pipe, selectors.EVENT_READ, ours)
        while selector.get_map() and ((ready := selector.select(_AFTER_EXIT)) or child.poll() is None):
            for key, _ in ready:
                if not (data := os.read(key.fd, 65536)):
                    selector.unregister(key.fileobj)
                output += data
                with suppress(BrokenPipeError):  # as in `| head`: the check still runs to its end
                    while data:
                        data = data[os.write(key.data, data) :]
            if len(output) > 2 * _KEPT:  # whole lines only, so that no secret is cut in two
                del output[: output.find(b"\n", _KEPT) + 1 or len(output)]
        status = child.wait()
    return Finished(shell_status(status), bytes(output), status < 0 or bool(received))
