"""The exact content of the work tree, noted without writing any of it to the repository."""

from __future__ import annotations

from typing import NamedTuple

from git_provenance.git import work_tree
from git_provenance.git.repository import Repo

RAW_DIFF = ("--raw", "-z", "--no-abbrev", "--no-renames")


class Snapshot(NamedTuple):
    base: str
    differences: dict[str, str]
    untracked: list[str]


def take(repo: Repo, base: str | None = None) -> Snapshot:
    """How the work tree differs from `base`, by default the commit that is checked out.

    That includes edits which the index hides, and uncommitted files in submodules. Ignored files are not noted.
    """
    base = (repo.resolve("HEAD") or "") if base is None else base
    with work_tree.scratch_index(repo, work_tree.hidden_files(repo)) as scratch:
        status = work_tree.read_status(scratch)
        paths = (*status.modified, *status.submodules, *status.untracked)
        work_tree.update_index(scratch, ("--add", "--remove", "--replace", "--info-only"), paths)
        differences = parse_raw_diff(scratch.run("diff-index", "--cached", *RAW_DIFF, base or repo.empty_tree))
    untracked = status.untracked
    for folder in status.submodules:
        if submodule := repo.submodule(folder):
            inner = take(submodule)
            differences |= {f"{folder}/{path}": content for path, content in inner.differences.items()}
            untracked += [f"{folder}/{path}" for path in inner.untracked]
    return Snapshot(base, differences, untracked)


def parse_raw_diff(raw: str) -> dict[str, str]:
    fields = raw.split("\0")
    rows = zip((entry.split(" ") for entry in fields[:-1:2]), fields[1::2], strict=True)
    return {path: f"{row[1]} {row[3]}" for row, path in rows}
