"""Runs the team's own patterns, which come from an untrusted file, under a time limit."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from git_provenance.core.errors import ProvenanceError
from git_provenance.core.settings import FILE, compile_secret_patterns
from git_provenance.scrub.findings import Finding

if TYPE_CHECKING:
    from regex import Pattern

# Processor time for all patterns together, so that a busy machine does not fail a sound one.
SECONDS = 1.0
SECONDS_PER_CHARACTER = 2e-6
_SHORTEST = 200  # characters that any text counts as, since starting a search takes time too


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
        for kind, pattern in self._patterns.items():
            for variant in texts:
                findings += self._find_in_time(kind, pattern, variant)
        return findings

    def _find_in_time(self, kind: str, pattern: Pattern[str], text: str) -> list[Finding]:
        if not self._too_slow:
            started = time.process_time()
            try:
                findings = list(_find_matches(kind, pattern, text, self._seconds_left))
                self._seconds_left -= time.process_time() - started
                if self._seconds_left > 0:
                    return findings
            except (TimeoutError, MemoryError):
                pass  # reported below
            self._too_slow = kind
        raise ProvenanceError(f"the secret pattern {self._too_slow!r} takes too long to match; fix it in {FILE}.")


def _find_matches(kind: str, pattern: Pattern[str], text: str, seconds: float) -> Iterator[Finding]:
    """Each match's first group, or else the whole match."""
    for match in pattern.finditer(text, timeout=seconds):
        start, end = match.span(1 if pattern.groups and match[1] is not None else 0)
        if end > start:
            yield Finding(start, end, kind)


def _without_marks(text: str) -> str:
    r"""Unlike Python, `regex` counts combining marks as letters, so `\b` would miss a secret right after an emoji."""
    if text.isascii():
        return text
    import regex  # slow to load, and needed only by a team that has patterns

    return regex.sub(r"[\p{Mark}\p{Join_Control}]", "\ufffd", text)
