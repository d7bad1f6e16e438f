"""Cuts records down until their note is one that every clone will read. A result is never changed."""

from __future__ import annotations

from itertools import islice
from typing import Any, cast

from git_provenance.core.record import Record
from git_provenance.core.text import shorten
from git_provenance.git.runner import encode
from git_provenance.store import free_text, note_text
from git_provenance.store.note_text import Note

# How many items a list keeps: first in the lists of files, which are what makes a note large, and then in all.
_STEPS = ((1000, None), (100, None), (10, None), (10, 10), (0, 0))
_TEXT = 1000
_ABOUT_FILES, _QUOTING = ("lines", "process"), ("intent", "reasoning", "open")


def rendered(whole: Note) -> bytes | None:
    """The longest cut form that fits. None if there is none, as with over a thousand records on one commit."""
    if not (shortest := _form(whole, *_STEPS[-1])):
        return None
    return next(filter(None, (_form(whole, *step) for step in _STEPS[:-1])), shortest)


def _form(whole: Note, files: int, quotes: int | None) -> bytes | None:
    data = encode(note_text.render(Note([_cut(record, files, quotes) for record in whole.records], whole.others)))
    return data if note_text.fits(data) else None


def _cut(record: Record, files: int, quotes: int | None) -> Record:
    """It keeps its revision. A higher one could win over a real revision that says the tests failed."""
    cut: dict[str, Any] = dict(record)
    for key in cut.keys() & _ABOUT_FILES:
        cut[key] = _fewer(cut[key], files)
    for key in cut.keys() & _QUOTING if quotes is not None else ():
        cut[key] = free_text.changed(_fewer(cut[key], quotes or 0), lambda text: shorten(text, _TEXT))
    return record if cut == record else cast(Record, {**cut, "cut": True})


def _fewer(value: Any, most: int, key: str = "") -> Any:
    if isinstance(value, list):
        return [_fewer(item, most) for item in value[:most]]
    if isinstance(value, dict):
        pairs = islice(value.items(), most if key == "files" else None)
        return {name: _fewer(item, most, name) for name, item in pairs}
    return value
