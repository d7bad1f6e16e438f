"""A commit's diff as a page shows it: in hunks, numbered, bounded and scrubbed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from git_provenance.git.diff_parser import unquote
from git_provenance.git.repository import Commit, Repo
from git_provenance.scrub import Scrubber, is_secret_file

_FILE_BYTES, _FILE_LINES, _LINE = 1024 * 1024, 1500, 2000
_HUNK = re.compile(r"^@@ -(\d+)\S* \+(\d+)\S* @@.*\n", re.M)


class Line(NamedTuple):
    mark: str  # +, - or a space
    number: int  # in the new file; for a removed line, in the old
    text: str


@dataclass
class FileDiff:
    path: str
    note: str = ""
    added: int = 0
    removed: int = 0
    hunks: list[list[Line]] = field(default_factory=list)


@dataclass
class Differ:
    repo: Repo
    scrubber: Scrubber
    room: int = 20_000  # lines, for the whole page

    def of(self, commits: Sequence[Commit]) -> list[list[FileDiff]]:
        """All are read before any is scrubbed, so that a secret seen anywhere is removed everywhere."""
        raw = [self._commit(commit) for commit in commits]
        return [[replace(file, hunks=[*map(self._scrubbed, file.hunks)]) for file in files] for files in raw]

    def _commit(self, commit: Commit) -> list[FileDiff]:
        """Nothing for a merge, whose diff would repeat other commits."""
        if len(commit.parents) > 1:
            return []
        options = ("-r", "-p", "-M", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/")
        trees = (commit.parents[0] if commit.parents else self.repo.empty_tree, commit.id)
        patch = self.repo.raw("-c", f"core.bigFileThreshold={_FILE_BYTES}", "diff-tree", *options, *trees)
        return [self._file(part) for part in ("\n" + patch.decode(errors="replace")).split("\ndiff --git ")[1:]]

    def _file(self, section: str) -> FileDiff:
        header, *parts = _HUNK.split(section)
        old, path = _paths(header)
        hunks = [list(_lines(*parts[n : n + 3])) for n in range(0, len(parts), 3)]
        marks = [line.mark for hunk in hunks for line in hunk]
        file = FileDiff(path, _note(header, old, path), marks.count("+"), marks.count("-"))
        if is_secret_file(path) or is_secret_file(old):
            self.scrubber.learn_secret_file("\n".join(map(_text, hunks)))
            return replace(file, note="may hold secrets, so it is not shown")
        if len(marks) > min(_FILE_LINES, self.room) or any(len(line.text) > _LINE for h in hunks for line in h):
            return replace(file, note="too large to show here")
        self.room -= len(marks)
        for hunk in hunks:
            self.scrubber.learn(_text(hunk))
        return replace(file, hunks=hunks)

    def _scrubbed(self, hunk: list[Line]) -> list[Line]:
        """A page travels further than a repository does, so a committed secret stays out of it too."""
        texts = self.scrubber.scrub(_text(hunk)).split("\n")
        if len(texts) != len(hunk):  # a secret spanned lines
            kept = set(texts)
            texts = [line.text if line.text in kept else "[REDACTED]" for line in hunk]
        return [line._replace(text=text) for line, text in zip(hunk, texts, strict=True)]


def _text(hunk: list[Line]) -> str:
    return "\n".join(line.text for line in hunk)


def _paths(header: str) -> tuple[str, str]:
    if renamed := re.search(r"^rename from (.*)\nrename to (.*)$", header, re.M):
        return unquote(renamed[1]), unquote(renamed[2])
    both = header.partition("\n")[0]  # the same name twice
    path = unquote(both[len(both) // 2 + 1 :])[2:]
    return path, path


def _note(header: str, old: str, path: str) -> str:
    notes = {
        "new": "\nnew file mode" in header,
        "deleted": "\ndeleted file mode" in header,
        f"was {old}": old != path,
        "mode changed": "\nold mode" in header,
        "binary or very large": "\nBinary files " in header,
    }
    return ", ".join(note for note, applies in notes.items() if applies)


def _lines(old_start: str, new_start: str, body: str) -> Iterator[Line]:
    old, new = int(old_start), int(new_start)
    for line in body.removesuffix("\n").split("\n"):
        if (mark := line[:1] or " ") != "\\":
            # An escape sequence in the code is part of what is being reviewed, so it is shown and not dropped.
            yield Line(mark, old if mark == "-" else new, line[1:].removesuffix("\r").replace("\x1b", "␛"))
            old, new = old + (mark != "+"), new + (mark != "-")
