"""The model commands that `provenance.summarizer` knows by name. None offers the model a tool or an MCP server."""

from __future__ import annotations

import shlex

PRESETS = {
    "claude": "claude -p --tools '' --strict-mcp-config --disable-slash-commands --no-session-persistence "
    + shlex.quote('--settings={"disableAllHooks": true}'),
    "llm": "llm --no-log --no-stream",
}
