"""A record with what is kept beside it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from git_provenance.core.record import Record
from git_provenance.core.session import Slice

Row = dict[str, Any]  # one event of a stored slice


@dataclass
class CommitFacts:
    """What only the moment of the commit could show. A later pass over the transcript starts from these."""

    unexplained: dict[str, float | None]
    unstaged: dict[str, float | None]
    left_out: list[str]
    no_verify: bool

    @classmethod
    def of(cls, piece: Slice) -> CommitFacts:
        return cls(
            piece.unexplained, piece.unstaged, [f"{e.source}:{e.at}:{e.path}" for e in piece.left_out], piece.no_verify
        )

    def restore(self, piece: Slice) -> None:
        piece.unexplained, piece.unstaged, piece.no_verify = self.unexplained, self.unstaged, self.no_verify
        edits = dict.fromkeys(event for event in (*piece.left_out, *piece.events) if event.is_edit)
        piece.left_out = [e for e in edits if f"{e.source}:{e.at}:{e.path}" in self.left_out]


@dataclass
class Captured:
    record: Record
    rows: list[Row] | None = None  # the scrubbed slice; None for a record carried from another commit
    facts: CommitFacts | None = None  # while the record is still to be completed
    scrub: Callable[[str], str] | None = None  # knows the session's secrets, so it is never stored

    def as_json(self) -> dict[str, Any]:
        return {"record": self.record, "rows": self.rows, "facts": self.facts and vars(self.facts)}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Captured:
        return cls(saved["record"], saved["rows"], saved["facts"] and CommitFacts(**saved["facts"]))
