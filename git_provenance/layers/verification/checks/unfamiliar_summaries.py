"""Reads totals such as "12 passed, 1 failed" from a runner or script that has no entry in runners.py.

A line is a summary only if it holds nothing but counts, a label and a duration. So a sentence, a line of code or of
a diff, and a match that grep prints behind a file's name are not summaries, whatever words they have.
"""

from __future__ import annotations

import re
from collections import Counter

from git_provenance.layers.verification.checks.output_reader import Reading, as_evidence, find_lines, last_line
from git_provenance.layers.verification.checks.table_entries import Format

UNFAMILIAR = Format(
    "unfamiliar",
    failure=r" *(?:\d+\. )?(?:\[FAIL(?:ED)?\]|FAIL(?:ED)?:?) +[^\d\s].*",
    failing=r" *(?:\d+\. )?(?:\[FAIL(?:ED)?\]|FAIL(?:ED)?:?|[✗✘✕✖❌]) +([^\d\s].*)",
    alarms=("1 failed", "Failed: 1", "1 failure"),
    tail_safe=False,  # the count of failures may stand on a line of its own, above that of the passes
    whole_summary=r".*(?:\b0 (?:\w+ )?(?:[Ff]ail|FAIL)|(?:[Ff]ail|FAIL)\w*[:= (]+0\b)",
)

_NOUNS = "test tests spec specs example examples case cases scenario scenarios check checks"
_COUNTS = {
    "passed": "passed passing pass passes successes ok",
    "succeeded": "succeeded successful success",  # jobs and requests do this too
    "failed": "failed failing fail fails failure failures",
    "errors": "error errors errored crashed broken timeout",
    "skipped": "skipped skip skips pending ignored todo disabled canceled omissions pendings xfailed",
    "total": f"total run {_NOUNS}",
    "other": "assertion assertions warn warning warnings suite suites file files package packages notifications",
}
_COUNT_OF = {word: name for name, words in _COUNTS.items() for word in words.split()}
_FILLERS = "all and of out in with ran finished done completed executed took time result results summary"
_PLAIN_WORDS = {*_COUNT_OF, *_FILLERS.split()}

_LABEL = r"^\W*(?:[a-z][\w-]* ){0,2}\w*(?:tests?|specs?|suite|results?|summary|totals?) ?: "
# Too loose to call a failure, since code under test may log the same, but enough to doubt a pass.
_COUNTED_FAILURE = r".*\b\d+ (?:passed|PASSED)[,;| ]+[1-9]\d* (?:failed|FAILED)\b.*"
_SAYS_FAILURE = r"\W*FAIL(?:ED)?\b(?![:= (]+0\b).*|(?!.*\b(?:0|[Nn]o) ).*\b[Tt]ests? (?:failed|FAILED)\b.*"
_ANY_LABEL = r"^\W*(?:[a-z][\w-]* ){0,3}[a-z][\w-]* ?: (?=\d+ [a-z])"
_REMARK = r" \([a-z ]+\)\W*$"
_OTHER_RUN = r"\b(?:previous|last|old|earlier|before|baseline|expected|cached|ci)\b"
_QUOTED = r"^\s*(?:[-+>|] ?\w|//)|[\"'`{}]"
_DURATION_OR_SHARE = r"[\d.]+ ?(?:%|(?:[mµn]?s|secs?|seconds?|m|min)\b)"
_FRACTION = r"(\d+)(?: ?/ ?| of | out of )(\d+)"
_NOUN = f"(?:(?:unit |test )?(?:{_NOUNS.replace(' ', '|')}) )"
_NUMBER_FIRST = rf"\b(?P<number>\d{{1,9}}) (?:{_NOUN}(?=pass|fail|skip|succe|ok))?(?P<word>[a-z]+)"
_WORD_FIRST = r"\b(?P<word>[a-z]+)[:= (]+(?P<number>\d{1,9})\b"
_MAX_LENGTH = 160


def read_unfamiliar(text: str) -> Reading:
    """What the summaries in the text add up to. A line that starts with FAIL counts if none of them denies it."""
    reading = Reading()
    for line, counts in summaries_in(text, any_label=True):
        reading.counts.update(counts)
        if counts["failed"] or counts["errors"]:
            reading.failure = as_evidence(line)
        elif counts["passed"]:
            reading.success = as_evidence(line)
            reading.passes += 1
        else:
            reading.nothing = as_evidence(line)
    if "failed" not in reading.counts and (marked := find_lines(UNFAMILIAR.failure, text)):
        reading.failure = reading.failure or as_evidence(marked[-1][0])
    if reading.failure:
        reading.failing = list(dict.fromkeys(match[1] for match in find_lines(UNFAMILIAR.failing, text)))
    if reading.failure or reading.counts:
        reading.formats.append(UNFAMILIAR)
    reading.counts = +reading.counts
    return reading


def failure_among_logs(text: str) -> str:
    """A failing summary that cannot be taken for what code under test logs, as a bare "Failed: 1" could."""
    for line, counts in summaries_in(text):
        if counts["failed"] and ("passed" in counts or re.search(r"(?i)\b(?:test|spec)s?\b", line)):
            return as_evidence(line)
    return ""


def hint_of_failure(text: str, reading: Reading) -> str:
    """A line that speaks of failed tests, in a task whose summaries pass. Bare words count only below the last one."""
    signs = (match for form in reading.formats for match in find_lines(form.summary or form.success, text))
    end = max((match.end() for match in signs), default=0)
    return last_line(_COUNTED_FAILURE, text) or last_line(_SAYS_FAILURE, text[end:])


def summaries_in(text: str, *, any_label: bool = False) -> list[tuple[str, Counter[str]]]:
    """`any_label` also takes "cart: 3 passed, 1 failed", for output that is known to be that of tests."""
    summaries = []
    continues = False  # a summary may give each count a line
    for line in text.split("\n"):
        lower = line.lower()
        may_be_one = continues or "pass" in lower or "fail" in lower or "succe" in lower or "ok:" in lower
        if not may_be_one:
            continue
        counts = _counts_of(lower, any_label)
        continues = "passed" in counts or "failed" in counts or (continues and bool(counts))
        if continues:
            summaries.append((line, counts))
    return summaries


def _counts_of(line: str, any_label: bool) -> Counter[str]:
    """The counts that a summary states, zeros too. Empty for any other line."""
    if len(line) > _MAX_LENGTH or not re.search(r"\d", line) or re.search(f"{_QUOTED}|{_OTHER_RUN}", line):
        return Counter()
    line = re.sub(f"{_DURATION_OR_SHARE}|{_REMARK}", "", " ".join(line.split()))
    fraction = re.search(_FRACTION, line)
    plain = re.sub(_FRACTION, r"\1", line, count=1)
    states_both = "passed" in plain and "failed" in plain
    unlabelled = re.sub(f"{_LABEL}|{_ANY_LABEL}" if states_both and any_label else _LABEL, "", plain)
    counts = _stated_counts(_NUMBER_FIRST, unlabelled)
    counts = counts or _stated_counts(_WORD_FIRST, plain) or _stated_counts(_WORD_FIRST, unlabelled)
    if "succeeded" in counts:
        if not re.search(r"test|spec|^total:", line):
            return Counter()
        counts["passed"] += counts.pop("succeeded")
    total = counts.pop("total", 0)
    counts.pop("other", 0)
    if fraction and "passed" in counts and "failed" not in counts:
        counts["failed"] = max(0, int(fraction[2]) - counts.total())
    elif total and "failed" in counts and "passed" not in counts:
        counts["passed"] = max(0, total - counts.total())
    return counts


def _stated_counts(pattern: str, line: str) -> Counter[str]:
    """Empty unless the pattern accounts for every number, and every other word is a plain one."""
    counts = Counter[str]()
    for match in re.finditer(pattern, line):
        if match["word"] not in _COUNT_OF:
            return Counter()
        counts[_COUNT_OF[match["word"]]] += int(match["number"])
    rest = re.findall(r"\w+", re.sub(pattern, " ", line))
    return counts if _PLAIN_WORDS.issuperset(rest) else Counter()
