"""Finished records that wait for their commit to exist. They are on disk so that they outlive a crash."""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from git_provenance.core.captured import Captured
from git_provenance.core.files import json_files, write_whole
from git_provenance.core.record import Record
from git_provenance.git.repository import Commit, Repo


@dataclass
class Draft:
    tree: str
    parents: list[str]
    worktree: str
    captured: list[Captured] = field(default_factory=list)
    comment: str = ""  # see Message
    edited: bool = False  # an editor opens
    keeps_message: bool = False
    unknown: list[str] = field(default_factory=list)  # ids in the message whose records are not here
    amends: str = ""
    head: str | None = None  # what is checked out, which a merge need not keep as a parent
    decisions: list[str] = field(default_factory=list)  # files to remove once the commit exists
    description: list[str] = field(default_factory=list)  # from --describe
    template: str | None = None  # the words of the template that the editor opened with
    made: float = field(default_factory=time.time)
    name: str = field(default_factory=lambda: f"{os.urandom(8).hex()}.json")

    @property
    def records(self) -> list[Record]:
        return [each.record for each in self.captured]

    def fits(self, commit: Commit) -> bool:
        return (commit.tree, list(commit.parents)) == (self.tree, self.parents)

    def save(self, repo: Repo) -> None:
        saved = vars(self) | {"captured": [each.as_json() for each in self.captured]}
        write_whole(_folder(repo) / self.name, json.dumps(saved).encode())  # git does not sync the commit either

    def is_saved(self, repo: Repo) -> bool:
        return os.path.exists(_folder(repo) / self.name)

    def discard(self, repo: Repo) -> None:
        if self.is_saved(repo):
            (_folder(repo) / self.name).unlink(missing_ok=True)


def waiting(repo: Repo) -> list[Draft]:
    """Newest first."""
    found = []
    for path in json_files(_folder(repo)):
        try:
            saved = json.loads(path.read_bytes())
            found.append(Draft(**saved | {"captured": [*map(Captured.from_json, saved["captured"])]}))
        except ValueError:  # cut short by a power failure. Left there, it would slow every commit's hooks
            with suppress(OSError):
                path.unlink()
        except (OSError, TypeError, KeyError):
            continue
    return sorted(found, key=lambda draft: -draft.made)


def any_waiting(repo: Repo) -> bool:
    return bool(json_files(_folder(repo)))


def _folder(repo: Repo) -> Path:
    return repo.state / "drafts"
