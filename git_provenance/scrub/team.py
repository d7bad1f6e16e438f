"""Runs the team's own patterns, which come from an untrusted file."""

from collections.abc import Mapping

from git_provenance.core.errors import ProvenanceError
from git_provenance.core.settings import FILE, secret_pattern
from git_provenance.scrub.view import Finding


class TeamPatterns:
    def __init__(self, patterns: Mapping[str, str]) -> None:
        self._kinds = list(patterns)
        if patterns:
            from git_provenance.scrub.matcher import Matcher

            self._matcher = Matcher([secret_pattern(kind, source) for kind, source in patterns.items()])

    def find(self, text: str) -> list[Finding]:
        if not self._kinds:
            return []
        found = self._matcher.spans(text)
        if found is None:
            slow = self._kinds[self._matcher.current]
            raise ProvenanceError(f"the secret pattern {slow!r} takes too long to match; fix it in {FILE}.")
        return [Finding(start, end, self._kinds[number]) for number, start, end in found]
