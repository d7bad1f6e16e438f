"""Messages for the user, on standard error."""

from __future__ import annotations

import errno
import logging
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

from git_provenance import __version__
from git_provenance.core.errors import ProvenanceError
from git_provenance.core.record import Record, known_part, worst_status
from git_provenance.core.text import inert, one_line

_WAYS_FORWARD: dict[int | None, str] = {
    errno.EROFS: "Nothing can be saved there, as in an agent's sandbox: run this outside it, or let it write there.",
    errno.EACCES: "Check who owns it and may write there; in an agent's sandbox, run this outside it.",
    errno.EPERM: "Check who owns it and may write there; in an agent's sandbox, run this outside it.",
    errno.ENOSPC: "Free some space on that disk first.",
    errno.EDQUOT: "Free some of your quota first.",
    errno.EFBIG: "Raise the limit that `ulimit -f` shows first.",
}
_warned: set[str] = set()


def say(message: str) -> None:
    with suppress(OSError):  # it may go to a file on the very disk that is full
        print(f"git-provenance: {inert(message)}", file=sys.stderr)


def warn(*messages: str) -> None:
    """Each warning is given once in a run."""
    for message in messages:
        if message not in _warned:
            _warned.add(message)
            say(f"warning: {message}")


def show_log_messages() -> None:
    """From now on, the warnings that our code logs are shown. With PROVENANCE_DEBUG, all that it logs is."""
    logger = logging.getLogger("git_provenance")
    logger.setLevel(logging.DEBUG if is_debugging() else logging.INFO)
    logger.addHandler(_TERMINAL)


def is_debugging() -> bool:
    return bool(os.environ.get("PROVENANCE_DEBUG"))


class _TerminalHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno == logging.WARNING:
            warn(record.getMessage())
        elif is_debugging():  # whoever logs an error also tells the user, with the way forward
            say(self.format(record))


_TERMINAL = _TerminalHandler()


def recorded(records: Sequence[Record]) -> None:
    known = [known_part(record) for record in records]
    names = (f"{r.get('agent', {}).get('name', '')} {r.get('session', {}).get('id', '')[:8]}".strip() for r in known)
    say(one_line(f"recorded {', '.join(filter(None, names)) or 'your notes'}; tests: {worst_status(known)}"))


def describe(error: BaseException) -> str:
    if isinstance(error, ProvenanceError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        cause = f"{error.strerror}: {error.filename}." if error.filename else f"{error.strerror}."
        return f"{cause} {_WAYS_FORWARD[error.errno]}" if error.errno in _WAYS_FORWARD else cause
    # The exception's own text might quote a transcript, so only its type and place are given.
    frame, place = error.__traceback__, ""
    while frame:
        file = frame.tb_frame.f_code.co_filename
        if "git_provenance" in file:
            place = f" at {file.rpartition('git_provenance' + os.sep)[2]}:{frame.tb_lineno}"
        frame = frame.tb_next
    return f"internal error in version {__version__} ({type(error).__name__}{place}); please report it."
