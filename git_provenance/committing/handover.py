"""Lets `post-commit` hand its work to a copy of the message hook's process, which has everything loaded already.

The copy loads the note writer on another core while the message hook runs, and ends with the commit. If it is not
there or does not finish, `post-commit` does the work itself. That side imports nothing but what Python has built in.
"""

from __future__ import annotations

import _socket
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_LIFE = 10  # seconds, if git stops before the commit or is slow to make it
_PATIENCE = 60  # the writer may have to wait for its turn
_DONE = b"\0"


def ask() -> bool:
    """For `post-commit`: whether its work is done."""
    said = b""
    try:
        line = _socket.socket(_socket.AF_UNIX)
        line.settimeout(_PATIENCE)
        line.connect(_address())
        while more := line.recv(65536):
            said += more
        if said.endswith(_DONE):
            os.write(3, said[:-1])  # standard error, as the launcher passes it
    except (OSError, KeyboardInterrupt):
        pass
    return said.endswith(_DONE)


def offer(finish: Callable[[], object]) -> Callable[[], None]:
    """For the message hook, before it starts any git. Returns a way to call it off."""
    import signal
    from contextlib import closing, suppress

    def call_off() -> None:
        with suppress(OSError):
            if child:
                os.kill(child, signal.SIGKILL)
            os.unlink(_address())

    child = 0
    call_off()  # whatever an aborted commit left
    # A sandbox may forbid sockets, and a path may be too long for one.
    with suppress(OSError), closing(_socket.socket(_socket.AF_UNIX)) as door:
        door.bind(_address())
        door.listen(1)
        if not (child := os.fork()):
            try:
                _serve(door, finish)
            finally:
                os._exit(0)
    return call_off


def _serve(door: _socket.socket, finish: Callable[[], object]) -> None:
    from git_provenance.store import standby

    # Whoever runs git waits until its output is closed.
    for number in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), number)
    for number in {*map(int, os.listdir("/dev/fd"))} - {0, 1, 2, door.fileno()}:
        os.closerange(number, number + 1)
    ours = os.stat(_address())
    try:
        standby.load_writer()
        door.settimeout(_LIFE)
        line, _ = door._accept()  # type: ignore[attr-defined]
    finally:
        if os.path.samestat(ours, os.stat(_address())):
            os.unlink(_address())
        door.close()
    os.set_blocking(line, True)
    os.dup2(line, 2)
    finish()
    sys.stderr.flush()
    os.write(line, _DONE)


def _address() -> str:
    """Git runs hooks at the top of the work tree."""
    return f"{os.environ.get('GIT_DIR', '.git')}/provenance-socket"
