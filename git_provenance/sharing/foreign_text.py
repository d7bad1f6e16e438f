"""Takes purged strings out of text whose structure is not ours: a later format, a damaged file, a person's remark."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections.abc import Callable

from git_provenance.core.text import PURGED_MARKER
from git_provenance.scrub.fingerprints import Fingerprints
from git_provenance.store import free_text

# How YAML and JSON break a line and escape a character.
_ENCODED = (
    r"(?P<joined>\\\r?\n[ \t]*+)|(?P<folded>(?<![ \t])[ \t]*+\r?\n\s*+)|(?P<quote>'')"
    r"|(?P<pair>\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2})"
    r"|\\(?P<code>x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4})|\\(?P<letter>[ \"/\\nt])"
)


def without_strings(text: str, fingerprints: Fingerprints) -> str:
    """JSON and JSON Lines stay valid."""
    if not fingerprints:
        return text
    try:
        return _change_json_lines(text, fingerprints.replace)
    except (ValueError, RecursionError):
        return _without_encoded_strings(fingerprints.replace(text), fingerprints)


def _change_json_lines(text: str, change: Callable[[str], str]) -> str:
    lines = []
    for line in text.split("\n"):
        value = json.loads(line) if line else {}
        if not isinstance(value, dict):
            raise ValueError("not an object")
        changed = free_text.map_texts(value, change)
        lines.append(line if changed == value else json.dumps(changed))
    return "\n".join(lines)


def _without_encoded_strings(text: str, fingerprints: Fingerprints) -> str:
    decoded, starts, shifts = _decode(text)

    def in_text(position: int) -> int:
        return position + shifts[bisect_right(starts, position) - 1]

    pieces, done = [], 0
    for start, end in sorted(fingerprints.find(decoded.replace(PURGED_MARKER, "\0" * len(PURGED_MARKER)))):
        if in_text(start) >= done:
            pieces += [text[done : in_text(start)], PURGED_MARKER]
        done = max(done, in_text(end))
    return "".join([*pieces, text[done:]])


def _decode(text: str) -> tuple[str, list[int], list[int]]:
    """The text as it is meant; and from each of some positions in that on, how much further along the original is."""
    pieces, starts, shifts, done = [], [0], [0], 0
    for found in re.finditer(_ENCODED, text):
        pieces += [text[done : found.start()], meant := _meaning(found)]
        shifts.append(shifts[-1] + len(found[0]) - len(meant))
        starts.append(found.end() - shifts[-1])
        done = found.end()
    return "".join([*pieces, text[done:]]), starts, shifts


def _meaning(found: re.Match[str]) -> str:
    if found["pair"]:
        return str(json.loads(f'"{found["pair"]}"'))
    if found["code"]:
        return chr(int(found["code"][1:], 16))
    if found["letter"]:
        return " " if found["letter"] in "nt" else found["letter"]
    return {"joined": "", "folded": " ", "quote": "'"}[found.lastgroup or ""]
