"""Sets edits against a file line by line, for when they cannot be replayed."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from git_provenance.core.session import SHELL, Event
from git_provenance.git.diff_parser import FileChange
from git_provenance.matching.source_tokens import syntax_of, tokens_of

_MOST_SEARCHED = 50_000_000  # characters, over all the searches for lines in one text


def edits_explain_lines(edits: Sequence[Event], file: FileChange, content: str, authors: Mapping[int, Event]) -> bool:
    """Whether all that the edits left is there as they wrote it, and only what they took out is gone.

    `authors` has the edit that is credited with each added line.
    """
    if lacks_added_lines(edits, content) or not _added_as_written(edits, file, authors):
        return False
    if any(edit.replaces_file and edit.added for edit in edits):
        return True
    removed = {_bare(line) for edit in edits for line in edit.removed} - {""}
    others = _absent_lines(set(map(_bare, file.removed)) - removed, content)
    return all(any(part in line for part in removed) for line in others)


def lacks_added_lines(edits: Sequence[Event], content: str) -> bool:
    """Whether a line that these edits added, and did not remove again, is absent."""
    remaining: Counter[str] = Counter()
    for edit in edits:
        if edit.replaces_file or (edit.name == SHELL and not edit.added):
            remaining.clear()
        for gone in filter(None, map(_bare, edit.removed)):
            # An edit may name only a part of a line.
            for line in [gone] if gone in remaining else [line for line in remaining if gone in line]:
                remaining[line] -= 1
                if not remaining[line]:
                    del remaining[line]
        remaining.update(map(_bare, edit.added))
    return bool(_absent_lines(remaining, content))


def _added_as_written(edits: Sequence[Event], file: FileChange, authors: Mapping[int, Event]) -> bool:
    """Lines are credited whatever their spaces and quotes. Here those count, wherever the language says so."""
    written = {line.removesuffix("\r") for edit in edits for line in (*edit.added, *edit.kept)}
    known = written | {line.removesuffix("\r") for line in file.removed}
    lines = {number: line.removesuffix("\r") for number, line in file.added.items()}
    altered = [
        line for number, line in lines.items() if line not in written and not _is_patched(line, authors[number], known)
    ]
    if not altered:
        return True
    if not (syntax := syntax_of(file.path)) or syntax.spaces_count:
        return False

    def token_text(text: str) -> str:  # a lone line cannot show which separators a formatter may add
        return "".join(f"\0{token}" for token in tokens_of(text, syntax) if token not in (",", ";")) + "\0"

    texts = (text for edit in edits for text in [new for _, new, _ in edit.replacements] or ["\n".join(edit.added)])
    all_written = "".join(map(token_text, texts))
    return _can_search(altered, all_written) and all(token_text(line) in all_written for line in altered)


def _is_patched(line: str, edit: Event, known: Collection[str]) -> bool:
    """Whether the line is a known one in which the edit's first or last line replaced a part."""
    for old, new, _ in edit.replacements:
        for end in (0, -1):
            old_part, new_part = old.split("\n")[end], new.split("\n")[end]
            if new_part and new_part in line and line.replace(new_part, old_part) in known:
                return True
    return False


def _absent_lines(bare_lines: Iterable[str], content: str) -> set[str]:
    """A formatter may have wrapped a line, so the whole text is searched too, unless that would take too long."""
    absent = set(bare_lines) - set(map(_bare, content.split("\n"))) - {""}
    text = _bare(content) if absent else ""
    return {line for line in absent if line not in text} if _can_search(absent, text) else absent


def _can_search(lines: Collection[str], text: str) -> bool:
    return len(lines) * len(text) <= _MOST_SEARCHED


def _bare(text: str) -> str:
    """Without white space, the style of quotes, and commas that only close a list."""
    return re.sub(r",(?=[)\]}]|$)", "", "".join(text.split()).lstrip("\ufeff").replace("'", '"'))
