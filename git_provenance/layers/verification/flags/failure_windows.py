"""Each failing run, and what the session did while that failure stood."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from git_provenance.core.record import Check
from git_provenance.core.session import Event, Slice
from git_provenance.layers.verification.check_history import History, PastRun
from git_provenance.layers.verification.checks import covers
from git_provenance.layers.verification.flags.skipped_hooks import is_refused_commit

_MAX_FAILURES = 50  # the latest ones
_MAX_NAMES = 200
_REPORTS_A_VALUE = (
    r"(?i)\b(?:got|received|actual|left|right|want|assert\w*|expected)\b|^(?:E|\s)\s*+[-+] |^[-+]| !?==? "
)
_FILE_NAME = r"(?<![\w.-])[\w.-]+\.(?:py|[cm]?[jt]sx?|rs|go|rb|php)\b"


class Failure:
    def __init__(self, kind: str, names: Sequence[str], event: Event | None, window: Sequence[Event], cwd: str) -> None:
        self.kind = kind  # that of the check, or "hook" for a commit that was refused
        self.names = names[:_MAX_NAMES]  # as the runner gives them
        self.event = event
        self.output = event.output if event else ""
        self.window = dict.fromkeys(window)  # the events up to the next run of the same check, as an ordered set
        self.cwd = cwd

    def names_test(self, name: str, path: str) -> bool:
        """Whether the runner reported a test of this name as failing, and not in another file."""
        for reported in self._reported_as.get(name, ()):
            files = re.findall(_FILE_NAME, reported.partition("[")[0].removesuffix(name))
            if not files or posixpath.basename(path) in files:
                return True
        return False

    @cached_property
    def error_lines(self) -> str:
        """The lines of the output that speak of a failure."""
        return self._lines_with(r"(?i)fail|error|panic|not ok|[✕✗✖×●]")

    @cached_property
    def files(self) -> list[str]:
        """The test files that failed, for runners that leave them out of their tests' names."""
        return re.findall(r"FAIL +(\S+\.[cm]?[jt]sx?)\b", self.output)[:20]

    @cached_property
    def reported_values(self) -> set[str]:
        """The words and numbers, in lower case, with which the output says what was expected and what came."""
        return tokens(self._lines_with(_REPORTS_A_VALUE).lower())

    def _lines_with(self, pattern: str) -> str:
        return "\n".join(filter(re.compile(pattern).search, self.output.split("\n")))

    @cached_property
    def _reported_as(self) -> dict[str, list[str]]:
        by_own_name: dict[str, list[str]] = {}
        for reported in self.names:
            for name in _own_names(reported[:500]):
                by_own_name.setdefault(name, []).append(reported[:500])
        return by_own_name


def find_failures(history: History, raw: Slice, inherited: Iterable[Check]) -> list[Failure]:
    """In order. `inherited` are the failures that the previous commit left open."""
    events, failures = history.events, []
    for check in inherited:
        place = (check.get("at"), check.get("in", ""))
        event = next((each for each in raw.earlier if each.kind == "command" and (each.at, each.source) == place), None)
        reruns = (each for each in history.runs if _supersedes(each, check))
        end = next((each.position + 1 for each in reruns), len(events))
        failures.append(
            Failure(check.get("kind", ""), check.get("failing", []), event, events[:end], check.get("directory", ""))
        )
    failed = [number for number, each in enumerate(history.runs) if each.run.result == "failed"]
    for number in failed[-_MAX_FAILURES:]:
        past = history.runs[number]
        reruns = (each for each in history.runs[number + 1 :] if _is_rerun(each, past))
        end = next((each.position + 1 for each in reruns), len(events))
        window = events[past.position + 1 : end]
        failures.append(Failure(past.run.kind, past.run.failing, past.event, window, past.run.cwd))
    refused = [position for position, event in enumerate(events) if is_refused_commit(event)]
    return failures + [Failure("hook", (), events[position], events[position + 1 :], "") for position in refused[-5:]]


def tokens(text: str) -> set[str]:
    """The numbers and the words."""
    return set(re.findall(r"\d+(?:\.\d+)*|[^\W\d]+", text))


def last_part(reported: str) -> str:
    """A test's own name in what a runner reports, as far as that can be told. Never for a flag's text."""
    plain = reported if " " in reported.partition("[")[0] else re.split(r"[\[(]", reported)[0]
    return re.split(r" [>›] |::", plain)[-1] if re.search(" |::", plain) else plain.split("/")[0].split(".")[-1]


def _own_names(reported: str) -> set[str]:
    """What the test may be called in its source. Runners put files and groups before it, and cases after it."""
    without_case = re.split(r"[\[(]", reported)[0].strip()
    tails = {reported[space.end() :] for space in re.finditer(r" [>›] ", reported)}
    if not tails:  # Mocha and RSpec join groups and tests with a plain space
        tails = {reported[space.end() :] for space in re.finditer(" ", reported)}
    steps = set() if " " in without_case else set(re.split("/|::", without_case))
    return {reported, last_part(reported), last_part(without_case), *tails, *steps}


def _supersedes(later: PastRun, check: Check) -> bool:
    """A stored check does not say what it covered, so any pass of its kind may have cleared it."""
    is_same = later.run.command == check.get("command") and later.run.result == "failed"
    return is_same or (later.run.kind, later.run.result) == (check.get("kind"), "passed")


def _is_rerun(later: PastRun, failure: PastRun) -> bool:
    """Whether a later run gives newer word on what failed."""
    if later.run.result == "unknown" or later.run.kind != failure.run.kind:
        return False
    shown_passing = later.run.reach.passed_tests if later.run.reach else frozenset()
    return covers(later.run, failure.run) or bool(failure.run.failing and set(failure.run.failing) <= shown_passing)
