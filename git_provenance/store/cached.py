"""The caches in a repository's `cache/` folder, by name."""

from __future__ import annotations

import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path
from typing import Any

from git_provenance.core import cache_files


def load(state: Path, name: str) -> Any:
    return cache_files.load(_path(state, name), f"{cache_files.RELEASE} {name}")


def save(state: Path, name: str, value: object) -> None:
    cache_files.save(_path(state, name), f"{cache_files.RELEASE} {name}", value)


def drop(state: Path, name: str) -> None:
    with suppress(OSError):
        _path(state, name).unlink()


def clear(state: Path) -> bool:
    """For a purge. False if something is left, as when it is another user's or behind a link."""
    folder = state / "cache"
    for inner, _, _ in () if os.path.islink(folder) else os.walk(folder):
        with suppress(OSError):
            os.chmod(inner, os.stat(inner).st_mode | stat.S_IRWXU)
    shutil.rmtree(folder, ignore_errors=True)
    return not os.path.isdir(folder)


def _path(state: Path, name: str) -> Path:
    return state / "cache" / name
