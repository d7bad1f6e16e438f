"""Which results of `git provenance run` bear on a change."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable

from git_provenance.git.changes import Change
from git_provenance.git.repository import Repo
from git_provenance.git.runner import GitError
from git_provenance.git.snapshot import RAW_DIFF, parse_raw_diff, take
from git_provenance.store.check_runs import TreeRun


def runs_for(repo: Repo, change: Change, runs: Iterable[TreeRun]) -> list[tuple[TreeRun, list[str]]]:
    """The runs that bear on a change, each with the files in which its tree differed from the change's."""
    parent = change.parents[0] if change.parents else ""
    trees: dict[str, dict[str, str] | None] = {}
    relevant = []
    for run in runs:
        if run.base not in trees:
            trees[run.base] = _differences_from(repo, change, run.base)
        committed = trees[run.base]
        if committed is None:
            continue
        differing = _files_that_differ(run, committed)
        # Any other run on the parent's clean tree, or on another commit, is about other work.
        on_parent = run.base in (parent, change.amends or parent)
        before_commit = not change.commit or run.started <= change.time + 1
        if not differing or (on_parent and before_commit and run.differences.keys() & change.files.keys()):
            relevant.append((run, differing))
    return relevant


def _files_that_differ(run: TreeRun, committed: dict[str, str]) -> list[str]:
    # A stray file is no part of the code, unless it is of a kind that the commit changes.
    kinds = {posixpath.splitext(path)[1] for path in committed}
    stray = {path for path in run.untracked if path not in committed and posixpath.splitext(path)[1] not in kinds}
    paths = (run.differences.keys() | committed.keys()) - stray
    return sorted(path for path in paths if run.differences.get(path) != committed.get(path))


def _differences_from(repo: Repo, change: Change, base: str) -> dict[str, str] | None:
    try:
        if change.tree:
            return parse_raw_diff(repo.run("diff-tree", "-r", *RAW_DIFF, base or repo.empty_tree, change.tree))
        if change.patch:
            return parse_raw_diff(repo.run("diff-index", "--cached", *RAW_DIFF, base or repo.empty_tree))
        return take(repo, base).differences
    except GitError:  # `base` was rewritten and has been pruned
        return None
