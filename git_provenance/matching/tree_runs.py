"""Which results of `git provenance run` bear on a change."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from git_provenance.git.changes import Change
from git_provenance.git.repository import Repo
from git_provenance.git.runner import GitError
from git_provenance.git.snapshot import RAW_DIFF, parse_raw_diff, take
from git_provenance.matching.timeline import Timeline
from git_provenance.store.check_runs import TreeRun


def runs_for(
    repo: Repo, change: Change, runs: Iterable[TreeRun], timelines: Sequence[Timeline] = ()
) -> list[tuple[TreeRun, list[str]]]:
    """The runs that bear on a change, each with the files in which the code that it saw differed from the change's."""
    parent = change.parents[0] if change.parents else ""
    trees: dict[str, dict[str, str] | None] = {}
    relevant, comparison = [], None
    for run in runs:
        if run.base not in trees:
            trees[run.base] = _differences_from(repo, change, run.base)
        committed = trees[run.base]
        if committed is None:
            continue
        differing = {path for path, _ in run.differences.items() ^ committed.items()}
        # Any other run on the parent's clean tree, or on another commit, is about other work.
        on_parent = run.base in (parent, change.amends or parent)
        before_commit = not change.commit or run.started <= change.time + 1
        is_on_this_work = on_parent and before_commit and run.differences.keys() & change.files.keys()
        if is_on_this_work or differing <= set(run.untracked) - committed.keys():
            from git_provenance.matching.tree_comparison import TreeComparison  # on demand: most commits have no run

            comparison = comparison or TreeComparison(repo, change, timelines)
            code = comparison.code_that_differs(run, committed, differing)
            if is_on_this_work or not code:
                relevant.append((run, code))
    return relevant


def _differences_from(repo: Repo, change: Change, base: str) -> dict[str, str] | None:
    try:
        if change.tree:
            return parse_raw_diff(repo.run("diff-tree", "-r", *RAW_DIFF, base or repo.empty_tree, change.tree))
        if change.patch:
            return parse_raw_diff(repo.run("diff-index", "--cached", *RAW_DIFF, base or repo.empty_tree))
        return take(repo, base).differences
    except GitError:  # `base` was rewritten and has been pruned
        return None
