"""The `git commit` calls in a session."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from git_provenance.core.session import Event, is_inside
from git_provenance.core.shell_lines import steps
from git_provenance.git import commit_args
from git_provenance.matching.workspace import Workspace

_SUMMARY_LINE = r"(?m)^\[[^\]\n]{1,300} ([0-9a-f]{7,64})\] "  # as in "[main 452b221] Subject"
_STATISTICS = r"(?m)^ (?:create|delete) mode \d{6} "


class CommitCall(NamedTuple):
    position: int  # of its event among the session's
    event: Event
    args: commit_args.CommitArgs
    stdin: str

    @property
    def made(self) -> list[str]:
        """The abbreviated ids that git printed."""
        return re.findall(_SUMMARY_LINE, self.event.output)

    @property
    def succeeded(self) -> bool:
        """Whether git itself reported a commit. An exit code may be that of a `tail` or a `git status`."""
        event, last = self.event, steps(self.event.text)[-1]
        ends_line = (call := commit_args.git_call(last.words)) is not None and call.subcommand == "commit"
        return bool(self.made or re.search(_STATISTICS, event.output) or (ends_line and event.exit_code == 0))

    def holds(self, subject: str) -> bool:
        """Whether this is the subject of the message that it gives."""
        lines = (line.strip() for text in (*self.args.messages[:1], self.stdin) for line in text.split("\n"))
        return bool(subject) and subject in lines


def find_commit_calls(events: Sequence[Event], workspace: Workspace) -> Iterator[CommitCall]:
    for index, event in enumerate(events):
        if event.kind != "command" or event.outcome == "failed":
            continue
        if "commit" not in event.text and "amend" not in event.text:
            continue
        for step in steps(event.text):
            call = commit_args.git_call(step.words)
            if call and call.subcommand == "commit":
                args = commit_args.parse(call.args)
                directory = workspace.relative(posixpath.join(step.cwd, call.directory), event.cwd)
                if not args.dry_run and is_inside(directory) and not _is_nested(workspace.root, directory):
                    yield CommitCall(index, event, args, step.stdin or "")


def _is_nested(root: str, directory: str) -> bool:
    """Whether the directory is in a submodule or another repository inside ours."""
    folders = (PurePath(directory), *PurePath(directory).parents)
    return any(folder.name and os.path.exists(PurePath(root, folder, ".git")) for folder in folders)
