"""Reads a command's output with the formats of runners.py and linters.py."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

from git_provenance.layers.required_words import required_words
from git_provenance.layers.verification.checks.table_entries import Format

_MAX_LINE = 400  # bounds what any pattern can spend on one line
_ESCAPE = r"\x1b(?:\[[0-9;?]*[ -/]*[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|\(B)"
# What mise, turbo, pnpm and docker compose put before each line of a task that runs beside others.
_TASK_PREFIX = r"\[[a-z][\w:./-]*\] |[@\w./-]+:(?:test|lint|build|check|type)[\w:-]*: |[\w./-]+ test: |\S+-\d+ +\| "
_PASSED_TEST = r" *--- PASS: (\S+) |(?:.* )?(\S+) (?:PASSED|\.\.\. ok)"
_PASSING_LINE = r" ?PASS +\S+\.\w+| ✓ .*\(\d+ tests?\)|\(pass\) |\S+\.py \.+ +\[ *\d+%\]"
_COUNTS = {
    "passed": "passed passing pass succeeded",
    "failed": "failed failing fail failure failures cancelled timed",
    "skipped": "skipped skip pending ignored todo todos incomplete xfailed excluded",
    "errors": "error errors invalid",
    "total": "total test tests run example examples spec specs doctest doctests property properties",
}
_COUNT_OF = {word: name for name, words in _COUNTS.items() for word in words.split()}


class Reading:
    """What the output shows. Each text is the line that shows it, or empty."""

    def __init__(self) -> None:
        self.formats: list[Format] = []  # those that left a mark of their own
        self.counts = Counter[str]()
        self.success = self.failure = self.problem = self.nothing = self.misuse = ""  # as in `Format`
        self.ends_well = False  # a sign of success comes after the last sign of failure
        self.passes = 0  # how many passing summaries there are, or packages where a runner has no summary
        self.failing: list[str] = []
        self.good: set[str] = set()
        self.bad: set[str] = set()


@cache
def _at_line_start(pattern: str) -> re.Pattern[str]:
    # A literal newline is searched for many times faster than `^`.
    return re.compile(f"\\n(?:{pattern})", re.M)


def find_lines(pattern: str, text: str) -> list[re.Match[str]]:
    """Matches at the starts of lines. Each begins with a newline, and its positions are one too high."""
    if not (pattern and text and any(word in text for word in required_words(pattern))):
        return []
    return list(_at_line_start(pattern).finditer("\n" + text))


def last_line(pattern: str, text: str) -> str:
    """The last line that matches, fit to quote."""
    matches = find_lines(pattern, text)
    return as_evidence(matches[-1][0]) if matches else ""


def as_evidence(text: str) -> str:
    lines = (" ".join(line.split()).strip("=#ℹ ") for line in text.split("\n"))
    return ", ".join(filter(None, lines))


def as_on_terminal(output: str) -> str:
    """The output as a terminal would leave it."""
    text = re.sub(_ESCAPE, "", output) if "\x1b" in output else output
    lines = (line.rstrip().rpartition("\r")[2] for line in text.split("\n"))
    return "\n".join(line[:_MAX_LINE].replace("\t", " ").rstrip() for line in lines)


def without_prefixes(text: str) -> str:
    return _at_line_start(_TASK_PREFIX).sub("\n", "\n" + text)[1:]


def passed_tests(text: str) -> frozenset[str]:
    """The single tests that a verbose run shows passing."""
    return frozenset(_captured_names(_PASSED_TEST, text) if "PASS" in text or "... ok" in text else ())


def shows_a_passing_test(text: str) -> bool:
    """Whether a runner is seen at work, in output that has lost its summary."""
    return bool(find_lines(_PASSING_LINE, text) or passed_tests(text))


def read_output(formats: Sequence[Format], text: str) -> Reading:
    reading = Reading()
    endings = [_read_format(form, text, reading) for form in formats if not form.fallback]
    for form in formats:
        if form.fallback and not reading.formats:
            endings.append(_read_format(form, text, reading))
        elif form.fallback and not reading.failure and find_lines(form.failure, text):
            _read_format(form, text, reading)
    reading.ends_well = bool(reading.success) and all(endings)
    reading.failing = list(dict.fromkeys(reading.failing))
    return reading


def _read_format(form: Format, text: str, reading: Reading) -> bool:
    """Add what one format finds, and say whether it saw no failure after its last success."""
    successes, failures = find_lines(form.success, text), find_lines(form.failure, text)
    nothing, counts = last_line(form.nothing, text), Counter[str]()
    passing: list[tuple[int, re.Match[str]]] = []
    for summary in find_lines(form.summary, text):
        in_summary = _summary_counts(form, summary)
        counts += in_summary
        if in_summary["failed"] or in_summary["errors"]:
            failures.append(summary)  # after the other signs, so that it is the one quoted
        elif in_summary["passed"]:
            passing.append((in_summary["passed"], summary))
        else:
            nothing = as_evidence(summary[0])
    successes += [summary for _, summary in sorted(passing, key=lambda pair: pair[0])]
    listed = Counter[str]()
    for name, pattern in form.each:
        listed[name] = max(listed[name], len(find_lines(pattern, text)))
    counts += listed
    if form.summary:  # its summary counts these among the passes
        counts["passed"] -= listed.total()
    if counts["skipped"] and counts["passed"] <= 0 and counts["packages"] <= 1:
        successes, nothing = [], nothing or "all were skipped"

    reading.problem = reading.problem or next((as_evidence(one[0]) for one in find_lines(form.problem, text)), "")
    reading.misuse = reading.misuse or last_line(form.misuse, text)
    if not (successes or failures or nothing):
        return True
    if not any(seen.name == form.summed_by for seen in reading.formats):
        reading.counts += +counts
    reading.formats.append(form)
    reading.nothing = reading.nothing or nothing
    reading.passes += len(passing) or listed["packages"] or bool(successes)
    if successes and not reading.success:
        reading.success = as_evidence(successes[-1][0])
    if failures and not reading.failure:
        telling = [match for match in failures if " " in match[0].strip()]  # more than a bare "FAIL"
        reading.failure = as_evidence((telling or failures)[-1][0])
    if failures:
        reading.failing += _captured_names(form.failing, text) or _captured_names(form.failing_if_cut, text)
    reading.good.update(_captured_names(form.good, text))
    reading.bad.update(_captured_names(form.bad, text))
    return max((line.end() for line in failures), default=-1) < max((line.end() for line in successes), default=0)


def _captured_names(pattern: str, text: str) -> list[str]:
    return [match[match.lastindex or 0].strip() for match in find_lines(pattern, text)]


def _summary_counts(form: Format, summary: re.Match[str]) -> Counter[str]:
    counts = Counter({name: int(value[:12]) for name, value in summary.groupdict().items() if value})
    if not counts:
        text = summary[0].lower().replace("expected failures", "skipped")
        pairs = re.findall(r"([a-z]+)=(\d+)", text)
        if form.labels_first:
            pairs += re.findall(r"\b([a-z]+):? +(\d+)\b", text)
        else:
            pairs += [(word, number) for number, word in re.findall(r"\b(\d+) ([a-z]+)", text)]
        for word, number in pairs:
            if word in _COUNT_OF:
                counts[_COUNT_OF[word]] += int(number)
    total = counts.pop("total", 0)
    if "passed" not in counts:
        # PHPUnit counts a warning such as "No tests match in class" as a test.
        unasserted = "Assertions: 0" in summary[0]
        counts["passed"] = 0 if unasserted else total - counts.total()
    return +counts
