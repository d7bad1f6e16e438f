"""Runs the command in `provenance.summarizer`: a request goes in, and text comes out."""

from __future__ import annotations

import os
import re
import signal
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from git_provenance import agents
from git_provenance.core.errors import ProvenanceError, UsageError
from git_provenance.core.text import decode_file
from git_provenance.git.repository import Repo
from git_provenance.recording.summarizer.presets import PRESETS

_LONGEST_ANSWER = 1_000_000  # bytes


@dataclass
class ModelCommand:
    label: str  # for messages. A user's own command may have a key in its arguments
    command: str
    instructions: str
    timeout: float

    @classmethod
    def configured(cls, repo: Repo, hint: str = "") -> ModelCommand:
        """From git config only: a committed file must never choose a program to run."""
        config = repo.config
        if not (command := config.get("provenance.summarizer")):
            raise UsageError(
                "no model command is set. Choose one with `git config --global provenance.summarizer NAME`, "
                f"where NAME is {', '.join(PRESETS)}, or a command that reads a prompt on standard input."
            )
        file, timeout = config.get("provenance.summaryinstructions"), config.get("provenance.summarytimeout", "120")
        if not re.fullmatch(r"\d{1,5}(\.\d+)?", timeout):
            raise UsageError(f"provenance.summaryTimeout takes a number of seconds, not {timeout!r}.")
        instructions = decode_file((repo.top / os.path.expanduser(file)).read_bytes()) if file else ""
        label = command if command in PRESETS else "the command in provenance.summarizer"
        return cls(label, PRESETS.get(command, command), f"{instructions}\n{hint}", float(timeout))

    def ask(self, request: str) -> str:
        # An empty directory, so that it picks up no instructions from the project and is not taken for its author.
        withheld = {*agents.session_variables(), "CLAUDECODE"}  # Claude Code refuses to start inside itself
        env = {
            name: value for name, value in os.environ.items() if name not in withheld and not name.startswith("GIT_")
        }
        with tempfile.TemporaryDirectory(prefix="git-provenance-") as folder:
            pipe, null = subprocess.PIPE, subprocess.DEVNULL
            model = subprocess.Popen(
                self.command,
                shell=True,
                cwd=Path(folder),
                env=env,
                stdin=pipe,
                stdout=pipe,
                stderr=null,
                process_group=0,
            )
            try:
                answer, _ = model.communicate(request.encode(), self.timeout)
            except subprocess.TimeoutExpired:
                raise ProvenanceError(
                    f"the summarizer took more than {self.timeout:g} s (provenance.summaryTimeout)."
                ) from None
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(model.pid, signal.SIGKILL)
                model.wait()
        if model.returncode:
            raise ProvenanceError(f"the summarizer exited with {model.returncode}; try provenance.summarizer by hand.")
        return answer[-_LONGEST_ANSWER:].decode(errors="replace")
