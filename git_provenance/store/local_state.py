"""Goes over all of a clone's local files by the registry: to list them, to let old ones go, and to uninstall."""

from __future__ import annotations

import logging
import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import chain
from pathlib import Path

from git_provenance.core import clock, state_access
from git_provenance.core.state_files import StateFiles
from git_provenance.core.state_registry import (
    GIT_DIR,
    KINDS,
    PARTIAL,
    PURGE_RULES,
    UNREADABLE,
    USER,
    WORK_TREE,
    Kind,
    folder_in,
)
from git_provenance.git.repository import Repo

_log = logging.getLogger(__name__)
_ABANDONED_AFTER = 60  # seconds; no write takes this long


def every_kind(repo: Repo) -> Iterator[StateFiles]:
    """Each kind in each place where this clone has it, so those of a work tree once for every work tree."""
    git_dirs, our_folders = repo.git_dirs, _our_folders(repo)
    for kind in KINDS:
        if kind.scope == GIT_DIR:
            yield from (StateFiles(kind, git_dir) for git_dir in git_dirs)
        elif kind.scope == WORK_TREE or kind is UNREADABLE:  # a damaged entry stays in the scope that it had
            yield from (StateFiles(kind, root) for root in our_folders)
        elif kind.scope != USER:
            yield repo.files(kind)


def kind_of(relative_path: Path) -> Kind | None:
    """The kind of a file in one of our folders."""
    parts = relative_path.parts
    for kind in KINDS:
        globs = kind.path.split("/")
        if len(parts) >= len(globs) and all(map(fnmatchcase, parts, globs)):
            return kind
    return None


def unlisted_files(repo: Repo) -> list[Path]:
    """Files in our folders that are of no kind, apart from those that are being written."""
    return [
        path
        for root in _our_folders(repo)
        for path in sorted(root.rglob("*"))
        if os.path.isfile(path) and path.suffix != PARTIAL and not kind_of(path.relative_to(root))
    ]


def folders_of(files: StateFiles) -> Iterator[Path]:
    """What stands where a kind has its folders. In a sound clone each is one."""
    parts = files.kind.path.split("/")
    for depth in range(1, len(parts)):
        for path in files.matching("/".join(parts[:depth])):
            if not kind_of(path.relative_to(files.root)):
                yield path


def reopen_folders(repo: Repo) -> None:
    """Puts back the permissions of the unreadable folders that many readers look into, and would take for empty."""
    with suppress(OSError):  # there are none yet
        for folder in chain(filter(_is_closed, repo.state.iterdir()), closed_purge_folders(repo)):
            with suppress(OSError):  # it is another user's, which `doctor` reports
                state_access.restore_access(repo.state, folder)
                _log.warning("%s could not be read, so its permissions were put back.", folder)


def closed_purge_folders(repo: Repo) -> Iterator[Path]:
    """The folders that say what was purged, and cannot be read."""
    for files in map(repo.files, PURGE_RULES):
        if os.path.isdir(files.path):  # most clones have none
            yield from filter(_is_closed, folders_of(files))


def _is_closed(path: Path) -> bool:
    return os.path.isdir(path) and not state_access.is_readable(path)


def delete_abandoned_writes(repo: Repo) -> None:
    """Deletes what runs that were killed have left half written."""
    for path in [path for root in _our_folders(repo) for path in root.rglob(f".*{PARTIAL}")]:
        _delete_if_older(path, _ABANDONED_AFTER)


def clean_up(repo: Repo) -> None:
    """Deletes the entries that have outlived their kind's lifetime."""
    for files in every_kind(repo):
        if files.kind.days is not None:
            for path in files.entries():
                _delete_if_older(path, files.kind.days * 86400)


def delete_kind(files: StateFiles) -> Path | None:
    """Deletes a kind's file or top folder. Returns that if it stays, as when it is another user's or a link."""
    top = files.root / files.kind.path.split("/")[0]
    _delete(top)
    return top if top.exists() else None


def delete_disposable(repo: Repo) -> None:
    for files in every_kind(repo):
        if files.kind.disposable:
            delete_kind(files)


def _our_folders(repo: Repo) -> list[Path]:
    return [Path(folder_in(git_dir)) for git_dir in repo.git_dirs]


def _delete_if_older(path: Path, seconds: float) -> None:
    with suppress(OSError):  # another run got there first, or its folder cannot be read
        if clock.now() - path.stat().st_mtime > seconds:
            _delete(path)


def _delete(path: Path) -> None:
    try:
        if not path.is_dir():
            path.unlink(missing_ok=True)
        elif not path.is_symlink():  # what a link leads to may not be ours
            with suppress(PermissionError):  # another member's folder can be emptied as it is
                path.chmod(path.stat().st_mode | stat.S_IRWXU)
            for inner in path.iterdir():
                _delete(inner)
            path.rmdir()
    except OSError as error:
        _log.info("cannot delete %s: %s.", path, error.strerror)
