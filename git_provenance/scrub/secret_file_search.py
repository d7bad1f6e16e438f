"""Finds and reads the secret files of a work tree, without going through what the project only installs or builds."""

from __future__ import annotations

import logging
import os
import stat
from collections import deque
from collections.abc import Iterator
from functools import cache
from itertools import islice

from git_provenance.core.text import decode_file
from git_provenance.git.runner import decode, run_git
from git_provenance.scrub.lazy_patterns import word_set
from git_provenance.scrub.secret_file_names import is_secret_file

_log = logging.getLogger(__name__)
_MOST_ENTRIES = 2000  # that a walk looks at; git is quicker at more
_MOST_UNTRACKED_ENTRIES = 10_000  # in all the folders that git does not enter
_MOST_FILES = 200
_MOST_BYTES = 256 * 1024
# Other people's code, copies of the project's own, and its samples and translations.
_SKIPPED_FOLDERS = word_set(
    """.git node_modules bower_components vendor Pods site-packages .venv venv .tox .nox __pycache__ .mypy_cache
    .pytest_cache .ruff_cache .cache .gradle .terraform .next .nuxt .turbo .yarn .pnpm-store target dist coverage
    worktrees .worktrees testdata fixtures __fixtures__ locales i18n"""
)


def read_secret_files(top: str) -> Iterator[tuple[str, str]]:
    """The name and text of each, from the top down."""
    paths, is_complete = _walk(top, _MOST_ENTRIES)
    if not is_complete:
        paths += _untracked_secret_files(top)
    for path in islice(dict.fromkeys(paths), _MOST_FILES):
        if text := _read_text(path):
            yield os.path.basename(path), text


def _walk(folder: str, entries_left: int) -> tuple[list[str], bool]:
    """The secret files nearest to the folder, and whether those are all."""
    found = []
    waiting = deque([folder])
    while waiting and entries_left:
        for entry in _list_folder(waiting.popleft(), entries_left):
            entries_left -= 1
            if entry.name in _SKIPPED_FOLDERS:
                continue
            if entry.is_dir(follow_symlinks=False):
                waiting.append(entry.path)
            elif is_secret_file(entry.path):
                found.append(entry.path)
    return found, entries_left > 0


def _list_folder(folder: str, limit: int) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(islice(entries, limit))
    except OSError:  # such as a database's folder, which a container owns
        return []


@cache
def _untracked_secret_files(top: str) -> list[str]:
    """Git names an untracked folder without entering it. Ignored files are listed too, as nothing is excluded."""
    # A hook's variables may belong to another work tree.
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_") or "CONFIG" in name}
    listed = run_git(["ls-files", "-z", "--others", "--directory"], top, env)
    if listed.returncode:
        _log.info("git cannot list the untracked files, so only the secret files near the top are read.")
    names = [name for name in decode(listed.stdout).split("\0") if _SKIPPED_FOLDERS.isdisjoint(name.split("/"))]
    files = [os.path.join(top, name) for name in names if not name.endswith("/") and is_secret_file(name)]
    folders = [os.path.join(top, name) for name in names if name.endswith("/")]
    for folder in folders:
        files += _walk(folder, _MOST_UNTRACKED_ENTRIES // len(folders))[0]
    return sorted(files, key=lambda path: path.count("/"))


def _read_text(path: str) -> str:
    """Only a plain file is opened. 1Password makes .env a named pipe, and opening that waits for the user."""
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            return ""
        with open(path, "rb") as file:
            text = decode_file(file.read(_MOST_BYTES))
    except OSError as error:
        _log.debug("cannot read the secret file %s: %s", path, error.strerror)
        return ""
    text = text.rstrip("\0")
    return "" if "\0" in text[:100] else text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
