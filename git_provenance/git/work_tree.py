"""What the work tree has that the index lacks, including what git has been told not to show."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from git_provenance.git.repository import Repo
from git_provenance.git.runner import GitError, decode, encode

_log = logging.getLogger(__name__)
_STATUS = ("--no-optional-locks", "status", "--porcelain=v2", "-z", "--no-renames", "--no-ahead-behind")
_EVERYTHING = ("--untracked-files=all", "--ignored=matching")


class Status:
    def __init__(self) -> None:
        self.modified: list[str] = []
        self.untracked: list[str] = []
        self.ignored: list[str] = []  # a folder that is ignored as a whole ends in a slash, and is not looked into
        self.submodules: dict[str, str] = {}  # those that differ, each with the commit that the index has for it


def local_changes(repo: Repo) -> Status:
    """With the edits that the index hides, and with the files of submodules under their paths from here."""
    if hidden := hidden_files(repo):
        with scratch_index(repo, hidden) as scratch:
            status = read_status(scratch)
    else:
        status = read_status(repo)
    for folder, recorded in status.submodules.items():
        if submodule := repo.submodule(folder):
            inner = local_changes(submodule)
            staged = submodule.ask("diff-index", "--cached", "-z", "--name-only", recorded) or ""
            status.modified += [f"{folder}/{path}" for path in (*inner.modified, *staged.split("\0")) if path]
            status.untracked += [f"{folder}/{path}" for path in inner.untracked]
    return status


def read_status(repo: Repo) -> Status:
    try:
        printed = repo.raw(*_STATUS, *_EVERYTHING, "--ignore-submodules=none")
    except GitError:
        _log.info("git status failed, so submodules were not looked into")
        printed = repo.raw(*_STATUS, *_EVERYTHING, "--ignore-submodules=all")
    status = Status()
    for entry in decode(printed).split("\0"):
        if entry.startswith("! "):
            status.ignored.append(entry[2:])
        elif entry.startswith("? ") and not entry.endswith("/"):  # a folder here is a repository of its own
            status.untracked.append(entry[2:])
        elif entry.startswith("u "):
            status.modified.append(entry.split(" ", 10)[-1])
        elif entry.startswith("1 ") and entry[3] != ".":
            _, _, kind, *_, in_index, path = entry.split(" ", 8)
            if kind.startswith("S"):
                status.submodules[path] = in_index
            else:
                status.modified.append(path)
    return status


def hidden_files(repo: Repo) -> dict[str, list[str]]:
    """The files on disk at which git does not look, by the option of `update-index` that makes it look again."""
    entries = [decode(entry) for entry in repo.raw("ls-files", "-v", "-z").split(b"\0") if entry[:1] not in b"HM"]
    assumed = [entry[2:] for entry in entries if entry[0].islower()]
    skipped = [entry[2:] for entry in entries if entry[0] in "Ss"]
    # A sparse checkout skips whole folders, so one look at each folder spares a look at each file.
    folders = {folder for folder in set(map(os.path.dirname, skipped)) if os.path.isdir(repo.top / folder)}
    skipped = [path for path in skipped if os.path.dirname(path) in folders and os.path.lexists(repo.top / path)]
    hidden = {"--no-assume-unchanged": assumed, "--no-skip-worktree": skipped}
    return {option: paths for option, paths in hidden.items() if paths}


@contextmanager
def scratch_index(repo: Repo, hidden: Mapping[str, Sequence[str]]) -> Iterator[Repo]:
    """The repository with a copy of its index, in which these files are no longer hidden."""
    import shutil  # these two are slow to load, and few commits need them
    import tempfile

    with tempfile.TemporaryDirectory(prefix="git-provenance-") as folder:
        index, copy = repo.top / (repo.env.get("GIT_INDEX_FILE") or repo.git_dir / "index"), f"{folder}/index"
        if index.exists():
            shutil.copy2(index, copy)
        scratch = replace(repo, env={**repo.env, "GIT_INDEX_FILE": copy})
        for option, paths in hidden.items():
            update_index(scratch, (option,), paths)
        yield scratch


def update_index(scratch: Repo, options: Sequence[str], paths: Iterable[str]) -> None:
    """Runs no hook, and leaves no shared index behind."""
    settings = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.splitIndex=false")
    listed = encode("".join(f"{path}\0" for path in paths))
    scratch.run(*settings, "update-index", *options, "-z", "--stdin", stdin=listed)
