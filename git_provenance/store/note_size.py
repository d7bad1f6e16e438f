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


def cut_to_fit(whole: Note) -> bytes | None:
    """The longest cut form that fits. None if there is none, as with over a thousand records on one commit."""
    if not (shortest := _rendered_if_it_fits(whole, *_STEPS[-1])):
        return None
    return next(filter(None, (_rendered_if_it_fits(whole, *step) for step in _STEPS[:-1])), shortest)


def _rendered_if_it_fits(whole: Note, files: int, quotes: int | None) -> bytes | None:
    data = encode(note_text.render(Note([_cut(record, files, quotes) for record in whole.records], whole.others)))
    return data if note_text.fits(data) else None


def _cut(record: Record, files: int, quotes: int | None) -> Record:
    """The cut record keeps its revision, since a higher one could win over one that says the tests failed."""
    cut: dict[str, Any] = dict(record)
    for key in cut.keys() & _ABOUT_FILES:
        cut[key] = _with_shorter_lists(cut[key], files)
    for key in cut.keys() & _QUOTING if quotes is not None else ():
        cut[key] = free_text.map_texts(_with_shorter_lists(cut[key], quotes or 0), lambda text: shorten(text, _TEXT))
    return record if cut == record else cast(Record, {**cut, "cut": True})


def _with_shorter_lists(value: Any, most: int, key: str = "") -> Any:
    if isinstance(value, list):
        return [_with_shorter_lists(item, most) for item in value[:most]]
    if isinstance(value, dict):
        pairs = islice(value.items(), most if key == "files" else None)
        return {name: _with_shorter_lists(item, most, name) for name, item in pairs}
    return value
