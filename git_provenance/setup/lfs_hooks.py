"""Git LFS adds its four hooks unasked, but gives up, often silently, at a pre-push hook that is not its own.

A script that we made therefore calls LFS itself (hooks/lfs-block). This module sees to the rest.
"""

from __future__ import annotations

import os
import shutil
import tempfile
from pathlib import Path

from git_provenance.git.repository import Repo


def is_used(repo: Repo) -> bool:
    """By the same signs as hooks/lfs-block."""
    return "filter.lfs.clean" in repo.config and ((repo.common_dir / "lfs").is_dir() or "lfs.storage" in repo.config)


def add_absent_hooks(repo: Repo, folder: Path) -> None:
    """Has LFS write its hooks, and takes those whose place is free."""
    with tempfile.TemporaryDirectory() as scratch:
        repo.attempt("-c", f"core.hooksPath={scratch}", "lfs", "update")  # without LFS, there are none
        for hook in Path(scratch).iterdir():
            if folder.is_dir() and not os.path.lexists(folder / hook.name):
                shutil.copy(hook, folder)
