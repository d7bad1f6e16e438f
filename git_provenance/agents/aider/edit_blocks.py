"""The edits in a model's answer to Aider: search and replace blocks, unified diffs, patches and whole files."""

from __future__ import annotations

import re
from dataclasses import replace

from git_provenance.core.edit_lines import blank_edit, note_diff, note_replacement, patch_edits
from git_provenance.core.session import Event

_FENCE = re.compile(r"(`{3,})[\w+#.-]*\s*")
_SEARCH, _DIVIDER, _REPLACE = (re.compile(rf"{mark}\s*") for mark in ("<{5,9} SEARCH>?", "={5,9}", ">{5,9} REPLACE"))
_NAME = re.compile(r"[\w./\\@+\[\]()-]*[\w\])]")


def split_answer(lines: list[str], like: Event) -> tuple[str, list[Event]]:
    """An answer's words, and the edits that it proposes. `like` is at its first line."""
    words: list[str] = []
    edits: list[Event] = []
    number = 0
    while number < len(lines):
        line, here = lines[number], replace(like, at=like.at + number)
        if _SEARCH.fullmatch(line):
            divider = _next_match(lines, number, _DIVIDER)
            end = _next_match(lines, divider, _REPLACE)
            edits.append(blank_edit(here, _take_name(words) or (edits[-1].path if edits else "")))
            note_replacement(
                edits[-1], _joined_lines(lines[number + 1 : divider]), _joined_lines(lines[divider + 1 : end])
            )
            number = end + any(_FENCE.fullmatch(after) for after in lines[end + 1 : end + 2])
        elif line.strip() == "*** Begin Patch":
            end = _next_match(lines, number, re.compile(r"\*\*\* End Patch\s*"))
            edits += patch_edits(_joined_lines(lines[number:end]), here)
            number = end
        elif (fence := _FENCE.fullmatch(line)) and not any(map(_opens_block, lines[number + 1 : number + 3])):
            end = _next_match(lines, number, re.compile(rf"{fence[1]}\s*"))
            found = _fenced_edits(lines[number + 1 : end], words, here)
            words += [] if found else lines[number : end + 1]
            edits += found
            number = end
        else:
            words.append(line)
        number += 1
    return "\n".join(words), edits


def _opens_block(line: str) -> bool:
    return bool(_SEARCH.fullmatch(line))


def _fenced_edits(body: list[str], words: list[str], like: Event) -> list[Event]:
    edits = []
    for section in re.split(r"^--- .*\n\+\+\+ (?:b/)?", _joined_lines(body), flags=re.M)[1:]:
        name, *hunks = section.split("\n")
        edits.append(blank_edit(like, name.strip()))
        note_diff(edits[-1], hunks)
    if not edits and words and _NAME.fullmatch(name := _bare_name(words[-1])):
        words.pop()
        edits.append(blank_edit(like, name, replaces_file=True))
        note_replacement(edits[-1], "", _joined_lines(body))
    return edits


def _take_name(words: list[str]) -> str:
    """The file's name is just before the opening fence or just after it. Neither is part of the words."""
    name, fenced = "", False
    while words:
        if not fenced and _FENCE.fullmatch(words[-1]):
            fenced = True
        elif not name and words[-1].strip() and (_NAME.fullmatch(bare := _bare_name(words[-1])) or _has_suffix(bare)):
            name = bare
        else:
            break
        words.pop()
    return name


def _has_suffix(name: str) -> bool:
    return len(name) < 200 and bool(re.search(r"\w\.\w{1,8}$", name))


def _bare_name(line: str) -> str:
    return line.strip().lstrip("# ").rstrip(":").strip("`*")


def _next_match(lines: list[str], after: int, pattern: re.Pattern[str]) -> int:
    return next((n for n in range(after + 1, len(lines)) if pattern.fullmatch(lines[n])), len(lines))


def _joined_lines(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
