"""Claude Code sessions of any length, which really edit a repository.

Per megabyte they hold what the sessions of docs/measurements.md hold on average: 6 prompts, 30 messages, 20 thoughts,
22 commands, 20 files read and 12 edits, of like sizes. Their code and prose come from Python's standard library.
Each megabyte also shows one new token, so that the scrubber has work to do.
"""

import json
import random
import re
import string
import sysconfig
import time
import uuid
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

MB = 1_000_000
_LIBRARY = "argparse ast calendar configparser dataclasses difflib enum inspect mailbox optparse pydoc tarfile typing"
_TASKS = (
    "Add {0} to {1}",
    "Why does {0} fail in {1}? Fix it",
    "Rework {1} so that {0} is cached, without a new package",
)
_REMARKS = (
    "Let me look at how `{0}` is used in `{1}`.",
    "I'll keep `{0}` in memory instead of a table, because `{1}` reads it on every request.",
    "The root cause is that `{0}` is reset before `{1}` reads it.",
    "## Summary\n\n- **{0}** now lives in `{1}`\n- An empty input returns early\n\nAll tests pass.",
)


@cache
def library() -> list[str]:
    """Lines of real code."""
    folder = Path(sysconfig.get_path("stdlib"))
    return [line for name in _LIBRARY.split() for line in (folder / f"{name}.py").read_text().splitlines()]


@cache
def _comments() -> list[str]:
    return [line.strip("# ") for line in library() if re.fullmatch(r" *# [A-Za-z ,.'-]{40,}", line)]


class Work:
    def __init__(self, home: Path, repo: Path, seed: int | str = 0, files: int = 40) -> None:
        self.repo, self._random = repo, random.Random(seed)
        self.id = self._uuid()
        self.path = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(repo)) / f"{self.id}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.env = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": self.id}
        self.files = [f"app/module_{number}.py" for number in range(files)]
        self.size = self._tokens = 0
        self._last = self._call = ""

    def work(self, size: float) -> None:
        """Whole turns, until the transcript has grown by about this many bytes."""
        goal = self.size + size
        while self.size < goal - 70_000:
            self.turn()

    def turn(self) -> None:
        pick = self._random.choice
        name, file = f"{pick(['retry', 'limit', 'parse', 'index'])}_{self._random.randrange(10**6)}", pick(self.files)
        self._entry("user", {"role": "user", "content": f"{pick(_TASKS).format(name, file)}. {self._prose(620)}"})
        for step, remark in enumerate(_REMARKS[:3]):
            self._assistant({"type": "thinking", "thinking": self._prose(640), "signature": self._noise(1200)})
            self._assistant({"type": "text", "text": f"{remark.format(name, file)} {self._prose(150)}"})
            self._read(pick(self.files))
            if step:
                self.edit(file if step == 1 else pick(self.files), f"{name}_{step}")
            self._bash(f"grep -rn {name} app | head -40", self._code(2100))
        self._tool("Grep", {"pattern": name, "path": str(self.repo)}, self._code(1400), {})
        if self.size >= self._tokens * MB:
            self._tokens += 1
            self._bash("gh auth status --show-token", f"Logged in\nToken: gh{'p'}_{self._noise(36)}\n")
        self._bash("pytest -q 2>&1 | tail -20", f"{'.' * 60}\n{self._random.randrange(60, 99)} passed in 1.31s\n")
        self._assistant({"type": "text", "text": f"{_REMARKS[3].format(name, file)}\n\n{self._prose(300)}"})

    def edit(self, name: str, function: str) -> None:
        """Puts a new function at the top of a file."""
        (path := self.repo / name).parent.mkdir(exist_ok=True)
        body = [f"    {function}_{n} = {json.dumps(self._prose(40)[:50])}" for n in range(12)]
        new = "\n".join([f"def {function}():", *body, f"    return {function}_0", "", "", ""])
        if not path.exists():
            path.write_text(new)
            return self._tool("Write", {"file_path": str(path), "content": new}, "File created", {"content": new})
        before = path.read_text()
        old = before.partition("\n")[0]
        path.write_text(new + before)
        hunk = {"lines": [f"+{line}" for line in new.splitlines()] + [f" {old}"]}
        details = {
            "oldString": old,
            "newString": new + old,
            "originalFile": self._code(19_000),
            "structuredPatch": [hunk],
        }
        arguments = {"file_path": str(path), "old_string": old, "new_string": new + old}
        return self._tool("Edit", arguments, f"The file {path} has been updated successfully.", details)

    def begin_commit(self, message: str) -> None:
        """As the transcript stands while git's hooks run."""
        self._use("Bash", {"command": f"git add -A && git commit -m '{message}'"})

    def end_commit(self, printed: str) -> None:
        self._result(printed, {"stdout": printed})
        self._assistant({"type": "text", "text": "Committed."})

    def _read(self, name: str) -> None:
        body = self._code(6300)
        shown = "\n".join(f"{number:>6}→{line}" for number, line in enumerate(body.split("\n"), 1))
        self._tool("Read", {"file_path": str(self.repo / name)}, shown, {"file": {"content": body}})

    def _bash(self, command: str, output: str) -> None:
        self._tool("Bash", {"command": command}, output, {"stdout": output, "stderr": ""})

    def _tool(self, name: str, arguments: dict, output: str, details: dict) -> None:
        self._use(name, arguments)
        self._result(output, details)

    def _use(self, name: str, arguments: dict) -> None:
        self._call = f"toolu_{self._noise(24)}"
        self._assistant({"type": "tool_use", "id": self._call, "name": name, "input": arguments})
        for _ in range(2):
            self._entry("progress", None, data={"type": "hook_progress", "hookName": name, "command": "x" * 120})

    def _result(self, output: str, details: dict) -> None:
        block = {"type": "tool_result", "tool_use_id": self._call, "content": output}
        self._entry("user", {"role": "user", "content": [block]}, toolUseResult=details)

    def _assistant(self, block: dict) -> None:
        usage = {"input_tokens": 3, "cache_read_input_tokens": 60_000, "output_tokens": 200}
        self._entry("assistant", {"id": f"msg_{self._noise(24)}", "model": "bench", "content": [block], "usage": usage})

    def _entry(self, kind: str, message: dict | None, **more: object) -> None:
        parent, self._last = self._last, self._uuid()
        stamp = datetime.fromtimestamp(time.time(), UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        record = {"parentUuid": parent or None, "isSidechain": False, "cwd": str(self.repo), "sessionId": self.id}
        record |= {"version": "2.1.42", "type": kind, "message": message, "uuid": self._last, "timestamp": stamp}
        with self.path.open("ab") as file:
            self.size += file.write(json.dumps(record | more, ensure_ascii=False).encode() + b"\n")

    def _code(self, size: int) -> str:
        return self._some(library(), size, "\n")

    def _prose(self, size: int) -> str:
        return self._some(_comments(), size, " ")

    def _some(self, lines: list[str], size: int, between: str) -> str:
        at, taken = self._random.randrange(len(lines)), []
        while size > 0:
            taken.append(lines[(at + len(taken)) % len(lines)])
            size -= len(taken[-1]) + 1
        return between.join(taken)

    def _noise(self, length: int) -> str:
        return "".join(self._random.choices(string.ascii_letters + string.digits, k=length))

    def _uuid(self) -> str:
        return str(uuid.UUID(int=self._random.getrandbits(128), version=4))
