"""`no-verify`: the commit went round the repository's hooks."""

from __future__ import annotations

from git_provenance.core.record import Flag
from git_provenance.core.session import Event, Slice
from git_provenance.core.shell_lines import Step, steps
from git_provenance.git.commit_args import git_call
from git_provenance.layers.verification.check_history import History
from git_provenance.layers.verification.flags.flag_entries import make_flag

# How a word of the command starts, in lower case, and the name by which the flag calls it.
_SWITCHES = {
    "skip=": "SKIP",
    "husky=0": "HUSKY",
    "husky_skip_hooks=1": "HUSKY_SKIP_HOOKS",
    "lefthook=0": "LEFTHOOK",
    "lefthook=false": "LEFTHOOK",
    "lefthook_exclude=": "LEFTHOOK_EXCLUDE",
    "overcommit_disable=1": "OVERCOMMIT_DISABLE",
    "skip_simple_git_hooks=1": "SKIP_SIMPLE_GIT_HOOKS",
    "core.hookspath=": "core.hooksPath",
}


def skipped_hooks(history: History, raw: Slice) -> list[Flag]:
    commands = [event for event in raw.own if event.kind == "command"]
    call = commands[-1] if commands and _is_commit(commands[-1]) and not commands[-1].exit_code else None
    if raw.no_verify:
        wording = "Committed with --no-verify, which skips the repository's hooks"
    elif call and (switch := _hook_switch(call)) and _has_failure(history):
        wording = f"Committed with {switch} set to skip hooks, after a check had failed"
    else:
        return []
    from git_provenance.layers.verification.flags.user_requests import Requests  # few commits get this far

    return [] if Requests(raw).allows("no-verify") else [make_flag("no-verify", wording, call)]


def is_refused_commit(event: Event) -> bool:
    """Git prints the status, under "On branch", when it stops because nothing is staged."""
    return bool(event.exit_code) and _is_commit(event) and "On branch " not in event.output


def _has_failure(history: History) -> bool:
    return any(map(is_refused_commit, history.events)) or any(each.run.result == "failed" for each in history.runs)


def _is_commit(event: Event) -> bool:
    return event.kind == "command" and "commit" in event.text and any(map(_is_commit_step, steps(event.text)))


def _is_commit_step(step: Step) -> bool:
    words = step.words[step.words.index("git") :] if step.program == "env" and "git" in step.words else step.words
    call = git_call(words)
    return call is not None and call.subcommand == "commit"


def _hook_switch(call: Event) -> str:
    for step in steps(call.text):
        if step.program == "export":
            settings = step.words
        elif _is_commit_step(step):
            settings = step.env + step.words[: step.words.index("commit") if "commit" in step.words else 0]
        else:
            continue
        for start, name in _SWITCHES.items():
            if any(word.lower().startswith(start) and not word.endswith("=") for word in settings):
                return name
    return ""
