"""A file as a session's edits left it, and whether another version of it means the same."""

from __future__ import annotations

from collections.abc import Sequence

from git_provenance.core.session import Event


def replay_edits(content: str, edits: Sequence[Event]) -> str | None:
    """The content after the edits. None if one does not apply, as when something else changed the file."""
    content = content.replace("\r\n", "\n")
    for edit in edits:
        if not edit.replacements:
            return None
        for old, new, everywhere in edit.replacements:
            old, new = old.replace("\r\n", "\n"), new.replace("\r\n", "\n")
            if not old and (edit.replaces_file or everywhere or not content):
                content = new
            elif old and (everywhere or content.count(old) == 1) and old in content:
                content = content.replace(old, new)
            else:
                return None
    return content


def is_equivalent(path: str, one: str, other: str) -> bool:
    """Whether two versions of a file are the same but for what a formatter does."""
    if one.rstrip("\n") == other.rstrip("\n"):
        return True
    from git_provenance.matching.reformatting import is_reformatting  # on demand: most files are committed as written

    return is_reformatting(path, one, other)


def edits_give(path: str, before: str, edits: Sequence[Event], content: str) -> bool | None:
    """Whether the edits turn `before` into `content`, formatting aside. None if they cannot be replayed."""
    if (expected := replay_edits(before, edits)) is None:
        return None
    # A replay loses the line endings of a file that has carriage returns.
    if "\r\n" in before or any("\r\n" in new for edit in edits for _, new, _ in edit.replacements):
        content = content.replace("\r\n", "\n")
    return is_equivalent(path, expected, content)
