"""Runs the team's own patterns, which come from an untrusted file, under a time limit."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator, Mapping
from itertools import product
from typing import TYPE_CHECKING

from git_provenance.core.errors import ProvenanceError
from git_provenance.core.settings import FILE, compile_secret_patterns
from git_provenance.scrub.findings import MASK, Finding
from git_provenance.scrub.lazy_patterns import compiled
from git_provenance.scrub.value_shapes import is_random

if TYPE_CHECKING:
    from regex import Match

    from git_provenance.core.pattern_readings import Reading

# Processor time for all patterns together, so that a busy machine does not fail a sound one.
SECONDS = 1.0
SECONDS_PER_CHARACTER = 2e-6
_SHORTEST = 200  # characters that any text counts as, since starting a search takes time too
_DELIMITERS = " \t\r\n\"'`"
_ASSIGNMENT = r"[^\d=:]*+(?:=|:[\s\"'=])\W*+"  # a name, and what stands between that and its value


class TeamPatterns:
    def __init__(self, patterns: Mapping[str, str]) -> None:
        self._patterns = compile_secret_patterns(patterns)
        self._seconds_left = SECONDS
        self._too_slow = ""  # the kind whose pattern used up the time

    def find(self, text: str) -> list[Finding]:
        """Once the time is used up this raises for every text, so that none gets through half scrubbed."""
        if not self._patterns:
            return []
        self._seconds_left += max(len(text), _SHORTEST) * SECONDS_PER_CHARACTER
        texts = {text, _without_marks(text)}
        findings: list[Finding] = []
        for kind, readings in self._patterns.items():
            for reading, variant in product(readings, texts):
                findings += self._find_in_time(kind, reading, variant)
        return findings

    def _find_in_time(self, kind: str, reading: Reading, text: str) -> list[Finding]:
        if not self._too_slow:
            started = time.process_time()
            try:
                findings = list(_find_matches(kind, reading, text, self._seconds_left))
                self._seconds_left -= time.process_time() - started
                if self._seconds_left > 0:
                    return findings
            except (TimeoutError, MemoryError):
                pass  # reported below
            self._too_slow = kind
        raise ProvenanceError(f"the secret pattern {self._too_slow!r} takes too long to match; fix it in {FILE}.")


def _find_matches(kind: str, reading: Reading, text: str, seconds: float) -> Iterator[Finding]:
    for match in reading.pattern.finditer(text, timeout=seconds):
        for start, end in _secret_spans(match, reading.spelt_out):
            if end > start:
                yield Finding(start, end, kind)


def _secret_spans(match: Match[str], spelt_out: str) -> list[tuple[int, int]]:
    """The first group, where the rest of the match only names it. Otherwise the group is a part of the key.

    The whole match goes then, and those parts of it that may turn up alone are secrets of their own.
    """
    if not match.re.groups:
        return [match.span()]
    if rounds := "secret" in match.re.groupindex and match.spans("secret"):
        return [(rounds[0][0], rounds[-1][1])]
    groups = [number for number in range(1, match.re.groups + 1) if match[number]]
    named = [number for number in groups if _rest_only_names(match, number, spelt_out)]
    if 1 in named and not _is_spelt_out(match[1], spelt_out):
        return [match.span(1)]
    start = match.end() - len(match[0].lstrip(_DELIMITERS))
    whole = (start, match.start() + len(match[0].rstrip(_DELIMITERS)))
    words = compiled(r"[A-Za-z0-9]{16,}").finditer(match.string, *match.span())
    return [whole, *map(match.span, named), *(word.span() for word in words if is_random(word[0]))]


def _rest_only_names(match: Match[str], group: int, spelt_out: str) -> bool:
    text = match.string
    before, after = text[match.start() : match.start(group)], text[match.end(group) : match.end()]
    is_assigned = compiled(_ASSIGNMENT).fullmatch(before) and not is_random(before)
    return bool(is_assigned or _is_spelt_out(before, spelt_out)) and _is_spelt_out(after, spelt_out)


def _is_spelt_out(text: str, spelt_out: str) -> bool:
    """Whether the pattern itself gives each word of the text, which then tells nothing about one key."""
    return MASK not in text and all(word in spelt_out for word in re.findall(r"[^\W_]+", text.lower()))


def _without_marks(text: str) -> str:
    r"""Unlike Python, `regex` counts combining marks as letters, so `\b` would miss a secret right after an emoji."""
    if text.isascii():
        return text
    import regex  # slow to load, and needed only by a team that has patterns

    return regex.sub(r"[\p{Mark}\p{Join_Control}]", "\ufffd", text)
