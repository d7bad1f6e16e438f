"""What a running hook mends, so that neither an upgrade nor a tool that overwrites a hook calls for a new `init`.

Every recorded commit runs this, so it only reads a few files unless there is something to do. It leaves alone hooks in
the work tree, which are the team's, and hooks that the user has deleted.
"""

from __future__ import annotations

import logging
from collections.abc import Sequence
from pathlib import Path

from git_provenance.core.errors import ProvenanceError
from git_provenance.core.state_registry import LAUNCHER
from git_provenance.git.repository import Repo
from git_provenance.git.runner import decode, encode
from git_provenance.setup import hook_folders, launcher
from git_provenance.setup.hook_scripts import (
    CALL_MARK,
    FRAMEWORK_MARK,
    HOOKS,
    LFS_MARK,
    STUB_MARK,
    is_only_ours,
    read_script,
)

_log = logging.getLogger(__name__)


def mend_hooks(repo: Repo, *, during_commit: bool = False) -> None:
    try:
        if launcher.is_from_first_release(repo):
            launcher.write(repo)
        folder = repo.hooks_dir()
        if not (folder and _needs_mending(repo, folder) and repo.files(LAUNCHER).path.exists()):
            return
        from git_provenance.setup import git_hooks  # on demand: most runs have nothing to mend

        git_hooks.mend(repo, during_commit=during_commit)
    except (OSError, ProvenanceError) as error:  # as in a sandbox
        _log.info("cannot mend the hooks: %s", error)


def mend_launcher(repo: Repo) -> None:
    """hooks/block asks for this when the launcher has not run to its end."""
    launcher.write(repo)
    _log.warning("%s was damaged, so it was written again.", repo.files(LAUNCHER).path)


def mend_before_push(repo: Repo, args: Sequence[str], pushed: str) -> None:
    """A pre-push script of release 0.1.0 keeps Git LFS out, and is running already. So this push's upload is ours."""
    folder = repo.hooks_dir()
    script = read_script(folder / "pre-push") if folder else ""
    if folder and is_only_ours(script) and LFS_MARK not in script:
        from git_provenance.setup import lfs_hooks  # on demand, as above

        if lfs_hooks.is_used(repo) and not (hook_folders.displaced_folder(folder) / "pre-push").exists():
            upload = repo.attempt("lfs", "pre-push", *args, stdin=encode(pushed))
            if upload.returncode:
                why = decode(upload.stderr).strip()
                _log.warning("Git LFS did not upload its objects; `git lfs push --all` tries again. %s", why)
    mend_hooks(repo)


def mend_after_commit(repo: Repo) -> None:
    """What had to wait for git. A script of release 0.1.0 has yet to run the hook that it displaced."""
    if (folder := repo.hooks_dir()) and STUB_MARK not in read_script(folder / "post-commit"):
        mend_hooks(repo)


def _needs_mending(repo: Repo, folder: Path) -> bool:
    scripts = {name: read_script(folder / name) for name in HOOKS}
    if hook_folders.has_moved(repo) or any(STUB_MARK in script for script in scripts.values()):
        return True
    if not any(CALL_MARK in script for script in scripts.values()):
        return False  # core.hooksPath has changed, to a folder that init was not run for
    for name, script in scripts.items():
        # Something has overwritten the script, as `git lfs update --force` and hook managers do.
        if script and CALL_MARK not in script:
            is_run_by_framework = FRAMEWORK_MARK in script and CALL_MARK in read_script(folder / f"{name}.legacy")
            if name == "commit-msg" or not is_run_by_framework:
                return True
    # LFS has come, and stopped at our pre-push script before it added its other hooks.
    if LFS_MARK in scripts["pre-push"] and (repo.common_dir / "lfs").is_dir() and "filter.lfs.clean" in repo.config:
        own_folder = hook_folders.own_folder(repo) or folder
        return not (own_folder / "post-checkout").exists() and not hook_folders.is_in_work_tree(repo, own_folder)
    return False
