"""Measures, pads and wraps text by the columns that it fills in a terminal, where CJK and emoji take two.

wcwidth is slow to import, so it is loaded only for text that may need it.
"""

from __future__ import annotations

import re
import textwrap

from git_provenance.core.text import shorten

# Our own marks and common punctuation. Like ASCII, each fills one column.
_NARROW = str.maketrans("", "", "·…✓✗–—‘’“”→")
_LONG_WORD = r"\S{500}(?=\S)"


def width_of(text: str) -> int:
    if _is_narrow(text):
        return len(text)
    import wcwidth

    return wcwidth.width(text)


def pad(text: str, columns: int) -> str:
    return text + " " * (columns - width_of(text))


def wrap(text: str, columns: int, most_lines: int | None, taken: int = 0) -> list[str]:
    """A cut is marked with an ellipsis. `taken` columns of the first line hold something else."""
    lines = _wrap(text, columns, most_lines, " " * taken)
    return [line[0 if number else taken :] for number, line in enumerate(lines)]


def _wrap(text: str, columns: int, most_lines: int | None, indent: str) -> list[str]:
    if _is_narrow(text):
        return textwrap.wrap(
            text, columns, initial_indent=indent, max_lines=most_lines, placeholder="…", break_on_hyphens=False
        )
    import wcwidth

    text = re.sub(_LONG_WORD, r"\g<0> ", text)  # wcwidth's time grows with the square of a word's length
    lines = wcwidth.wrap(text, columns, initial_indent=indent, break_on_hyphens=False, line_break="ascii")
    if most_lines and len(lines) > most_lines:  # wcwidth's own cut drops a whole word, which in Chinese is the line
        return [*lines[: most_lines - 1], shorten_to(f"{lines[most_lines - 1]}…", columns)]
    return lines


def shorten_to(text: str, columns: int) -> str:
    """As `shorten`, by columns."""
    limit = columns
    while limit > 1 and width_of(shorten(text, limit)) > columns:
        limit -= 1
    return shorten(text, limit)


def shorten_in_middle(text: str, columns: int) -> str:
    """Keeps a third of the columns for the start, and the rest for the end."""
    if width_of(text) <= columns:
        return text
    start, end = text[: columns // 3], text[columns // 3 - columns + 1 :]
    while width_of(start) > columns // 3:
        start = start[:-1]
    while width_of(f"{start}…{end}") > columns:
        end = end[1:]
    return f"{start}…{end}"


def _is_narrow(text: str) -> bool:
    return text.isascii() or text.translate(_NARROW).isascii()
