"""Which branch is being worked on, and which it was started from."""

from __future__ import annotations

from git_provenance.git import reflog
from git_provenance.git.repository import Repo
from git_provenance.git.runner import decode


def names(repo: Repo) -> set[str]:
    """The local branches, and the remotes' under the names that `git switch` would give them here."""
    local = repo.run("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
    return {*local.split(), *repo.run("for-each-ref", "--format=%(refname:lstrip=3)", "refs/remotes").split()}


def checked_out(repo: Repo) -> str | None:
    """None on a detached HEAD."""
    return _branch_name(repo.ask("symbolic-ref", "--quiet", "HEAD") or "")


def being_worked_on(repo: Repo) -> str | None:
    """The branch that is checked out or being rebased; None on any other detached HEAD."""
    if branch := checked_out(repo):
        return branch
    for folder in ("rebase-merge", "rebase-apply"):
        if (file := repo.git_dir / folder / "head-name").is_file():
            return _branch_name(decode(file.read_bytes()).strip())
    return None


def lineage(repo: Repo, since: float) -> list[str]:
    """The branch being worked on, the one from which HEAD first came to it since then, and so on."""
    came_from = {}
    for move in reflog.moves(repo):  # newest first, so that the oldest move to each branch is what stays
        if move.action == "checkout" and move.time >= int(since):
            source, _, target = move.detail.removeprefix("moving from ").partition(" to ")
            came_from[target] = source
    found, branch = [], being_worked_on(repo)
    while branch:
        found.append(branch)
        branch = came_from.pop(branch, None)
    return found


def _branch_name(ref: str) -> str | None:
    return ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else None
