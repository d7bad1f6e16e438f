"""Reads a command's output with the tables in `formats`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from git_provenance.layers.checks.formats import Format
from git_provenance.layers.required_words import required_words

_MAX_LINE = 400  # bounds what any pattern can spend on one line
_ESCAPE = r"\x1b(?:\[[0-9;?]*[ -/]*[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|\(B)"
# What mise, turbo, pnpm and docker compose put before each line of a task that runs beside others.
_TASK_PREFIX = r"\[[a-z][\w:./-]*\] |[@\w./-]+:(?:test|lint|build|check|type)[\w:-]*: |[\w./-]+ test: |\S+-\d+ +\| "
_PASSED_TEST = r" *--- PASS: (\S+) |(?:.* )?(\S+) (?:PASSED|\.\.\. ok)"
_COUNTS = {
    "passed": "passed passing pass succeeded",
    "failed": "failed failing fail failure failures cancelled timed",
    "skipped": "skipped pending ignored todo incomplete xfailed",
    "errors": "error errors",
    "total": "total test tests run example examples",
}
_COUNT_OF = {word: name for name, words in _COUNTS.items() for word in words.split()}


@dataclass
class Reading:
    """What the output shows. Each text is the line that shows it, or empty."""

    formats: list[Format] = field(default_factory=list)  # those that left a mark of their own
    counts: Counter[str] = field(default_factory=Counter)
    success: str = ""
    failure: str = ""
    problem: str = ""
    nothing: str = ""
    misuse: str = ""
    ends_well: bool = False  # a sign of success comes after the last sign of failure
    failing: list[str] = field(default_factory=list)
    good: set[str] = field(default_factory=set)
    bad: set[str] = field(default_factory=set)


@cache
def _at_line_start(pattern: str) -> re.Pattern[str]:
    # A literal newline is searched for many times faster than `^`.
    return re.compile(f"\\n(?:{pattern})", re.M)


def find(pattern: str, text: str) -> list[re.Match[str]]:
    """Matches at the starts of lines. Each begins with a newline, and its positions are one too high."""
    if not (pattern and text and any(word in text for word in required_words(pattern))):
        return []
    return list(_at_line_start(pattern).finditer("\n" + text))


def last(pattern: str, text: str) -> str:
    """The last line that matches, fit to quote."""
    found = find(pattern, text)
    return tidy(found[-1][0]) if found else ""


def tidy(text: str) -> str:
    lines = (" ".join(line.split()).strip("=#ℹ ") for line in text.split("\n"))
    return ", ".join(filter(None, lines))


def clean(output: str) -> str:
    """The output as a terminal would leave it."""
    lines = (re.sub(_ESCAPE, "", output) if "\x1b" in output else output).split("\n")
    return "\n".join(line.rstrip().rpartition("\r")[2][:_MAX_LINE].replace("\t", " ").rstrip() for line in lines)


def without_prefixes(text: str) -> str:
    return _at_line_start(_TASK_PREFIX).sub("\n", "\n" + text)[1:]


def passed_tests(text: str) -> frozenset[str]:
    """The single tests that a verbose run shows passing."""
    return frozenset(_names(_PASSED_TEST, text) if "PASS" in text or "... ok" in text else ())


def read(formats: Iterable[Format], text: str) -> Reading:
    reading = Reading()
    endings = [_read_one(form, text, reading) for form in formats]
    reading.ends_well = bool(reading.success) and all(endings)
    reading.failing = list(dict.fromkeys(reading.failing))
    return reading


def _read_one(form: Format, text: str, reading: Reading) -> bool:
    """Add what one format finds, and say whether it found no failure after its last success."""
    successes, failures = find(form.success, text), find(form.failure, text)
    nothing, counts = last(form.nothing, text), Counter[str]()
    passing: list[tuple[int, re.Match[str]]] = []
    for summary in find(form.summary, text):
        found = _tally(form, summary)
        counts += found
        if found["failed"] or found["errors"]:
            failures.append(summary)  # after the other signs, so that it is the one quoted
        elif found["passed"]:
            passing.append((found["passed"], summary))
        else:
            nothing = tidy(summary[0])
    successes += [summary for _, summary in sorted(passing, key=lambda pair: pair[0])]
    listed = Counter[str]()
    for name, pattern in form.each:
        listed[name] = max(listed[name], len(find(pattern, text)))
    counts += listed
    if form.summary:  # its summary counts these among the passes
        counts["passed"] -= listed.total()
    if counts["skipped"] and counts["passed"] <= 0 and counts["packages"] <= 1:
        successes, nothing = [], nothing or "all were skipped"

    reading.problem = reading.problem or next((tidy(one[0]) for one in find(form.problem, text)), "")
    reading.misuse = reading.misuse or last(form.misuse, text)
    if not (successes or failures or nothing):
        return True
    if not any(seen.name == form.summed_by for seen in reading.formats):
        reading.counts += +counts
    reading.formats.append(form)
    reading.nothing = reading.nothing or nothing
    if successes and not reading.success:
        reading.success = tidy(successes[-1][0])
    if failures and not reading.failure:
        telling = [found for found in failures if " " in found[0].strip()]  # more than a bare "FAIL"
        reading.failure = tidy((telling or failures)[-1][0])
    reading.failing += _names(form.failing, text) if failures else []
    reading.good.update(_names(form.good, text))
    reading.bad.update(_names(form.bad, text))
    return max((f.end() for f in failures), default=-1) < max((s.end() for s in successes), default=0)


def _names(pattern: str, text: str) -> list[str]:
    return [found[found.lastindex or 0].strip() for found in find(pattern, text)]


def _tally(form: Format, summary: re.Match[str]) -> Counter[str]:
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
        # PHPUnit counts a warning such as "No tests found in class" as a test.
        unasserted = "Assertions: 0" in summary[0]
        counts["passed"] = 0 if unasserted else total - counts.total()
    return +counts
