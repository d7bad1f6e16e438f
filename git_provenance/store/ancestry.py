"""Tells that an old commit is in another's history, without walking all the way back to it each time."""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections.abc import Callable, Sequence

from git_provenance.core.cache_files import CacheFile
from git_provenance.core.state_registry import ANCESTRY
from git_provenance.git.repository import Repo

_UNSAVED = 200


def known(repo: Repo, commit: str, depth: int) -> Callable[[bytes], bool]:
    """A test of binary ids that only `commit` and its ancestors pass. Those over `depth` commits back may fail it."""
    grafts = _grafts(repo)
    anchor, grafted, numbers = CacheFile(ANCESTRY, repo.state).load() or ("", None, b"")
    sides = repo.ask("rev-list", "--left-right", f"{anchor}...{commit}", "--") if grafted == grafts else None
    if sides is None:
        numbers, sides = b"", repo.run("rev-list", "--left-right", f"--max-count={depth}", commit, "--")
    saved: Sequence[int] = memoryview(numbers).cast("Q")
    lost, gained = ({int(line[1:17], 16) for line in sides.split() if line[0] == side} for side in "<>")
    if len(gained) > _UNSAVED:
        history = array("Q", sorted(set(saved) - lost | gained))
        CacheFile(ANCESTRY, repo.state).save((commit, grafts, history.tobytes()))

    def is_ancestor(name: bytes) -> bool:
        at = bisect_left(saved, number := int.from_bytes(name[:8]))
        return number in gained or (at < len(saved) and saved[at] == number and number not in lost)

    return is_ancestor


def _grafts(repo: Repo) -> list[bytes]:
    """All that can give a commit other parents than it had yesterday."""
    files = (repo.common_dir / name for name in ("shallow", "info/grafts"))
    return [repo.raw("for-each-ref", "refs/replace"), *(path.read_bytes() for path in files if path.is_file())]
