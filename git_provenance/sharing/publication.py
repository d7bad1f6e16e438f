"""What one sync sends to a remote."""

from __future__ import annotations

from dataclasses import dataclass, field

from git_provenance.core.record import Record
from git_provenance.git.notes_refs import RECORDS_REF
from git_provenance.store.notes_tree import Files


@dataclass
class Publication:
    files: dict[str, Files] = field(default_factory=dict)  # by ref: the changes to the remote's tree
    records: dict[tuple[str, str], Record] = field(default_factory=dict)  # new or changed there, by commit and id
    held_back: int = 0  # noted commits that the remote does not have

    def files_for(self, ref: str) -> Files:
        return self.files.setdefault(ref, {})

    def count_written(self, ref: str) -> int:
        """How many files it adds to a ref or changes there. Withdrawn ones do not count."""
        return sum(data is not None for data in self.files.get(ref, {}).values())

    def include(self, other: Publication, ref: str) -> None:
        """Adds what `other` has for one ref."""
        self.files_for(ref).update(other.files_for(ref))
        if ref == RECORDS_REF:
            self.records |= other.records
