"""Git does not tell a hook about `--amend -m` or `--no-verify`, so we read its command line.

Every hand-made commit loads this, so it imports the rest only when needed.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from git_provenance.git.commit_args import GitCall

_LEVELS = 12  # our launcher, its stub, and whatever hook manager stands between them and git


def calling_gits() -> list[GitCall]:
    """The git commands that this process runs under, the nearest first."""
    from git_provenance.git.commit_args import git_call

    return list(filter(None, map(git_call, ancestors())))


def ancestors() -> Iterator[list[str]]:
    """The command lines of the processes above this one, as far as they can be seen."""
    pid = os.getppid()
    for _ in range(_LEVELS):
        try:
            pid, words = parent_and_words(pid)
        except (OSError, ValueError, IndexError):
            return
        yield words


def parent_and_words(pid: int) -> tuple[int, list[str]]:
    if os.path.exists("/proc/self/stat"):
        with open(f"/proc/{pid}/stat", "rb") as status, open(f"/proc/{pid}/cmdline", "rb") as line:
            parent = status.read().rpartition(b")")[2].split()[1]
            return int(parent), os.fsdecode(line.read()).removesuffix("\0").split("\0")
    import subprocess

    listed = subprocess.run(["ps", "-ww", "-o", "ppid=", "-o", "args=", "-p", str(pid)], capture_output=True)
    words = os.fsdecode(listed.stdout).split()
    return int(words[0]), words[1:]
