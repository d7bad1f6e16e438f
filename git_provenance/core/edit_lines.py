"""The lines that an edit adds and removes, from each way that agents write edits down."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

from git_provenance.core.session import Event

_FILE_HEADER = r"(?m)^\*\*\* (Add File|Update File|Delete File|Move to): (.+)"


def lines_of(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def note_replacement(edit: Event, old: str, new: str, *, everywhere: bool = False) -> None:
    """Add to `edit` that `old` became `new`. With no `old` and `everywhere`, that is the whole file."""
    if old or new:
        edit.replacements.append((old, new, everywhere))
    unmatched = Counter(lines_of(old))
    for line in lines_of(new):
        if unmatched[line]:
            unmatched[line] -= 1
            edit.kept.append(line)
        else:
            edit.added.append(line)
    edit.removed += unmatched.elements()


def note_hunks(edit: Event, lines: Iterable[str]) -> None:
    """Add to `edit` the body of a unified diff."""
    by_mark = {"+": edit.added, "-": edit.removed, " ": edit.kept}
    for line in lines:
        if line[:1] in by_mark:
            by_mark[line[0]].append(line[1:])


def note_diff(edit: Event, lines: Sequence[str]) -> None:
    """As `note_hunks`, for a diff whose context lines are exact enough to apply it again."""
    note_hunks(edit, lines)
    for is_header, hunk in groupby(lines, lambda line: line.startswith("@@")):
        if not is_header and (body := [line for line in hunk if line[:1] in ("+", "-", " ")]):
            old, new = ("".join(f"{line[1:]}\n" for line in body if line[0] != other) for other in "+-")
            edit.replacements.append((old, new, False))


def blank_edit(like: Event, path: str, *, replaces_file: bool = False) -> Event:
    """An edit of `path` at the same place and time as another event."""
    edit = Event("edit", like.at, like.source, like.subagent, like.time, like.cwd, outcome=like.outcome)
    edit.path, edit.replaces_file = path, replaces_file
    return edit


def patch_edits(patch: str, like: Event) -> list[Event]:
    """One edit per file of a `*** Begin Patch` text, the format of the apply_patch tool."""
    edits: list[Event] = []
    _, *sections = re.split(_FILE_HEADER, patch)
    for action, path, body in zip(sections[::3], sections[1::3], sections[2::3], strict=True):
        if action == "Move to" and edits:
            edits[-1].replaces_file = True
        edits.append(blank_edit(like, path.strip(), replaces_file=action in ("Add File", "Delete File")))
        note_diff(edits[-1], body.split("\n"))
    return edits
