"""How an agent's hooks are configured, called and answered. The defaults are Claude Code's, which others copy."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from git_provenance.core.session import Event

# When a hook runs: a session starts, the user prompts, a shell command has run, or a turn or a context ends.
Moment = Literal["start", "prompt", "shell", "pause"]

USUAL_EVENTS: Mapping[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "Stop": "pause",
    "PreCompact": "pause",
    "SessionEnd": "pause",
}


class ShellCall(NamedTuple):
    """A shell command that has ended, as a hook is told of it."""

    command: Event
    milliseconds: float | None  # how long it ran


class HookDialect(NamedTuple):
    name: str = ""  # as in `init --agent NAME`
    program: str = ""  # the command that starts the agent
    file: str = ""  # its settings for a project, from the top of the work tree
    events: Mapping[str, Moment] = USUAL_EVENTS
    advice: str = ""  # what the user must still do or know after `init`
    skips_git_hooks: bool = False  # git runs no hooks for a commit made in its shell

    # Its settings:
    plugin: Path | None = None  # a script that is copied to `file`, for an agent that has no lists of hooks
    allows_comments: bool = False  # otherwise it runs no hooks from a file that has any
    command_key: str = "command"
    shell_events: tuple[str, ...] = ()  # beside `events`: those for the moment "shell", which have a filter
    shell_tool: str = ""  # the tool that their hooks are limited to

    # What it sends to a hook, where the keys are not the usual ones, and what it takes back:
    session_key: str = ""
    transcript_key: str = ""
    subagent_key: str = ""  # present if the event is a subagent's
    context_key: str = ""  # where a flat answer holds text for the model
    read_shell_call: Callable[[dict[str, Any]], ShellCall | None] = lambda _: None  # None unless it ran and is over

    @property
    def moments(self) -> dict[str, Moment]:
        """Every event that we have a hook for."""
        return {**self.events, **dict.fromkeys(self.shell_events, "shell")}

    @property
    def is_flat(self) -> bool:
        """An agent that takes a flat answer also lists its hooks without groups, in a file with a version."""
        return bool(self.context_key)

    def answer(self, event: str, context: str) -> dict[str, Any]:
        """What a hook prints to give the model this text."""
        if self.is_flat:
            return {self.context_key: context}
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": context}}
