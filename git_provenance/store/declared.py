"""What `decide` and `run` have put aside for the next commit, already scrubbed. One set per work tree."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TypeVar

from git_provenance.core.files import json_files, write_whole
from git_provenance.core.record import Reason
from git_provenance.core.session import Event
from git_provenance.git.repository import Repo

_RUNS_KEPT = 50


def _new_name() -> str:
    return f"{time.time_ns():020}-{os.getpid()}.json"


@dataclass
class Decision:
    text: str
    rejected: list[str]
    answers: list[str]  # questions of the gate
    by: str  # agent or user
    session: str  # the id of the session that declared it, if that is known
    supersedes: list[str] = field(default_factory=list)  # the texts of earlier reasons
    name: str = field(default_factory=_new_name)

    def reasons(self) -> list[Reason]:
        kind = {"edge-cases": "edge-case", "problem": "root-cause"}.get(next(iter(self.answers), ""), "decision")
        first: Reason = {"kind": kind, "text": self.text, "by": self.by, "how": "declared"}
        return [
            first | {"answers": self.answers, "supersedes": self.supersedes},
            *(first | {"kind": "rejected", "text": text, "instead": self.text} for text in self.rejected),
        ]


@dataclass
class TreeRun:
    """A check, and the exact content of the work tree that it ran on."""

    command: str
    kind: str  # as the user named it, if they did
    cwd: str
    output: str
    exit_code: int
    interrupted: bool
    started: float
    ended: float
    base: str  # the commit that was checked out; empty before the first
    differences: dict[str, str]  # from `base`: a path's mode and blob id
    untracked: list[str]
    name: str = field(default_factory=_new_name)

    def as_event(self, differing: list[str]) -> Event:
        event = Event("command", 0, time=self.started, cwd=self.cwd, text=self.command, name=self.kind)
        event.outcome = "interrupted" if self.interrupted else "done"
        return event.but(output=self.output, exit_code=self.exit_code, ended=self.ended, differing=differing)


_Item = TypeVar("_Item", Decision, TreeRun)


def add(repo: Repo, item: Decision | TreeRun) -> None:
    folder = _folder(repo, type(item))
    write_whole(folder / item.name, json.dumps(asdict(item)).encode(), durable=True)
    if isinstance(item, TreeRun):  # a run outlives its commit, since an amend may come back to the same tree
        for old in json_files(folder)[:-_RUNS_KEPT]:
            old.unlink(missing_ok=True)


def listed(repo: Repo, kind: type[_Item]) -> list[_Item]:
    """Oldest first."""
    items = []
    for path in json_files(_folder(repo, kind)):
        try:
            items.append(kind(**json.loads(path.read_bytes())))
        except (FileNotFoundError, ValueError, TypeError):
            continue
    return items


def decision_files(repo: Repo, decisions: Iterable[Decision]) -> list[str]:
    return [str(_folder(repo, Decision) / decision.name) for decision in decisions]


def _folder(repo: Repo, kind: type) -> Path:
    return repo.git_dir / "provenance" / ("decisions" if kind is Decision else "runs")
