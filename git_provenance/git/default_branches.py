"""Finds the default branch, here and on each remote. Every commit asks, so it uses the running `git cat-file`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from git_provenance.git.repository import Repo
from git_provenance.git.runner import decode

_USUAL_NAMES = ("main", "master", "trunk", "develop")
_LOCAL = "refs/heads/"


class Tip(NamedTuple):
    name: str  # such as `main` or `origin/main`
    commit: str
    is_local: bool


def default_tips(repo: Repo) -> list[Tip]:
    """The remotes' default branches first. Where no HEAD names one, it is the first of the usual names that exists."""
    keys = (key for key in repo.config if key.startswith("remote.") and key.endswith(".url"))
    remotes = [key.removeprefix("remote.").removesuffix(".url") for key in keys]
    usual = [name for name in dict.fromkeys((repo.config.get("init.defaultbranch"), *_USUAL_NAMES)) if name]
    tips, local_names = [], []
    for remote in sorted(remotes, key=lambda name: name != "origin"):
        prefix = f"refs/remotes/{remote}/"
        if found := _first_branch(repo, prefix, [_target_of_head(repo, prefix), *usual]):
            tips.append(Tip(f"{remote}/{found[0]}", found[1], is_local=False))
            local_names.append(found[0])
    if found := _first_branch(repo, _LOCAL, [*local_names, _branch_of_bare_clone(repo), *usual]):
        tips.append(Tip(*found, is_local=True))
    return tips


def _first_branch(repo: Repo, prefix: str, names: Iterable[str]) -> tuple[str, str] | None:
    for name in filter(None, names):
        if commit := repo.resolve(prefix + name):
            return name, commit
    return None


def _target_of_head(repo: Repo, prefix: str) -> str:
    """The branch that a remote's HEAD names. Git never packs such a ref, so without reftable it is a file."""
    if (repo.common_dir / "reftable").is_dir():
        return (repo.ask("symbolic-ref", "--quiet", f"{prefix}HEAD") or "").removeprefix(prefix)
    return _read_symbolic_ref(repo, f"{prefix}HEAD").removeprefix(prefix)


def _branch_of_bare_clone(repo: Repo) -> str:
    """A bare clone has no remote branches, and its own HEAD names the default one."""
    return _read_symbolic_ref(repo, "HEAD").removeprefix(_LOCAL) if repo.enabled("core.bare") else ""


def _read_symbolic_ref(repo: Repo, name: str) -> str:
    try:
        return decode((repo.common_dir / name).read_bytes()).partition("ref: ")[2].strip()
    except OSError:
        return ""
