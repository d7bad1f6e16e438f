"""Where the repository was when a session worked on it, which need not be where it is now."""

from __future__ import annotations

import os
import posixpath
import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

from git_provenance.agents import PROJECT_VARIABLES
from git_provenance.core.session import Event, Session, is_inside

# The shell expansions that plainly mean "here".
_HERE = r"\$(?:PWD|\{PWD\}|\(pwd\)|\(git rev-parse --show-toplevel\))"
_HERE += "".join(rf"|\$\{{?{name}\}}?" for name in PROJECT_VARIABLES)


class Workspace(NamedTuple):
    root: str
    nested: tuple[str, ...] = ()  # other work trees inside this one, which are not part of it

    @lru_cache(maxsize=4096)  # noqa: B019
    def relative(self, path: str, cwd: str = "") -> str:
        """From the root, if the path is inside it or is one of its parents; otherwise absolute."""
        full = absolute_path(path, absolute_path(cwd, self.root))
        if not _is_within(full, self.root) and _is_within(real := _real_path(full), self.root):
            full = real
        if any(_is_within(full, other) for other in self.nested):
            return full
        if _is_within(full, self.root):
            return full[len(self.root) :].lstrip("/")
        return posixpath.relpath(full, self.root) if _is_within(self.root, full) else full

    def locate(self, event: Event) -> Event:
        """A copy with its paths made relative."""
        cwd = event.cwd
        if event.kind == "command" and re.match(r"\s*cd\s+['\"]?[/~]", event.text):
            cwd = ""  # where such a line starts makes no difference
        path, moved_from = (name and self.relative(name, event.cwd) for name in (event.path, event.moved_from))
        if event.kind == "edit" and event.path and not path:
            path = "."  # as in `git restore .`
        return event.copy_with(cwd=self.relative(cwd), path=path, moved_from=moved_from)

    def contains(self, directory: str, cwd: str) -> bool:
        return is_inside(self.relative(directory, cwd))


def absolute_path(path: str, cwd: str) -> str:
    if re.match(r"[A-Za-z]:[\\/]", path):  # written on Windows
        return posixpath.normpath("/" + path.replace("\\", "/"))
    if path.startswith("$"):  # a variable: unknown, so taken as elsewhere, unless it plainly means "here"
        here = re.match(_HERE, path)
        path = "." + path[here.end() :] if here else re.sub(r"^\$\{?HOME\}?", "~", path)
    path = os.path.expanduser(path) if path == "~" or path.startswith("~/") else path
    return posixpath.normpath(posixpath.join("/" if path.startswith("$") else cwd, path))


def find_workspace(
    session: Session, edits: Sequence[Event], changed: Collection[str], worktrees: Sequence[str], *, anywhere: bool
) -> Workspace:
    """The root under which the session edited the changed files. `worktrees` has the current one first.

    With `anywhere`, as for a session that the user named, it may be a clone that is not on this machine.
    """

    def at(root: str) -> Workspace:
        return Workspace(root, tuple(other for other in worktrees if other != root and _is_within(other, root)))

    here = at(worktrees[0])
    votes: Counter[str] = Counter()
    for path in {absolute_path(edit.path, absolute_path(edit.cwd, here.root)) for edit in edits}:
        if here.relative(path) in changed:
            return here
        parts = path.split("/")
        votes.update("/".join(parts[:n]) for n in range(2, len(parts)) if "/".join(parts[n:]) in changed)
    visited = any(here.contains(event.path, event.cwd) for event in session.events if event.cwd or event.path)
    for root, _ in sorted(votes.items(), key=lambda vote: (-vote[1], len(vote[0]))):
        if _real_path(root) in worktrees or (anywhere and not visited):
            return at(root)
    started = absolute_path(session.cwd, here.root)
    return at(started) if anywhere and not visited and not _is_within(here.root, started) else here


def _is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


@lru_cache(maxsize=4096)
def _real_path(path: str) -> str:
    try:
        return os.path.realpath(path)
    except ValueError:
        return path
