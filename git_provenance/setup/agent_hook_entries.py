"""The entries in an agent's settings that start our launcher."""

from __future__ import annotations

from typing import Any

from git_provenance.agents.hook_dialect import USUAL_EVENTS, HookDialect

MARK = "/provenance/launcher"  # every entry of ours contains this
# Names the dialect and the event, since not every agent's payload does. Without it, the dialect is the usual one.
EVENT_VARIABLE = "PROVENANCE_HOOK"


def hook_entry(dialect: HookDialect, event: str) -> dict[str, Any]:
    """Our item in the agent's list of hooks for an event."""
    assignment = "" if dialect.events is USUAL_EVENTS else f"{EVENT_VARIABLE}={dialect.name}:{event} "
    # An agent takes exit code 2 as a veto, so the script exits 0 whatever happens. It names no path of this machine.
    script = f'l=$(git rev-parse --git-common-dir 2>/dev/null){MARK}; [ -f "$l" ] && {assignment}sh "$l" agent; exit 0'
    hook = {"type": "command", dialect.command_key: f"sh -c '{script}'"}
    if dialect.is_flat:
        return hook
    return {"hooks": [hook]}
