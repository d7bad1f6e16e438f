"""What a commit changes, or would change. Read through git, which knows which index a hook must look at."""

from __future__ import annotations

import codecs
import os
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from git_provenance.git.repository import Commit, Repo, decode, encode, literal

FILE_LIMIT = 4 * 1024 * 1024  # git reports a larger file as binary, so its lines are not counted
_DIFF = (
    "-p",
    "--raw",
    "-z",
    "-M",
    "--no-abbrev",
    "--full-index",
    "--diff-filter=u",
    "--src-prefix=a/",
    "--dst-prefix=b/",
)
_HUNK = re.compile(r"@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


@dataclass
class FileChange:
    path: str
    old_path: str
    old_blob: str = ""  # empty for a new file
    blob: str = ""  # empty for a deleted file, and where the content is only in the work tree
    deleted: bool = False
    added: dict[int, str] = field(default_factory=dict)  # by line number, without blank lines
    removed: list[str] = field(default_factory=list)
    blank: set[int] = field(default_factory=set)  # the blank lines in and beside what it adds


@dataclass
class Change:
    files: dict[str, FileChange]
    patch: bytes
    parents: tuple[str, ...]
    time: float  # "now", for whatever is judged about this change
    tree: str = ""  # empty in a preview
    commit: Commit | None = None  # once it is one
    claimed: set[tuple[str, int]] = field(default_factory=set)  # lines that records from other commits account for
    amends: str = ""  # the commit that it replaces

    def patch_id(self, repo: Repo) -> str:
        return repo.run("patch-id", "--stable", stdin=self.patch).partition(" ")[0] if self.patch else ""


def of_commit(repo: Repo, commit: Commit) -> Change:
    return replace(of_tree(repo, commit.tree, commit.parents, commit.committed), commit=commit)


def of_tree(repo: Repo, tree: str, parents: Sequence[str], when: float) -> Change:
    files, patch = _diff(repo, "diff-tree", "-r", parents[0] if parents else repo.empty_tree, tree)
    for other in parents[1:]:  # a merge's own work is what neither side had
        theirs, _ = _diff(repo, "diff-tree", "-r", other, tree)
        files = {path: file for path, file in files.items() if path in theirs}
        for path, file in files.items():
            file.added = {number: line for number, line in file.added.items() if number in theirs[path].added}
            file.removed = [line for line in file.removed if line in theirs[path].removed]
    return Change(files, patch, tuple(parents), when, tree)


def uncommitted(repo: Repo) -> Change:
    """What is staged, or else everything in the work tree that git does not ignore. Writes nothing."""
    head = repo.resolve("HEAD")
    files, patch = _diff(repo, "diff-index", "--cached", head or repo.empty_tree)
    if not files or repo.run("ls-files", "--unmerged"):
        files, patch = beyond(repo, head or repo.empty_tree), b""
    return Change(files, patch, (head,) if head else (), now(repo))


def beyond(repo: Repo, tree: str, paths: Sequence[str] = ()) -> dict[str, FileChange]:
    """How the work tree differs from `tree`, or from the index if that is empty."""
    where = ("--", *literal(paths))
    files, _ = _diff(repo, "diff-index", tree, *where) if tree else _diff(repo, "diff-files", "-0", *where)
    # Without a refreshed index, git also lists files that were only touched.
    files = {path: file for path, file in files.items() if file.added or file.removed or file.deleted}
    for path in filter(None, repo.run("ls-files", "--others", "--exclude-standard", "-z", *where).split("\0")):
        lines = dict(enumerate(content_on_disk(repo, path).split("\n"), 1))
        added = {number: line for number, line in lines.items() if line.strip()}
        files[path] = FileChange(path, path, added=added, blank=lines.keys() - added.keys())
    return files


def content_on_disk(repo: Repo, path: str) -> str:
    file = repo.top / path
    try:
        if file.is_symlink() or not file.is_file() or os.path.getsize(file) > FILE_LIMIT:
            return ""
        data = file.read_bytes()
    except OSError:
        return ""
    return "" if b"\0" in data[:8000] else decode(data)


def now(repo: Repo) -> float:
    """The date that git would give a commit."""
    identity = repo.identity() if repo.env.get("GIT_COMMITTER_DATE") else None
    return identity[2] if identity else time.time()


def _diff(repo: Repo, command: str, *args: str) -> tuple[dict[str, FileChange], bytes]:
    out = repo.raw("-c", f"core.bigFileThreshold={FILE_LIMIT}", command, *_DIFF, *args)
    listing, _, patch = out.partition(b"\0\0")
    files, fields = {}, iter(filter(None, decode(listing).split("\0")))
    for entry in fields:
        _, _, old_blob, blob, status = entry.split(" ")
        old_path = next(fields)
        path = next(fields) if status[0] in "RC" else old_path
        old_blob, blob = (name if name.strip("0") else "" for name in (old_blob, blob))
        files[path] = FileChange(path, old_path, old_blob, blob, deleted=status == "D")
    _read_hunks(decode(patch), files)
    return files, patch


def _read_hunks(patch: str, files: dict[str, FileChange]) -> None:
    file, old_left, new_left, number = None, 0, 0, 0
    for line in patch.split("\n"):
        mark, text = line[:1], line[1:]
        if file and (old_left or new_left):  # counted, since a removed line can look like a header
            if mark == "+" and text.strip():
                file.added[number] = text
            elif mark == "-" and text.strip():
                file.removed.append(text)
            elif mark != "-" and not text.strip():
                file.blank.add(number)
            if mark != "\\":
                old_left -= mark != "+"
                new_left -= mark != "-"
                number += mark != "-"
        elif hunk := _HUNK.match(line):
            old_left, number, new_left = int(hunk[1] or 1), int(hunk[2]), int(hunk[3] or 1)
        elif line.startswith(("--- ", "+++ ")) and line[4:] != "/dev/null":
            path = unquote(line[4:].removesuffix("\t"))[2:]
            file = files.get(path) or FileChange(path, path)


def unquote(name: str) -> str:
    """A path as git prints it when it holds unusual characters."""
    if not name.startswith('"'):
        return name
    return decode(codecs.decode(encode(name[1:-1]), "unicode_escape").encode("latin-1"))
