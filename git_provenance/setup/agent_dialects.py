"""Each agent's hooks: where they are configured, what its events are called, and how it is answered."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

Moment = Literal["start", "prompt", "shell", "pause"]

MARK = "/provenance/launcher"
# Names the agent and the event, since Copilot's payloads do not. Without it, the protocol is Claude Code's.
VARIABLE = "PROVENANCE_HOOK"


@dataclass(frozen=True)
class Dialect:
    agent: str  # as its reader names it
    program: str
    file: str
    events: dict[str, Moment]
    context_key: str = ""  # where a flat answer holds text for the model; such agents also list their hooks flat
    command_key: str = "command"
    skips_git_hooks: bool = False
    advice: str = ""

    @property
    def is_plugin(self) -> bool:
        return self.file.endswith(".js")

    def answer(self, event: str, context: str) -> dict[str, Any]:
        if self.context_key:
            return {self.context_key: context}
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": context}}


_USUAL: dict[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "Stop": "pause",
    "PreCompact": "pause",
    "SessionEnd": "pause",
}
DIALECTS = {
    "claude-code": Dialect("Claude Code", "claude", ".claude/settings.local.json", _USUAL),
    "codex": Dialect(
        "Codex",
        "codex",
        ".codex/hooks.json",
        _USUAL,
        advice="Codex runs them once you have trusted this project and approved them (/hooks).",
    ),
    "gemini": Dialect(
        "Gemini CLI",
        "gemini",
        ".gemini/settings.json",
        # Not PreCompress, which fires before every request.
        {
            "SessionStart": "start",
            "BeforeAgent": "prompt",
            "AfterTool": "shell",
            "AfterAgent": "pause",
            "SessionEnd": "pause",
        },
        skips_git_hooks=True,
        advice="Gemini CLI runs them in a trusted folder. A commit made in its shell gets a record but no trailers.",
    ),
    "opencode": Dialect("OpenCode", "opencode", ".opencode/plugins/git-provenance.js", _USUAL),
    "copilot": Dialect(
        "Copilot CLI",
        "copilot",
        ".github/hooks/git-provenance.json",
        {"sessionStart": "start", "agentStop": "pause", "preCompact": "pause", "sessionEnd": "pause"},
        context_key="additionalContext",
        command_key="bash",
        advice="Copilot CLI runs them in a trusted folder.",
    ),
    "cursor": Dialect(
        "Cursor",
        "cursor-agent",
        ".cursor/hooks.json",
        {"sessionStart": "start", "stop": "pause", "preCompact": "pause", "sessionEnd": "pause"},
        context_key="additional_context",
        advice="Cursor runs them in a trusted workspace.",
    ),
}


def entry(name: str, event: str) -> dict[str, Any]:
    """Our item in the agent's list of hooks for an event."""
    dialect = DIALECTS[name]
    told = "" if dialect.events is _USUAL else f"{VARIABLE}={name}:{event} "
    # An agent takes exit code 2 as a veto, so this ends in 0 whatever happens. It names no path of this machine.
    script = f'l=$(git rev-parse --git-common-dir 2>/dev/null){MARK}; [ -f "$l" ] && {told}sh "$l" agent; exit 0'
    hook = {"type": "command", dialect.command_key: f"sh -c '{script}'"}
    if dialect.context_key:
        return hook
    return {"matcher": "run_shell_command", "hooks": [hook]} if dialect.events[event] == "shell" else {"hooks": [hook]}
