"""Which commits are under review, and the policy that they are held to."""

from __future__ import annotations

from dataclasses import dataclass

from git_provenance.core.errors import ProvenanceError, UsageError
from git_provenance.core.settings import Settings, SettingsError
from git_provenance.git.default_branches import default_tips
from git_provenance.git.repository import Commit, Repo
from git_provenance.git.settings_file import load_committed_settings


@dataclass
class CommitRange:
    name: str
    base: str | None  # None for a whole history
    head: str
    commits: list[Commit]  # oldest first


def parse_range(repo: Repo, typed: str | None) -> CommitRange:
    """`BASE..HEAD`, or one revision, which stands for what it adds to the default branch."""
    typed = (typed or "HEAD").replace("...", "..")  # a forge's three dots list the same commits as git's two
    if ".." in typed:
        base, _, head = typed.partition("..")
        return range_between(repo, base or "HEAD", head or "HEAD")
    if typed.endswith("^!"):
        commit = repo.commit(typed[:-2])
        return range_between(repo, f"{typed[:-2]}^" if commit.parents else None, typed[:-2])
    return range_between(repo, _default_branch(repo, typed), typed)


def range_between(repo: Repo, base: str | None, head: str) -> CommitRange:
    name = f"{base}..{head}" if base else head
    start, end = base and repo.commit(base).id, repo.commit(head).id
    commits = repo.log("--topo-order", "--reverse", end, *([f"^{start}"] if start else []))
    edge = repo.shallow_edge()
    if any(commit.id in edge and "\nparent " in _raw_header(repo, commit) for commit in commits):
        raise UsageError(f"this clone is too shallow to hold all of {name}. Run `git fetch --unshallow` first.")
    return CommitRange(name, start, end, commits)


def read_policy(repo: Repo, span: CommitRange) -> Settings:
    """The settings at the base, so that a branch cannot loosen the rules that it is judged by."""
    base = span.base or span.head
    try:
        return load_committed_settings(repo, base)
    except SettingsError as error:
        raise ProvenanceError(f"the policy comes from {base[:7]}, the base of {span.name}. There, {error}") from None


def _raw_header(repo: Repo, commit: Commit) -> str:
    return repo.run("cat-file", "commit", commit.id).partition("\n\n")[0]


def _default_branch(repo: Repo, head: str) -> str | None:
    """The first default branch, a remote's before ours, that is not `head` itself."""
    own = repo.ask("rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", head)
    for tip in default_tips(repo):
        if own != f"refs/{'heads' if tip.is_local else 'remotes'}/{tip.name}":
            return tip.name
    return None
