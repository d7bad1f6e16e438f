"""A writer for every transcript format, and a run that has not ended in each one that can show it."""

import json

from agents.writers import Aider, Copilot, Cursor, Gemini, OpenCode, VSCode, new_id
from harness import Claude, Codex, Transcript

from git_provenance.agents import (
    aider,
    claude_code,
    codex,
    copilot,
    cursor,
    gemini,
    markdown_chat,
    neutral,
    opencode,
    vscode,
)


class Neutral(Transcript):
    def __init__(self, shop):
        super().__init__(shop, shop.path / "neutral.jsonl", new_id(), None, 0)
        self.append({"provenance_transcript": 1, "id": self.id, "cwd": self.cwd})

    def prompt(self, text):
        self.append({"type": "prompt", "text": text})

    def say(self, text):
        self.append({"type": "message", "text": text})

    def write(self, name, text):
        self.append({"type": "edit", "path": name, "content": text})

    def bash(self, command, output="", code=0):
        self.append({"type": "command", "text": command, "output": output, "exit_code": code})


class Chat(Transcript):
    def __init__(self, shop):
        super().__init__(shop, shop.path / "chat.md", None, None, 0)

    def prompt(self, text, speaker="User"):
        with self.path.open("a") as file:
            file.write(f"## {speaker}\n\n{text}\n\n")

    def say(self, text):
        self.prompt(text, "Assistant")

    def write(self, name, text):
        """A chat has only words."""

    def bash(self, command, output="", code=0):
        """A chat has only words."""


READERS = {
    Claude: claude_code,
    Codex: codex,
    Gemini: gemini,
    OpenCode: opencode,
    Copilot: copilot,
    VSCode: vscode,
    Cursor: cursor,
    Aider: aider,
    Neutral: neutral,
    Chat: markdown_chat,
}
MARKDOWN = (Aider, Chat)
WITHOUT_RESULTS = (Cursor, *MARKDOWN)


def leave_running(writer, command, output):
    """It has printed `output` so far."""
    match writer:
        case Claude():
            writer.tool("Bash", {"command": command}, details={"backgroundTaskId": "b1"})
            writer.tool("TaskOutput", {"task_id": "b1"}, f"<status>running</status>\n<output>{output}</output>")
        case Codex():
            writer.response("function_call", name="exec_command", call_id="c1", arguments=json.dumps({"cmd": command}))
            report = f"Process running with session ID 7\nOutput:\n{output}"
            writer.response("function_call_output", call_id="c1", output=report)
        case Gemini():
            writer.tool("run_shell_command", {"command": command, "is_background": True}, output)
        case OpenCode():
            writer.tool("bash", {"command": command}, output, status="running")
        case Copilot():
            writer.tool("bash", {"command": command}, f"{output}<command with shellId: 7 is still running>")
        case VSCode():
            writer.show_terminal(command)
            writer.tool("run_in_terminal", {"command": command, "isBackground": True}, output)
        case Neutral():
            writer.append({"type": "command", "text": command, "output": output, "outcome": "pending"})
        case _:
            writer.bash(command)
