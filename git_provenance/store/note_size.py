"""Cuts records down until their note is one that every clone will read. A result is never changed."""

from __future__ import annotations

from itertools import islice
from typing import Any, cast

from git_provenance.core.record import Record, known_part
from git_provenance.core.text import shorten
from git_provenance.git.runner import encode
from git_provenance.store import free_text, note_text
from git_provenance.store.note_text import Note
from git_provenance.store.quotes import QUOTING_KEYS

# How many items a list keeps: first in the lists of files, which are what makes a note large, and then in all.
_STEPS = ((1000, None), (100, None), (10, None), (10, 10), (0, 0))
_TEXT = 1000
_ABOUT_FILES = ("lines", "process")
_COUNTED = ("files_read", "files_written", "subagents")  # the lists of `process` whose length is shown


def cut_to_fit(whole: Note) -> bytes | None:
    """The longest cut form that fits. None if there is none, as with over a thousand records on one commit."""
    if not (shortest := _rendered_if_it_fits(whole, *_STEPS[-1])):
        return None
    return next(filter(None, (_rendered_if_it_fits(whole, *step) for step in _STEPS[:-1])), shortest)


def _rendered_if_it_fits(whole: Note, files: int, quotes: int | None) -> bytes | None:
    records = [_cut(record, files, quotes) for record in whole.records]
    for key in _COUNTED:
        _count_unlisted(whole.records, records, key)
    data = encode(note_text.render(Note(records, whole.others)))
    return data if note_text.fits(data) else None


def _cut(record: Record, files: int, quotes: int | None) -> Record:
    """The cut record keeps its revision, since a higher one could win over one that says the tests failed."""
    cut: dict[str, Any] = dict(record)
    for key in cut.keys() & _ABOUT_FILES:
        cut[key] = _with_shorter_lists(cut[key], files)
    for key in cut.keys() & QUOTING_KEYS.keys() if quotes is not None else ():
        cut[key] = free_text.map_texts(_with_shorter_lists(cut[key], quotes or 0), lambda text: shorten(text, _TEXT))
    return record if cut == record else cast(Record, {**cut, "cut": True})


def _count_unlisted(whole: list[Record], cut: list[Record], key: str) -> None:
    """Notes in each cut record how many items one of its lists has lost, so that counts stay true."""
    before: list[Any] = [known_part(record).get("process", {}) for record in whole]
    after: list[Any] = [known_part(record).get("process", {}) for record in cut]
    counted = {str(item) for process in after for item in process.get(key, [])}
    for record, old, new in zip(cut, before, after, strict=True):
        lost = [str(item) for item in old.get(key, [])[len(new.get(key, [])) :]]
        numbers = {"unlisted": len(lost), "repeated": len(counted.intersection(lost))}
        counted.update(lost)
        for name, number in numbers.items():
            if number:
                total = {key: old.get(name, {}).get(key, 0) + number}
                cast(dict[str, Any], record["process"])[name] = new.get(name, {}) | total


def _with_shorter_lists(value: Any, most: int, key: str = "") -> Any:
    if isinstance(value, list):
        return [_with_shorter_lists(item, most) for item in value[:most]]
    if isinstance(value, dict):
        pairs = islice(value.items(), most if key == "files" else None)
        return {name: _with_shorter_lists(item, most, name) for name, item in pairs}
    return value
