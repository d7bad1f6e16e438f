"""The objects of our last few writes to the notes ref, so that the loss of one is noticed without asking git.

`git gc --prune=now` deletes what nothing reached when it began, even if a ref has come to point at it since.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from git_provenance.git import Repo
from git_provenance.store.files import write_whole

_WRITES = 8
_OBJECTS = 32  # of one write. Ids are evenly spread, so a prune that hits a large write hits this sample


class Write(NamedTuple):
    parent: str  # the notes commit that it built on, or "-"
    objects: Sequence[str]


def add(repo: Repo, parent: str | None, objects: Sequence[str]) -> None:
    """A commit without a parent, as after a purge, also ends what is remembered of those before it."""
    earlier = writes(repo)[1 - _WRITES :] if parent else []
    _save(repo, [*earlier, Write(parent or "-", objects[-_OBJECTS:])])


def writes(repo: Repo) -> list[Write]:
    """Oldest first."""
    try:
        lines = (repo.state / "journal" / "objects").read_text(errors="replace").split("\n")
    except OSError:
        return []
    return [Write(words[0], words[1:]) for words in map(str.split, lines) if words]


def forget(repo: Repo, names: set[str], *, last: bool) -> None:
    """Stop watching these. Without `last`, the newest write keeps them: it may have made one of them again."""
    known = writes(repo)
    for number, write in enumerate(known if last else known[:-1]):
        known[number] = Write(write.parent, [name for name in write.objects if name not in names])
    _save(repo, known)


def _save(repo: Repo, kept: Iterable[Write]) -> None:
    lines = (" ".join((write.parent, *write.objects)) + "\n" for write in kept)
    write_whole(repo.state / "journal" / "objects", "".join(lines).encode())


def not_loose(repo: Repo) -> set[str]:
    """Those that have been packed since, or lost."""
    names = {name for write in writes(repo) for name in write.objects if name.isalnum()}
    return {name for name in names if not os.path.exists(f"{repo.common_dir}/objects/{name[:2]}/{name[2:]}")}
