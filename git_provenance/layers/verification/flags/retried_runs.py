"""`flaky`: a test failed, and then passed although nothing had changed."""

from __future__ import annotations

import re

from git_provenance.core.record import Flag
from git_provenance.core.session import Event, Slice
from git_provenance.core.shell_lines import Step, steps
from git_provenance.git.commit_args import git_call
from git_provenance.layers.verification.check_history import History, PastRun
from git_provenance.layers.verification.checks import covers
from git_provenance.layers.verification.flags.flag_entries import make_flag

_LOOK_ONLY = "cd pwd ls cat head tail grep egrep rg wc echo printf sleep sed awk sort uniq cut tee diff true".split()
_GIT_LOOK_ONLY = ("status", "diff", "log", "show", "blame", "grep", "branch", "rev-parse", "add")
_HARMLESS_EVENTS = ("message", "thinking", "read", "todos", "usage", "context", "symbol")
_SEARCH_TOOLS = ("grep", "glob", "ls", "search")
_NOT_READY = r"(?i)connection refused|ECONNREFUSED|already in use|EADDRINUSE|not permitted|permission denied"
# By a word that gives it away, the summary in which a runner counts the tests that it had to try again.
_RETRY_COUNTS = {
    " flaky": r"(?m)^ *[1-9]\d* flaky$|passed \([^()\n]{0,40}\b[1-9]\d* flaky",  # Playwright, nextest
    " rerun": r"\b[1-9]\d* rerun in [\d.]+",  # pytest-rerunfailures
    "Flakes: ": r"Skipped: \d+, Flakes: [1-9]",  # Surefire
}


def second_tries(history: History, raw: Slice) -> list[Flag]:
    """A failure, then the same run passing, with nothing between them that could have mended it."""
    if not any(each.run.failing for each in history.tests):
        return []
    runs_at: dict[int, list[PastRun]] = {}
    for each in history.tests:
        runs_at.setdefault(each.position, []).append(each)
    failures: dict[tuple[str, str, str], PastRun] = {}
    flags: list[Flag] = []
    for position, event in enumerate(history.events):
        runs = runs_at.get(position, [])
        if not _changes_nothing(event, runs):
            # An edit after a second try may be the cure for it.
            flags = [] if event.changes_code else flags
            failures.clear()
            continue
        for each in runs:
            if each.run.result == "failed" and each.run.failing:
                failures[each.run.identity] = each
            elif each.run.result == "passed":
                first_tries = [failure for failure in failures.values() if _is_second_try(each, failure, raw)]
                names = [name for failure in first_tries for name in failure.run.failing]
                if names:
                    wording = "{tests} failed, then passed on another try with nothing changed"
                    flags = [make_flag("flaky", wording, event, tests=names)]
                    failures.clear()
    return flags


def reported_retries(history: History) -> list[Flag]:
    """The runner itself tried again, and says so."""
    for last in history.tests[-1:]:
        end = last.event.output[-3000:]
        is_retried = any(word in end and re.search(pattern, end) for word, pattern in _RETRY_COUNTS.items())
        if is_retried and last.run.result == "passed":
            return [make_flag("flaky", "The last test run passed only because the runner retried a test", last.event)]
    return []


def _is_second_try(passed: PastRun, failure: PastRun, raw: Slice) -> bool:
    new, old = passed.run.reach, failure.run.reach
    if not (new and old and covers(passed.run, failure.run)):
        return False
    if (new.call.env, new.call.cwd) != (old.call.env, old.call.cwd):
        return False
    if _launcher(passed) != _launcher(failure) or re.search(_NOT_READY, failure.event.output):
        return False
    if not set(_options(passed)) <= {*_options(failure), "-v", "-vv", "-q", "--verbose", "-count=1"}:
        return False  # a longer time-out, one worker or new snapshots are a change
    if passed.event.tree_differences != failure.event.tree_differences:
        return False
    started = failure.event.time or 0
    saved_times = [*raw.unexplained.values(), *raw.unstaged.values(), *raw.base_changes(started).values()]
    return all(saved is not None and saved < started for saved in saved_times)


def _launcher(past: PastRun) -> list[str]:
    """The first word of the command: `uv run pytest` may well pass where `pytest` fails."""
    return past.run.command.split()[:1]


def _options(past: PastRun) -> list[str]:
    return [word for word in past.run.command.split() if word.startswith("-")]


def _changes_nothing(event: Event, runs: list[PastRun]) -> bool:
    """After a prompt anything may have changed, since a person was at the machine."""
    if event.kind == "command":
        others = [step for step in steps(event.text) if not _only_looks(step)]
        return event.outcome == "done" and len(others) <= len(runs)
    return event.kind in _HARMLESS_EVENTS or (event.kind == "tool" and event.name.lower() in _SEARCH_TOOLS)


def _only_looks(step: Step) -> bool:
    call = git_call(step.words)
    return call.subcommand in _GIT_LOOK_ONLY if call else step.program in _LOOK_ONLY
