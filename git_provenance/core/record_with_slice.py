"""A record with what is kept beside it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from git_provenance.core.record import Record
from git_provenance.core.state_files import known_fields

if TYPE_CHECKING:  # post-commit handles records without ever meeting a session
    from git_provenance.core.session import Event, Slice

Row = dict[str, Any]  # one event of a stored slice


@dataclass
class CommitFacts:
    """What only the moment of the commit could show. A later pass over the transcript starts from these."""

    unexplained: dict[str, float | None]
    unstaged: dict[str, float | None]
    left_out: list[str]
    no_verify: bool

    @classmethod
    def of(cls, raw: Slice, scrub: Callable[[str], str]) -> CommitFacts:
        """The facts are stored, so they name files by scrubbed paths."""
        labels = _path_labels(raw.committed, scrub) if raw.unexplained or raw.unstaged else {}
        return cls(
            {labels[path]: saved for path, saved in raw.unexplained.items()},
            {labels.get(path) or scrub(path): saved for path, saved in raw.unstaged.items()},
            [_edit_label(edit, scrub) for edit in raw.left_out],
            raw.no_verify,
        )

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> CommitFacts:
        return cls(**known_fields(cls, saved))

    def restore(self, raw: Slice, scrub: Callable[[str], str]) -> None:
        paths = {label: path for path, label in _path_labels(raw.committed, scrub).items()}
        raw.unexplained = {paths.get(label, label): saved for label, saved in self.unexplained.items()}
        raw.unstaged = {paths.get(label, label): saved for label, saved in self.unstaged.items()}
        edits = dict.fromkeys(event for event in (*raw.left_out, *raw.events) if event.is_edit)
        raw.left_out = [edit for edit in edits if _edit_label(edit, scrub) in self.left_out]
        raw.no_verify = self.no_verify


def _path_labels(paths: Iterable[str], scrub: Callable[[str], str]) -> dict[str, str]:
    """Each path's scrubbed form, with a number if an earlier path scrubs to the same text."""
    labels, seen = {}, Counter[str]()
    for path in sorted(paths):
        label = scrub(path)
        labels[path] = f"{label}#{seen[label]}" if seen[label] else label
        seen[label] += 1
    return labels


def _edit_label(edit: Event, scrub: Callable[[str], str]) -> str:
    return f"{scrub(edit.source)}:{edit.at}:{scrub(edit.path)}"


@dataclass
class RecordWithSlice:
    record: Record
    rows: list[Row] | None = None  # the scrubbed slice; None for a record carried from another commit
    facts: CommitFacts | None = None  # while the record is still to be completed
    scrub: Callable[[str], str] | None = None  # knows the session's secrets, so it is never stored

    def as_json(self) -> dict[str, Any]:
        return {"record": self.record, "rows": self.rows, "facts": self.facts and vars(self.facts)}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> RecordWithSlice:
        return cls(saved["record"], saved["rows"], saved["facts"] and CommitFacts.from_json(saved["facts"]))
