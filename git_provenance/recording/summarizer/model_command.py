"""Runs the command in `provenance.summarizer`: a request goes in, and text comes out."""

from __future__ import annotations

import os
import re
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from git_provenance import agents
from git_provenance.core.errors import ProvenanceError, UsageError
from git_provenance.core.text import decode_file
from git_provenance.git.repository import Repo
from git_provenance.recording.summarizer.presets import PRESETS, WITH_TOOLS, Preset

_LONGEST_ANSWER = 1_000_000  # bytes
_CHOOSE = (
    "Choose a model with `git config --global provenance.summarizer NAME`, "
    f"where NAME is {', '.join(PRESETS)}, or a command that reads a prompt on standard input."
)
_NOT_FOUND = 127  # the shell's status


class ModelCommand(NamedTuple):
    label: str  # for messages and the log. A user's own command may have a key in its arguments
    preset: Preset
    instructions: str
    timeout: float
    temp_root: str

    @classmethod
    def configured(cls, repo: Repo, hint: str = "") -> ModelCommand:
        """From git config only: a committed file must never choose a program to run."""
        config = repo.config
        if not (name := config.get("provenance.summarizer", "").strip()):
            raise UsageError(f"no model command is set. {_CHOOSE}")
        if name in WITH_TOOLS:
            raise UsageError(
                f"{name} cannot be the summarizer: it has no way to switch all its tools off, "
                f"and words in a transcript could make its model use them. {_CHOOSE}"
            )
        file, timeout = config.get("provenance.summaryinstructions"), config.get("provenance.summarytimeout", "120")
        if not re.fullmatch(r"\d{1,5}(\.\d+)?", timeout):
            raise UsageError(f"provenance.summaryTimeout takes a number of seconds, not {timeout!r}.")
        try:
            instructions = decode_file((repo.top / os.path.expanduser(file)).read_bytes()) if file else ""
        except OSError as error:
            raise UsageError(f"cannot read provenance.summaryInstructions, {file}: {error.strerror}.") from None
        label = name if name in PRESETS else "the command in provenance.summarizer"
        return cls(label, preset_for(name), f"{instructions}\n{hint}", float(timeout), _temp_root(repo))

    def ask(self, request: str) -> str:
        # A folder of its own, so that it picks up no instructions from the project and is not taken for its author.
        with tempfile.TemporaryDirectory(
            prefix="git-provenance-", dir=self.temp_root, ignore_cleanup_errors=True
        ) as name:
            folder = Path(name)
            for path, text in self.preset.files.items():
                (folder / path).parent.mkdir(exist_ok=True)
                (folder / path).write_text(text)
            status, answer = self._run(request, folder)
        if status == _NOT_FOUND:
            raise ProvenanceError(f"{self.label} was not found; is it installed, and on the PATH?")
        if status:
            raise ProvenanceError(f"the summarizer exited with {status}; try provenance.summarizer by hand.")
        return answer[-_LONGEST_ANSWER:].decode(errors="replace")

    def _run(self, request: str, folder: Path) -> tuple[int, bytes]:
        """What it prints on standard error is not kept, since that may repeat the request or show a key."""
        with subprocess.Popen(
            self.preset.command,
            shell=True,
            cwd=folder,
            env=_environment(folder),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            process_group=0,
        ) as model:
            try:
                answer, _ = model.communicate(request.encode(), self.timeout)
            except subprocess.TimeoutExpired:
                raise ProvenanceError(
                    f"the summarizer took more than {self.timeout:g} s (provenance.summaryTimeout)."
                ) from None
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(model.pid, signal.SIGKILL)
        return model.returncode, answer


def preset_for(name: str) -> Preset:
    """`name` is the value of provenance.summarizer."""
    return PRESETS.get(name) or Preset(name, "whoever that command sends it to")


def _temp_root(repo: Repo) -> str:
    """Outside the repository, where the agent's record of its run would pass for a session."""
    root = Path(tempfile.gettempdir()).resolve()
    return "/tmp" if any(map(root.is_relative_to, repo.worktrees)) else str(root)


def _environment(folder: Path) -> dict[str, str]:
    """PROVENANCE=0 switches our hooks off, should the program run those of the user's settings."""
    withheld = {*agents.session_variables(), "CLAUDECODE"}  # Claude Code refuses to start inside itself
    env = {name: value for name, value in os.environ.items() if name not in withheld and not name.startswith("GIT_")}
    return env | {"PWD": str(folder), "PROVENANCE": "0"}
