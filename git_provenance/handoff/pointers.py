"""The few places to read first, and where they are now."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from git_provenance.core.record import Record
from git_provenance.core.session import Event, is_inside
from git_provenance.core.text import inert, well_formed
from git_provenance.git.changes import content_on_disk
from git_provenance.git.repository import Repo
from git_provenance.handoff.checkpoints import Pointer
from git_provenance.matching.line_credit import is_distinctive, without_white_space
from git_provenance.matching.line_ranges import ANCHOR, anchor_of, bounds
from git_provenance.scrub.secret_file_names import is_secret_file

MOST = 8
_FADE = 0.9  # per file operation: what was touched last is what the work is about


@dataclass
class Place:
    path: str
    line: int = 0
    change: str = ""  # how it has moved or vanished
    exists: bool = True


def of_session(repo: Repo, events: Sequence[Event], scrub: Callable[[str], str]) -> list[Pointer]:
    touched = [
        e for e in events if e.kind in ("edit", "read") and e.outcome != "failed" and e.path and is_inside(e.path)
    ]
    weights: dict[str, float] = defaultdict(float)
    for age, event in enumerate(reversed(touched)):
        weights[event.path] += (2 if event.is_edit else 1) * (_FADE**age + 0.02)
    files = (path for path in sorted(weights, key=lambda path: -weights[path]) if _is_showable(path))
    readable = [path for path in files if (repo.top / path).is_file() and not is_secret_file(path)]
    return [_pointer_into(repo, path, touched, scrub) for path in readable[:MOST]]


def _pointer_into(repo: Repo, path: str, touched: Sequence[Event], scrub: Callable[[str], str]) -> Pointer:
    """To a distinctive line of the latest edit that is still in the file, or else to the file as a whole."""
    numbers: dict[str, int] = {}
    for number, text in enumerate(content_on_disk(repo, path).split("\n"), 1):
        numbers.setdefault(without_white_space(text), number)
    written = (line for edit in reversed(touched) if edit.path == path for line in edit.added)
    line = next(
        (
            line
            for line in written
            if is_distinctive(without_white_space(line)) and without_white_space(line) in numbers
        ),
        None,
    )
    if not line or scrub(line) != line:  # a line that scrubbing changes could not be found again by its hash
        return {"path": path}
    return {"path": path, "line": numbers[without_white_space(line)], "anchor": anchor_of(line)}


def of_record(record: Record) -> list[Pointer]:
    """In each file, the start of the record's longest range of lines."""
    found: list[tuple[int, Pointer]] = []
    for path, ranges in record.get("lines", {}).get("files", {}).items():
        for span in sorted(ranges, key=lambda span: bounds(span)[0] - bounds(span)[1])[:1]:
            first, last = bounds(span)
            found.append((last - first, {"path": path, "line": first, "anchor": span.get("hash", "")[:ANCHOR]}))
    return [pointer for _, pointer in sorted(found, key=lambda each: -each[0])]


def locate(repo: Repo, pointer: Pointer, renamed: dict[str, str]) -> Place | None:
    """None for a path that no file of this repository could have."""
    was, line = pointer.get("path", ""), pointer.get("line", 0)
    path = renamed.get(was, was)
    if not (path and _is_showable(path) and is_inside(path)) or re.search(r"(?:^|/)\.(?:\.|git)(?:/|$)", path):
        return None
    file = _name_on_disk(repo, path)
    if not os.path.isfile(repo.top / file):
        return Place(was, change=f"{was} is gone", exists=False)
    change = f"{was} is now {path}" if path != was else ""
    if not (line and pointer.get("anchor")):
        return Place(path, change=change)
    lines = enumerate(content_on_disk(repo, file).split("\n"), 1)
    now = min((n for n, text in lines if anchor_of(text) == pointer["anchor"]), key=lambda n: abs(n - line), default=0)
    moved = "" if now == line else f"{was}:{line} is now line {now}" if now else f"the code at {was}:{line} is gone"
    return Place(path, now, change or moved)


def _is_showable(path: str) -> bool:
    """Whether the brief would print the path as it is, so that its reader can open the file."""
    return "\n" not in path and "\t" not in path and inert(path) == path


def _name_on_disk(repo: Repo, recorded: str) -> str:
    """A record has a replacement character for each byte of a name that is not UTF-8."""
    if "\ufffd" not in recorded:
        return recorded
    return next((name for name in repo.run("ls-files", "-z").split("\0") if well_formed(name) == recorded), recorded)
