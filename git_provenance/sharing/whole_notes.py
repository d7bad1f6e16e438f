"""Reads notes as a purge must: at any size, and with every copy that a reader would merge away."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from git_provenance.git.repository import Repo
from git_provenance.git.runner import decode, encode
from git_provenance.store import note_text, notes_tree
from git_provenance.store.note_text import Note

LIMIT = 256 * 1024 * 1024  # bytes; forges refuse a blob long before this


class WholeNote(NamedTuple):
    note: Note
    paths: list[str]  # in the notes tree
    has_comment: bool  # a record has a `#`, and what YAML takes for a comment is in no key


class WholeNotes:
    """Parses each blob once, since our ref and the fetched ones mostly have the same."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._parsed: dict[str, tuple[Note, bool]] = {}

    def read(self, listed: notes_tree.Listing, commits: Iterable[str]) -> dict[str, WholeNote]:
        """A note over LIMIT is left out."""
        blobs = {commit: listed.blobs_of(commit) for commit in commits}
        unread = {blob for each in blobs.values() for blob in each} - self._parsed.keys()
        for blob, data in notes_tree.read_blobs(self._repo, unread, LIMIT):
            if data is not None:
                self._parsed[blob] = _parse(decode(data))
        notes = {}
        for commit, names in blobs.items():
            if names and all(name in self._parsed for name in names):
                parts = [self._parsed[name] for name in dict.fromkeys(names)]
                records = [record for part, _ in parts for record in part.records]
                others = [other for part, _ in parts for other in part.others]
                has_comment = any(commented for _, commented in parts)
                notes[commit] = WholeNote(Note(records, others), list(listed.notes[commit]), has_comment)
        return notes


def _parse(text: str) -> tuple[Note, bool]:
    note, has_comment = Note(), False
    for part in note_text.documents(text):
        records = note_text.parse(part).records if note_text.fits(encode(part)) else []
        note.records += records
        note.others += [] if records else [part]
        has_comment |= bool(records) and "#" in part and note_text.render(Note(records)) != part
    return note, has_comment
