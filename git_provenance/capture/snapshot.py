"""The exact content of the work tree, noted without writing any of it to the repository."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from git_provenance.capture.change import Change
from git_provenance.git import GitError, Repo, encode
from git_provenance.store.declared import TreeRun

_RAW = ("--raw", "-z", "--no-abbrev", "--no-renames")


class Snapshot(NamedTuple):
    base: str
    differences: dict[str, str]
    untracked: list[str]


def take(repo: Repo, base: str | None = None) -> Snapshot:
    """How the work tree differs from `base`, by default the commit that is checked out."""
    import shutil
    import tempfile

    base = (repo.resolve("HEAD") or "") if base is None else base
    untracked = [
        p for p in repo.run("ls-files", "-z", "--others", "--exclude-standard").split("\0") if p[-1:] not in "/"
    ]
    modified = repo.run("diff-files", "-z", "--name-only").split("\0")
    with tempfile.TemporaryDirectory(prefix="git-provenance-") as folder:
        index = repo.top / (repo.env.get("GIT_INDEX_FILE") or repo.git_dir / "index")
        if index.exists():
            shutil.copy2(index, Path(folder, "index"))
        scratch = replace(repo, env={**repo.env, "GIT_INDEX_FILE": str(Path(folder, "index"))})
        paths = encode("".join(f"{path}\0" for path in dict.fromkeys((*modified, *untracked)) if path))
        update = ("update-index", "--add", "--remove", "--replace", "--info-only", "-z", "--stdin")
        scratch.run("-c", f"core.hooksPath={folder}", "-c", "core.splitIndex=false", *update, stdin=paths)
        differences = _entries(scratch.run("diff-index", "--cached", *_RAW, base or repo.empty_tree))
    return Snapshot(base, differences, untracked)


def runs_for(repo: Repo, change: Change, runs: Iterable[TreeRun]) -> list[tuple[TreeRun, list[str]]]:
    """The runs that bear on a change, each with the files in which its tree differed from the change's."""
    parent = change.parents[0] if change.parents else ""
    trees: dict[str, dict[str, str] | None] = {}
    found = []
    for run in runs:
        if run.base not in trees:
            trees[run.base] = _against(repo, change, run.base)
        if (committed := trees[run.base]) is None:
            continue
        differing = _differing(run, committed)
        # Any other run on the parent's clean tree, or on another commit, is about other work.
        during = run.base in (parent, change.amends or parent) and (not change.commit or run.started <= change.time + 1)
        if not differing or (during and run.differences.keys() & change.files.keys()):
            found.append((run, differing))
    return found


def _differing(run: TreeRun, committed: dict[str, str]) -> list[str]:
    # A stray file is no part of the code, unless it is of a kind that the commit changes.
    kinds = {posixpath.splitext(path)[1] for path in committed}
    stray = {path for path in run.untracked if path not in committed and posixpath.splitext(path)[1] not in kinds}
    paths = (run.differences.keys() | committed.keys()) - stray
    return sorted(path for path in paths if run.differences.get(path) != committed.get(path))


def _against(repo: Repo, change: Change, base: str) -> dict[str, str] | None:
    try:
        if change.tree:
            return _entries(repo.run("diff-tree", "-r", *_RAW, base or repo.empty_tree, change.tree))
        if change.patch:
            return _entries(repo.run("diff-index", "--cached", *_RAW, base or repo.empty_tree))
        return take(repo, base).differences
    except GitError:  # `base` was rewritten and has been pruned
        return None


def _entries(raw: str) -> dict[str, str]:
    fields = raw.split("\0")
    rows = zip((entry.split(" ") for entry in fields[:-1:2]), fields[1::2], strict=True)
    return {path: f"{row[1]} {row[3]}" for row, path in rows}
