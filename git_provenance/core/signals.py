"""Who gets Ctrl-C while another program runs in the foreground, and a time limit for our own work."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import contextmanager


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


@contextmanager
def cpu_time_limit(seconds: float) -> Iterator[None]:
    """Raises TimeoutError in the block, even inside a regular expression. Only the main thread can use it."""

    def expire(*_: object) -> None:
        raise TimeoutError

    before = signal.signal(signal.SIGVTALRM, expire)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds, seconds)  # it repeats, in case the block swallows the error
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
