"""The git commands that reach a remote."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from git_provenance.core.errors import ProvenanceError
from git_provenance.core.state_registry import ASKED_REMOTES
from git_provenance.core.text import shorten
from git_provenance.git import notes_refs
from git_provenance.git.remotes import Remote, without_credentials
from git_provenance.git.repository import Repo
from git_provenance.git.runner import decode, encode
from git_provenance.store import notes_tree

_REFS = (notes_refs.RECORDS_REF, notes_refs.SLICES_REF)
_ONLY_THAT = ("--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc")


class RemoteError(ProvenanceError):
    def __init__(self, doing: str, stderr: bytes) -> None:
        lines = (line.rstrip() for line in decode(stderr).split("\n") if line.strip() and not line.startswith("hint:"))
        said = shorten(without_credentials("\n  ".join(lines)), 1500)
        super().__init__(f"cannot {doing}; the records are safe here. Git said:\n  {said}")


@dataclass
class RemoteState:
    """A remote at one moment."""

    refs: dict[str, str]
    notes: str | None
    transcripts: str | None


def list_refs(repo: Repo, remote: Remote) -> dict[str, str]:
    done = repo.attempt("ls-remote", "--", remote.address)
    if done.returncode:
        raise RemoteError(f"reach {remote.label}", done.stderr)
    return {ref: name for name, _, ref in (line.partition("\t") for line in decode(done.stdout).split("\n")) if ref}


def fetch(repo: Repo, remote: Remote, *, branches: bool) -> RemoteState:
    """Bring the remote's notes. With `branches`, also the commits of the branches we follow, moving none of them."""
    refs = list_refs(repo, remote)
    here = {name: tip for ref in _REFS for name, tip in notes_tree.tips(repo, ref).items()}
    wanted = [
        f"+{ref}:{remote.fetched(ref)}" for ref in _REFS if refs.get(ref) not in (None, here.get(remote.fetched(ref)))
    ]
    if branches:  # or we could not tell that a branch which has moved on still holds our commit
        followed = repo.run("for-each-ref", "--format=%(refname)", prefix := f"refs/remotes/{remote.key}/").split()
        heads = [head for ref in followed if (head := "refs/heads/" + ref.removeprefix(prefix)) in refs]
        present = existing_commits(repo, (refs[head] for head in heads))
        wanted += [head for head in heads if refs[head] not in present]
    if wanted:
        _download(repo, remote, wanted)
    for ref in _REFS:
        if ref not in refs and remote.fetched(ref) in here:
            repo.run("update-ref", "-d", remote.fetched(ref))
    repo.files(ASKED_REMOTES).write(b"", remote.key)
    return RemoteState(refs, *(repo.resolve(remote.fetched(ref)) if ref in refs else None for ref in _REFS))


def fetch_ref(repo: Repo, remote: Remote, ref: str) -> str | None:
    """Make our copy of one of the remote's refs current, and return its tip."""
    theirs, ours = list_refs(repo, remote).get(ref), repo.resolve(remote.fetched(ref))
    if theirs and theirs != ours:
        _download(repo, remote, [f"+{ref}:{remote.fetched(ref)}"])
    elif ours and not theirs:
        repo.run("update-ref", "-d", remote.fetched(ref))
    return repo.resolve(remote.fetched(ref))


def _download(repo: Repo, remote: Remote, refspecs: Iterable[str]) -> None:
    # --refmap= keeps the user's refspecs out of it: one of them may overwrite our own ref.
    asked = ("fetch", "--quiet", *_ONLY_THAT, "--refmap=", "--stdin", "--", remote.address)
    if (done := repo.attempt(*asked, stdin=encode("\n".join(refspecs) + "\n"))).returncode:
        raise RemoteError(f"fetch the records of {remote.label}", done.stderr)


def commits_on_remote(repo: Repo, seen: RemoteState, commits: Iterable[str]) -> set[str]:
    """Those of these commits that the remote is known to have."""
    if not (present := existing_commits(repo, commits)):
        return set()
    tips = existing_commits(repo, (name for ref, name in seen.refs.items() if not ref.startswith("refs/notes")))
    revisions = "\n".join([*present, *(f"^{tip}" for tip in tips)]) + "\n"
    return present - set(repo.run("--no-replace-objects", "rev-list", "--stdin", stdin=revisions.encode()).split())


def existing_commits(repo: Repo, names: Iterable[str]) -> set[str]:
    if not (asked := "".join(f"{name}\n" for name in set(names))):
        return set()
    # A partial clone would otherwise download each one that is missing.
    quiet = Repo(repo.top, repo.git_dir, repo.common_dir, {**repo.env, "GIT_NO_LAZY_FETCH": "1"})
    rows = decode(quiet.attempt("cat-file", "--batch-check", stdin=encode(asked)).stdout).split("\n")
    return {row.split()[0] for row in rows if " commit " in row}


def push(repo: Repo, remote: Remote, updates: Mapping[str, str], replacing: Mapping[str, str]) -> None:
    """Move these refs of the remote. Only those in `replacing` lose history, and only if they are still there."""
    leases = [f"--force-with-lease={ref}:{old}" for ref, old in replacing.items()]
    only_that = ("--no-verify", "--no-follow-tags", "--recurse-submodules=no")  # our own hook would recurse
    refspecs = [f"{new}:{ref}" for ref, new in updates.items()]
    no_mirror = ("-c", f"remote.{remote.key}.mirror=false") if f"remote.{remote.key}.mirror" in repo.config else ()
    done = repo.attempt(*no_mirror, "push", "--quiet", *only_that, *leases, "--", remote.address, *refspecs)
    if done.returncode:
        raise RemoteError(f"publish to {remote.label}", done.stderr)
    for ref, new in updates.items():
        repo.run("update-ref", remote.fetched(ref), new)
