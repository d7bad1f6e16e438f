"""Runs a check as if we were not there, and keeps a copy of what it printed."""

from __future__ import annotations

import os
import selectors
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from git_provenance.core.signals import child_takes_signals
from git_provenance.core.system import shell_status

_MAX_OUTPUT = 32 * 1024 * 1024  # bytes; of more, only both ends are kept
_AFTER_EXIT_SECONDS = 0.2  # a daemon that the check started may hold its output open for ever


class Finished(NamedTuple):
    status: int  # as a shell would give it
    output: str
    interrupted: bool
    is_whole: bool  # nothing was dropped from the middle of `output`


def run_and_capture(command: Sequence[str]) -> Finished:
    output, is_whole = bytearray(), True
    with child_takes_signals() as signals, selectors.DefaultSelector() as selector:
        child = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, close_fds=False)
        for pipe, descriptor in ((child.stdout, 1), (child.stderr, 2)):
            assert pipe is not None
            selector.register(pipe, selectors.EVENT_READ, descriptor)
        while selector.get_map():
            ready = selector.select(_AFTER_EXIT_SECONDS)
            if not ready and child.poll() is not None:
                break
            for key, _ in ready:
                data = os.read(key.fd, 65536)
                if not data:
                    selector.unregister(key.fileobj)
                output += data
                _pass_on(data, key.data)
            if len(output) > _MAX_OUTPUT:
                _drop_middle(output)
                is_whole = False
        status = child.wait()
    return Finished(shell_status(status), output.decode(errors="replace"), status < 0 or bool(signals), is_whole)


def _pass_on(data: bytes, descriptor: int) -> None:
    with suppress(BrokenPipeError):  # as in `| head`: the check still runs to its end
        while data:
            data = data[os.write(descriptor, data) :]


def _drop_middle(output: bytearray) -> None:
    """Whole lines only, so that no secret is cut in two."""
    start = output.rfind(b"\n", 0, _MAX_OUTPUT // 8) + 1
    end = output.find(b"\n", len(output) - _MAX_OUTPUT // 8) + 1
    del output[start : end or len(output)]
