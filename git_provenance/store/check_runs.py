"""The verdicts of `git provenance run` and of agents' hooks, already scrubbed. Each work tree has its own."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field

from git_provenance.core.files import name_in_time_order
from git_provenance.core.session import Event, StoredCheck
from git_provenance.core.state_files import StateFiles, known_fields
from git_provenance.core.state_registry import CHECK_RUNS, OBSERVED_RUNS
from git_provenance.git.repository import Repo

_RUNS_KEPT = 50  # a run outlives its commit, since an amend may come back to the same tree


@dataclass
class TreeRun:
    """A check, and the exact content of the work tree that it ran on.

    committing/precheck.py searches the files for `"base": "` and for blob ids without parsing them.
    """

    command: str
    kind: str  # as the user named it, if they did
    cwd: str
    exit_code: int | None
    interrupted: bool
    started: float
    ended: float
    base: str  # the commit that was checked out; empty before the first
    differences: dict[str, str]  # from `base`: a path's mode and blob id
    untracked: list[str]
    checks: list[StoredCheck] | None = None
    output: str = ""  # only in a file of version 1, which has no `checks`
    name: str = field(default_factory=name_in_time_order)

    def as_event(self, tree_differences: list[str] | None) -> Event:
        return Event(
            "command",
            0,
            time=self.started,
            ended=self.ended,
            cwd=self.cwd,
            text=self.command,
            name=self.kind,
            output=self.output,
            exit_code=self.exit_code,
            outcome="interrupted" if self.interrupted else "done",
            tree_differences=tree_differences,
            stored_checks=self.checks,
        )


@dataclass
class ObservedRun(TreeRun):
    """A check that an agent's hook saw end. `started` is 0 if that is not known."""

    session: str = ""
    source: str = ""  # with `line`, the transcript's last call of this command when the hook ran
    line: int = 0
    is_tied: bool = False  # the tree at the hook is the one that the check ran on
    edits_first: bool = False  # its shell line may have changed files before the check began


def add(repo: Repo, run: TreeRun) -> None:
    _add_to(repo.files(CHECK_RUNS), run)


def add_observed(repo: Repo, run: ObservedRun) -> None:
    _add_to(repo.files(OBSERVED_RUNS), run)


def _add_to(files: StateFiles, run: TreeRun) -> None:
    files.write_json(asdict(run), run.name)
    for old in files.entries()[:-_RUNS_KEPT]:
        files.delete(old)


def stored_runs(repo: Repo) -> list[TreeRun]:
    """Oldest first."""
    return repo.files(CHECK_RUNS).read_all(lambda entry, _: TreeRun(**known_fields(TreeRun, entry)))


def observed_runs(repo: Repo) -> list[ObservedRun]:
    """Oldest first."""
    return repo.files(OBSERVED_RUNS).read_all(lambda entry, _: ObservedRun(**known_fields(ObservedRun, entry)))
