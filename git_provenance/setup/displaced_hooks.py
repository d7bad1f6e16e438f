"""Puts back the hooks that release 0.1.0 moved away to make room for its own scripts."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from git_provenance.git.repository import Repo, literal
from git_provenance.git.runner import decode
from git_provenance.setup import hook_scripts
from git_provenance.setup.hook_folders import displaced_folder, is_in_work_tree
from git_provenance.setup.hook_scripts import HOOKS, SHEBANG, STUB_MARK, read_script

_STUB_END = '*) lines | "$earlier" "$@" || exit; lines | ours "$@" ;;\nesac\n'
USERS = "repositories"  # the list of those that share the folder, which stays


def stubs_in(folder: Path) -> list[Path]:
    paths = (folder / f"{name}{suffix}" for name in HOOKS for suffix in ("", ".legacy"))
    return [path for path in paths if STUB_MARK in read_script(path)]


def restore(repo: Repo, folder: Path) -> Iterator[str]:
    displaced = displaced_folder(folder)
    for stub in stubs_in(folder):
        appended = read_script(stub).partition(_STUB_END)[2]
        hook = displaced / stub.stem
        if os.path.lexists(hook):
            hook.replace(stub)
            yield f"Your {stub.stem} hook is back in {folder}."
        elif is_in_work_tree(repo, folder) and _restore_from_history(repo, stub):
            yield f"Restored {stub} from git's history."
        else:
            stub.unlink()
        if not appended.strip():
            continue
        if hook_scripts.takes_block(stub, run_by_sh=False):
            hook_scripts.write_script(stub, f"{read_script(stub) or SHEBANG}\n{appended}")
        else:
            hook_scripts.write_script(saved := stub.with_name(f"{stub.name}.appended"), SHEBANG + appended)
            yield f"The lines that were added to our {stub.stem} script are now in {saved}, and do not run."
    if displaced.is_dir():
        _restore_neighbours(displaced, folder)


def _restore_from_history(repo: Repo, stub: Path) -> bool:
    """For a committed hook whose moved copy `git clean` has deleted, or which only the first clone ever had."""
    real = stub.parent.resolve() / stub.name
    if not real.is_relative_to(repo.top):
        return False
    path = str(real.relative_to(repo.top))
    for commit in (repo.ask("rev-list", "HEAD", "--", *literal([path])) or "").split():
        version = repo.attempt("cat-file", "blob", f"{commit}:{path}")
        if version.returncode:
            return False
        if STUB_MARK not in decode(version.stdout):
            repo.run("-c", f"core.hooksPath={os.devnull}", "restore", f"--source={commit}", "--", *literal([path]))
            return True
    return False


def _restore_neighbours(displaced: Path, folder: Path) -> None:
    """Deletes our links to the files beside a hook, and moves back what a hook has written beside itself."""
    for entry in displaced.iterdir():
        if entry.is_symlink() and entry.readlink() == Path("..", folder.name, entry.name):
            entry.unlink()
        # A hook that is still here was replaced by some tool, and must not come to life again.
        elif entry.name not in (USERS, *HOOKS) and folder.is_dir() and not os.path.lexists(folder / entry.name):
            entry.rename(folder / entry.name)
    if not any(displaced.iterdir()):
        displaced.rmdir()
