"""Runs patterns that may never finish, in a process that the system ends when their time is up.

A signal handler would not do: `re` can go for minutes without letting one run.
"""

import gc
import marshal
import os
import re
import signal
from collections.abc import Iterator, Sequence
from contextlib import suppress
from mmap import mmap
from typing import BinaryIO

# Processor time for all patterns together, so that a busy machine does not fail a sound one.
SECONDS = 1.0
SECONDS_PER_CHARACTER = 2e-6
_SHORTEST = 200  # characters that any text counts as, for handing it over

Span = tuple[int, int, int]  # the pattern's number, start and end


class Matcher:
    def __init__(self, patterns: Sequence[re.Pattern[str]]) -> None:
        self._patterns = patterns
        self._child = 0
        self._stopped = False
        self._progress = memoryview(mmap(-1, 4)).cast("I")  # shared with the child

    @property
    def current(self) -> int:
        """The number of the pattern that ran last."""
        return self._progress[0]

    def spans(self, text: str) -> list[Span] | None:
        """Each match's first group, or else the whole match. None, from then on, if the patterns did not finish."""
        if self._stopped:
            return None
        if not self._child:
            self._start()
        self._stopped = True  # after an interruption, the next answer would be to this text
        with suppress(EOFError, BrokenPipeError):
            _send(self._texts, text)
            found: list[Span] = marshal.loads(marshal.load(self._answers))
            self._stopped = False
            return found
        return None

    def __del__(self) -> None:
        if self._child:
            with suppress(OSError), self._answers, self._texts:
                if os.waitpid(self._child, os.WNOHANG) == (0, 0):
                    os.kill(self._child, signal.SIGKILL)
                    os.waitpid(self._child, 0)

    def _start(self) -> None:
        (texts_in, texts_out), (answers_in, answers_out) = os.pipe(), os.pipe()
        self._child = os.fork()
        if not self._child:
            try:
                gc.disable()
                os.dup2(texts_in, 0)
                os.dup2(answers_out, 1)
                os.closerange(2, max(answers_out + 1, 1024))  # or it would hold the parent's locks and pipes open
                with open(0, "rb") as texts, open(1, "wb") as answers:
                    self._serve(texts, answers)
            finally:
                os._exit(0)
        os.close(texts_in)
        os.close(answers_out)
        self._texts, self._answers = os.fdopen(texts_out, "wb"), os.fdopen(answers_in, "rb")

    def _serve(self, texts: BinaryIO, answers: BinaryIO) -> None:
        signal.signal(signal.SIGVTALRM, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGVTALRM])
        signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
        earned = 0.0
        while True:
            text = marshal.loads(marshal.load(texts))
            earned += max(len(text), _SHORTEST) * SECONDS_PER_CHARACTER
            if earned > SECONDS / 10:  # the system rounds up each time, by more than a short text earns
                signal.setitimer(signal.ITIMER_VIRTUAL, signal.getitimer(signal.ITIMER_VIRTUAL)[0] + earned)
                earned = 0
            _send(answers, list(self._find(text)))

    def _find(self, text: str) -> Iterator[Span]:
        for number, pattern in enumerate(self._patterns):
            self._progress[0] = number
            for match in pattern.finditer(text):
                start, end = match.span(1 if pattern.groups and match[1] is not None else 0)
                if end > start:
                    yield number, start, end


def _send(pipe: BinaryIO, value: str | list[Span]) -> None:
    marshal.dump(marshal.dumps(value), pipe)  # as one block, which is read in one call
    pipe.flush()
