"""A commit's diff as a page shows it: in hunks, numbered, bounded, scrubbed and cut up by its syntax.

git/diff_parser.py keeps only what matching needs. A page also needs context, blank lines and the order of the lines.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from git_provenance.core.invisible_text import visible
from git_provenance.git.diff_parser import unquote
from git_provenance.git.repository import Commit, Repo
from git_provenance.queries.review.syntax_spans import Highlighter, Span
from git_provenance.scrub.scrubber import Scrubber
from git_provenance.scrub.secret_file_names import is_secret_file

_LARGEST_FILE, _MOST_LINES_PER_FILE, _LONGEST_LINE = 1024 * 1024, 1500, 2000
_LARGEST_CONTEXT = 200_000  # bytes; the hunks of a larger file are highlighted without the rest of it
_HUNK_HEADER = re.compile(r"^@@ -(\d+)\S* \+(\d+)\S* @@.*\n", re.M)


class Line(NamedTuple):
    mark: str  # +, - or a space
    number: int  # in the new file; for a removed line, in the old
    text: str
    spans: Sequence[Span] = ()  # the same text, if it could be highlighted
    old_number: int = 0  # in the old file


@dataclass
class FileDiff:
    path: str
    note: str = ""
    added: int = 0
    removed: int = 0
    hunks: list[list[Line]] = field(default_factory=list)
    blobs: tuple[str, str] = ("", "")  # the old and the new


@dataclass
class DiffReader:
    repo: Repo
    scrubber: Scrubber
    lines_left: int = 20_000  # for the whole page
    highlighter: Highlighter = field(default_factory=Highlighter)

    def read_diffs(self, commits: Sequence[Commit]) -> list[list[FileDiff]]:
        """All are read before any is scrubbed, so that a secret seen anywhere is removed everywhere."""
        raw = [self._read_commit(commit) for commit in commits]
        return [[self._highlight_file(self._scrub_file(file)) for file in files] for files in raw]

    def _read_commit(self, commit: Commit) -> list[FileDiff]:
        """Nothing for a merge, whose diff would repeat other commits."""
        if len(commit.parents) > 1:
            return []
        options = ("-r", "-p", "-M", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/")
        trees = (commit.parents[0] if commit.parents else self.repo.empty_tree, commit.id)
        patch = self.repo.raw(
            "-c", f"core.bigFileThreshold={_LARGEST_FILE}", "diff-tree", "--full-index", *options, *trees
        )
        return [self._parse_file(part) for part in ("\n" + patch.decode(errors="replace")).split("\ndiff --git ")[1:]]

    def _parse_file(self, section: str) -> FileDiff:
        header, *parts = _HUNK_HEADER.split(section)
        old, path = _old_and_new_path(header)
        hunks = [list(_parse_hunk(*parts[n : n + 3])) for n in range(0, len(parts), 3)]
        marks = [line.mark for hunk in hunks for line in hunk]
        file = FileDiff(path, _describe_header(header, old, path), marks.count("+"), marks.count("-"))
        if is_secret_file(path) or is_secret_file(old):
            self.scrubber.learn_secret_file("\n".join(map(_text_of, hunks)))
            return replace(file, note="may hold secrets, so it is not shown")
        has_long_line = any(len(line.text) > _LONGEST_LINE for hunk in hunks for line in hunk)
        if has_long_line or len(marks) > min(_MOST_LINES_PER_FILE, self.lines_left):
            return replace(file, note="too large to show here")
        self.lines_left -= len(marks)
        for hunk in hunks:
            self.scrubber.learn(_text_of(hunk))
        index = re.search(r"^index (\w+)\.\.(\w+)", header, re.M)
        return replace(file, hunks=hunks, blobs=(index[1], index[2]) if index else ("", ""))

    def _scrub_file(self, file: FileDiff) -> FileDiff:
        return replace(file, hunks=[self._scrub_hunk(hunk) for hunk in file.hunks])

    def _scrub_hunk(self, hunk: list[Line]) -> list[Line]:
        """A page travels further than a repository does, so a committed secret stays out of it too."""
        texts = self.scrubber.scrub(_text_of(hunk)).split("\n")
        if len(texts) != len(hunk):  # a secret spanned lines
            kept = set(texts)
            texts = [line.text if line.text in kept else "[REDACTED]" for line in hunk]
        return [line._replace(text=text) for line, text in zip(hunk, texts, strict=True)]

    def _highlight_file(self, file: FileDiff) -> FileDiff:
        """Each version is read alone, since a removed line can open a string that no added line closes."""
        lines = [line for hunk in file.hunks for line in hunk]
        old_lines = {line.old_number: line.text for line in lines if line.mark != "+"}
        new_lines = {line.number: line.text for line in lines if line.mark != "-"}
        old = self._spans_by_line(file.path, old_lines, file.blobs[0]) if file.removed else {}
        new = self._spans_by_line(file.path, new_lines, file.blobs[1])

        def with_spans(line: Line) -> Line:
            return line._replace(spans=(old if line.mark == "-" else new).get(line.number, ()))

        return replace(file, hunks=[[*map(with_spans, hunk)] for hunk in file.hunks])

    def _spans_by_line(self, path: str, shown: dict[int, str], blob: str) -> dict[int, list[Span]]:
        is_wanted = shown and blob and self.highlighter.has_time_for_whole_files
        whole_file = self.repo.blobs([blob], _LARGEST_CONTEXT).get(blob) if is_wanted else None
        return self.highlighter.spans_by_line(
            path, shown, (whole_file or b"").decode(errors="replace").replace("\r\n", "\n")
        )


def _text_of(hunk: list[Line]) -> str:
    return "\n".join(line.text for line in hunk)


def _old_and_new_path(header: str) -> tuple[str, str]:
    if renamed := re.search(r"^rename from (.*)\nrename to (.*)$", header, re.M):
        return unquote(renamed[1]), unquote(renamed[2])
    both = header.partition("\n")[0]  # the same name twice
    path = unquote(both[len(both) // 2 + 1 :])[2:]
    return path, path


def _describe_header(header: str, old: str, path: str) -> str:
    notes = {
        "new": "\nnew file mode" in header,
        "deleted": "\ndeleted file mode" in header,
        f"was {old}": old != path,
        "mode changed": "\nold mode" in header,
        "binary or very large": "\nBinary files " in header,
    }
    return ", ".join(note for note, applies in notes.items() if applies)


def _parse_hunk(old_start: str, new_start: str, body: str) -> Iterator[Line]:
    old, new = int(old_start), int(new_start)
    for line in body.removesuffix("\n").split("\n"):
        if (mark := line[:1] or " ") != "\\":
            # Escape sequences and invisible characters in the code are under review too, so they are marked.
            text = visible(line[1:].removesuffix("\r").replace("\x1b", "␛"), mark="\ufffd")
            yield Line(mark, old if mark == "-" else new, text, old_number=old)
            old, new = old + (mark != "+"), new + (mark != "-")
