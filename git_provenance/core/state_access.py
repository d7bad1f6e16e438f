"""Who may read and write our local files: their owner alone, unless git's `core.sharedRepository` says more.

Our folder's own permissions carry that setting, and everything that is made inside takes them on.
"""

from __future__ import annotations

import logging
import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

_log = logging.getLogger(__name__)
PRIVATE = 0o600
_GROUP, _EVERYBODY = 0o660, 0o664
_NAMED_MODES = {
    **dict.fromkeys(("", "umask", "false", "no", "off"), PRIVATE),
    **dict.fromkeys(("all", "world", "everybody"), _EVERYBODY),
}
_NUMBERED_MODES = {0: PRIVATE, 1: _GROUP, 2: _EVERYBODY}
_INHERITS_GROUP = stat.S_ISGID if sys.platform == "linux" else 0  # on macOS and BSD every folder passes its group on


def mode_for_setting(shared_repository: str) -> int:
    """The mode of a plain file, for a value of `core.sharedRepository`."""
    try:
        number = int(shared_repository, 8)
    except ValueError:
        return _NAMED_MODES.get(shared_repository.lower(), _GROUP)  # `group`, and every way to say true
    return _NUMBERED_MODES.get(number, PRIVATE | number & 0o666)


def mode_in(root: Path, *, executable: bool = False) -> int:
    """The mode for a new file anywhere in our folder `root`."""
    try:
        mode = PRIVATE | root.stat().st_mode & 0o066
    except OSError:
        mode = PRIVATE
    return _with_execution(mode) if executable else mode


def make_folder(root: Path, folder: Path) -> None:
    """Makes `root`, or a folder in it, with those between them."""
    if folder.is_dir():
        return
    if folder == root:
        root.parent.mkdir(0o700, parents=True, exist_ok=True)
    else:
        make_folder(root, folder.parent)
    mode = _folder_mode(mode_in(root))
    folder.mkdir(mode, exist_ok=True)
    with suppress(OSError):  # another member made it first, or the file system has no modes
        folder.chmod(mode)  # whatever the umask
    give_to_folder_owner(folder)


def open_to_append(root: Path, path: Path) -> int:
    """A descriptor of a file in our folder `root`, which is made if need be."""
    make_folder(root, path.parent)
    is_new, mode = not path.exists(), mode_in(root)
    descriptor = os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT, mode)
    if is_new:
        with suppress(OSError):  # as in `make_folder`
            os.fchmod(descriptor, mode)
        give_to_folder_owner(path)
    return descriptor


def give_to_folder_owner(path: Path) -> None:
    """What `sudo git commit` leaves would otherwise be closed to the repository's owner."""
    if os.geteuid() == 0:
        with suppress(OSError):  # the file system has no owners
            folder = path.parent.stat()
            os.chown(path, folder.st_uid, folder.st_gid, follow_symlinks=False)


def set_access(root: Path, mode: int) -> None:
    """Gives our folder `root` and all in it the permissions of a file's `mode`. Usually it has them already."""
    try:
        if mode != PRIVATE:  # without a folder to say otherwise, the first write would make a private one
            make_folder(root, root)
        if _change_mode(root, root.stat(), mode):
            for path in root.rglob("*"):
                with suppress(OSError):  # it is another member's, or has gone
                    _change_mode(path, path.lstat(), mode)
    except OSError as error:  # there is no folder yet, or it is read-only or another member's
        _log.debug("cannot set the permissions of %s: %s", root, error.strerror)


def restore_access(root: Path, path: Path) -> None:
    """For a file or folder in `root` that its owner can no longer read."""
    mode = mode_in(root, executable=bool(path.stat().st_mode & 0o100))
    path.chmod(_folder_mode(mode) if path.is_dir() else mode)


def is_readable(path: Path) -> bool:
    return os.access(path, os.R_OK | os.X_OK if os.path.isdir(path) else os.R_OK)


def _change_mode(path: Path, status: os.stat_result, mode: int) -> bool:
    """Returns whether it changed. As in git, the others get no right that the owner lacks."""
    owner = status.st_mode & 0o700
    others = _with_execution(mode) & (owner >> 3 | owner >> 6)
    is_folder = stat.S_ISDIR(status.st_mode)
    if status.st_mode & 0o077 == others or not (is_folder or stat.S_ISREG(status.st_mode)):
        return False
    path.chmod(owner | others | (_folder_mode(mode) & stat.S_ISGID if is_folder else 0))
    return path.stat().st_mode != status.st_mode  # some file systems ignore modes


def _folder_mode(mode: int) -> int:
    return _with_execution(mode) | (_INHERITS_GROUP if mode & 0o060 else 0)


def _with_execution(mode: int) -> int:
    return mode | (mode & 0o444) >> 2
