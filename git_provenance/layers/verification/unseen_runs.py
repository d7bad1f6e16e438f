"""Signs that tests ran where their result cannot be judged: in a subagent, CI, a hook, or a command we do not know."""

from __future__ import annotations

import re
from collections.abc import Sequence

from git_provenance.core.session import Event
from git_provenance.core.shell_lines import Step, steps

_TESTING = r"(?i)(?<![a-z])(?:\w{0,4}tests?|specs?|e2e|smoke|verify|ci)(?![a-z])"
_RESULTS = (
    r"(?im)\b\d+ (?:\w+ )?pass(?:ed|ing)?\b|tests?\b.{0,80}?\b(?:pass(?:ed|es|ing)?|green)\b|^\W*(?:pass(?:ed)?|ok)\s"
)
_CI = r"\b(?:gh (?:pr (?:checks|status)|run )|glab ci |statusCheckRollup|check-runs)"
_LOG = r"\.(?:log|out|output)\b"
# These run no tests, and whatever they print is the agent's own text or a file's.
_INERT = (
    "cd ls cat head tail grep rg sed awk find wc echo printf mkdir rm mv cp touch chmod diff sort tee test [ which "
    "git gh git-provenance"
)
_RUNS_HOOKS = {"commit", "push"}
_END = 4000  # characters of an output, where its summary is


def shows_unseen_run(events: Sequence[Event]) -> bool:
    """`events` leave out the commands whose checks were recognised."""
    has_subagents_commands = any(event.subagent and event.kind == "command" for event in events)
    for event in events:
        if event.outcome == "failed":
            continue
        if event.kind == "subagent" and not has_subagents_commands:
            is_sign = bool(re.search(_TESTING, event.output or event.text))
        elif event.kind == "command":
            is_sign = _may_run_tests(event)
        elif event.kind == "tool":
            is_sign = bool(re.search(r"(?i)test|check.?runs|workflow", event.name)) or _shows_results(event.output)
        elif event.kind == "read":
            is_sign = bool(re.search(_LOG, event.path)) and _shows_results(event.output)
        else:  # a person may paste a run of their own
            is_sign = event.kind == "prompt" and bool(re.search(r"\b\d+ pass(?:ed|ing)\b", event.text))
        if is_sign:
            return True
    return False


def runs_a_program(event: Event) -> bool:
    """Whether a command does more than look at files and move them about."""
    return event.kind == "command" and any(map(_is_program, steps(event.text)))


def _may_run_tests(command: Event) -> bool:
    if re.search(_CI, command.text):
        return True
    for step in steps(command.text):
        if _is_program(step) and re.search(_TESTING, " ".join(step.words[:4])[:200]):
            return True
        output = command.output
        if step.program == "git" and _RUNS_HOOKS.intersection(step.words):
            output = re.split(r"(?m)^\[.* [0-9a-f]{7,}\] ", output)[0]  # after the hooks, git repeats the message
        elif not (_is_program(step) or re.search(_LOG, " ".join(step.words))):
            continue
        if _shows_results(output):
            return True
    return False


def _is_program(step: Step) -> bool:
    is_installing = not {"add", "install"}.isdisjoint(step.words[1:4])
    return bool(step.program) and step.program not in _INERT.split() and not is_installing


def _shows_results(output: str) -> bool:
    return bool(re.search(_RESULTS, output[-_END:]))
