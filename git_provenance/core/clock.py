"""The time of day. Everything asks here, so that a test can move it instead of waiting."""

from __future__ import annotations

import os
import time

AHEAD_VARIABLE = "PROVENANCE_TEST_CLOCK_AHEAD"  # in seconds. Hooks are processes of their own, hence a variable


def now() -> float:
    """Seconds since the epoch. A time-out is measured with `time.monotonic` instead."""
    return time.time() + float(os.environ.get(AHEAD_VARIABLE, 0))


STARTED = now()  # about when this process began: loading the rest can take seconds on a busy machine
