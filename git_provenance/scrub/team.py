"""Checks and runs the team's own patterns, which come from an untrusted file."""

import re
from collections.abc import Mapping

from git_provenance.errors import ProvenanceError
from git_provenance.scrub.view import Finding, rx

# Escapes and sets are read past. Before 3.11.5, Python matches such a repeat wrongly.
_POSSESSIVE_GROUP = r"(?s)\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|(\)BLANK(?:[*+?]|\{[\d,]+\})\+)"
_BLANK = r"(?:\s|#[^\n]*\n)*"


def _refuse(kind: object, reason: str) -> ProvenanceError:
    return ProvenanceError(f"the secret pattern {kind!r} {reason}; fix it in .provenance.yml")


def _compile(kind: object, source: str) -> re.Pattern[str]:
    if not isinstance(kind, str) or not rx(r"[^\[\]\x00-\x1f\x7f-\x9f]{1,60}").fullmatch(kind):
        raise _refuse(kind, "needs a name of up to 60 characters, without square brackets")
    try:
        pattern = re.compile(source, re.MULTILINE)
    except (re.error, TypeError, ValueError, OverflowError, RecursionError) as error:
        raise _refuse(kind, f"is not a regular expression ({error})") from None
    if any(rx(_POSSESSIVE_GROUP.replace("BLANK", _BLANK if pattern.flags & re.VERBOSE else "")).findall(source)):
        raise _refuse(kind, "repeats a group possessively, which some Pythons get wrong: use `(?>(…)*)` instead")
    return pattern


class TeamPatterns:
    def __init__(self, patterns: Mapping[str, str]) -> None:
        self._kinds = list(patterns)
        if patterns:
            from git_provenance.scrub.matcher import Matcher

            self._matcher = Matcher([_compile(kind, source) for kind, source in patterns.items()])

    def find(self, text: str) -> list[Finding]:
        if not self._kinds:
            return []
        found = self._matcher.spans(text)
        if found is None:
            raise _refuse(self._kinds[self._matcher.current], "takes too long to match")
        return [Finding(start, end, self._kinds[number]) for number, start, end in found]
