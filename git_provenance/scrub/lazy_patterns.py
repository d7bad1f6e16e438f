"""Lets the rules keep their patterns as text. Compiling them all would slow down every commit."""

import re
from collections.abc import Iterable
from functools import cache


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """The pattern, compiled on first use. Its classes, such as a word character, are ASCII only."""
    return re.compile(pattern, re.ASCII)


def holds_any(text: str, cues: Iterable[str]) -> bool:
    """A plain search, which spares compiling a pattern that cannot match without one of the cues."""
    return any(map(text.__contains__, cues))


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())
