"""`git provenance run`: judges a finished command on its raw output, and stores the scrubbed verdict."""

from __future__ import annotations

import os
import shlex
from collections.abc import Sequence

from git_provenance.core import clock
from git_provenance.core.session import Event
from git_provenance.core.settings import Settings
from git_provenance.git import changes
from git_provenance.git.repository import Commit, Repo
from git_provenance.git.snapshot import Snapshot
from git_provenance.layers.verification.checks.check_run import CheckRun
from git_provenance.layers.verification.stored_checks import judge_tree_run, store_check
from git_provenance.matching import tree_runs
from git_provenance.matching.session_secrets import scrubber_for_typed_text
from git_provenance.recording.output_capture import Finished
from git_provenance.scrub.session_scrubber import SessionScrubber
from git_provenance.store import check_runs
from git_provenance.store.check_runs import TreeRun


def store_verdict(
    repo: Repo, policy: Settings, command: Sequence[str], kind: str, finished: Finished, seen: Snapshot, started: float
) -> TreeRun | None:
    """`seen` is the work tree as it was at `started`. Nothing is stored for a command that is no check."""
    ended, folder = clock.now(), os.path.relpath(os.getcwd(), repo.top)
    event = Event("command", 0, cwd="" if folder == "." else folder, text=shlex.join(command), name=kind)
    event.output, event.exit_code = finished.output, finished.status
    event.outcome = "interrupted" if finished.interrupted else "done"
    scrubber = scrubber_for_typed_text(repo)
    relative = event.copy_with(text=scrubber.relative_paths(event.text), output=scrubber.relative_paths(event.output))
    checks = judge_tree_run(relative, policy.checks)
    if not checks:
        return None
    if not finished.is_whole:
        checks = [_without_pass(check) for check in checks]
    run = scrubbed_run(event.copy_with(time=started, ended=ended), checks, seen, scrubber)
    check_runs.add(repo, run)
    return run


def scrubbed_run(command: Event, checks: Sequence[CheckRun], seen: Snapshot, scrubber: SessionScrubber) -> TreeRun:
    scrubber.learn(command)
    return TreeRun(
        command=scrubber.text(command.text),
        kind=command.name,
        cwd=scrubber.text(command.cwd),
        exit_code=command.exit_code,
        interrupted=command.outcome == "interrupted",
        started=command.time or 0,
        ended=command.ended or 0,
        base=seen.base,
        differences=seen.differences,
        untracked=seen.untracked,
        checks=[store_check(check, command, scrubber.excerpt) for check in checks],
    )


def runs_on_commit(repo: Repo, commit: Commit, run: TreeRun) -> list[TreeRun]:
    """The stored runs that saw exactly the commit's tree, ending with `run`; none if `run` saw another tree."""
    change = changes.of_commit(repo, commit)

    def exact(runs: Sequence[TreeRun]) -> list[TreeRun]:
        return [each for each, differences in tree_runs.runs_for(repo, change, runs) if not differences]

    if not exact([run]):
        return []
    return [*exact([each for each in check_runs.stored_runs(repo) if each.name != run.name]), run]


def _without_pass(check: CheckRun) -> CheckRun:
    """The part of the output that was dropped may have shown a failure."""
    if check.result != "passed":
        return check
    return check._replace(result="unknown", counts={}, evidence="output too long to read whole")
