"""The text of one commit's note: a YAML document per record, and whatever else was there."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeGuard

from git_provenance.core.record import FORMAT, Record, merge

LIMIT = 4 * 1024 * 1024
_NODES, _DOCUMENTS = 150_000, 2000  # parsing time goes by these, not by size
ID = re.compile(r"[0-9a-f]{16}")
# A record's own id: at the margin, or in the one-line form that a tombstone takes.
_ID_KEY = rb"""(?m)^(?:(?:--- )?\{[^{}\n]{0,200}?)?["']?\bid["']?: *["']?([0-9a-f]{16})\b"""


@dataclass
class Note:
    records: list[Record] = field(default_factory=list)
    others: list[str] = field(default_factory=list)  # what we cannot read, kept as it is
    problems: list[str] = field(default_factory=list)
    refused: bool = False  # not read at all, and so not ours to overwrite


def is_record(document: Any) -> TypeGuard[Record]:
    return (
        isinstance(document, dict)
        and type(document.get("provenance")) is int
        and document["provenance"] == FORMAT
        and type(document.get("revision")) is int
        and isinstance(document.get("id"), str)
        and bool(ID.fullmatch(document["id"]))
    )


def bounded(data: bytes | None) -> bytes | None:
    """None for a note that would take long to parse."""
    if data is None or data.count(b"\n---") + data.count(b"\n...") > _DOCUMENTS:
        return None
    return data if len(data) - len(data.translate(None, b",:[{\n\r\x85\xa8\xa9")) <= _NODES else None


def fits(data: bytes) -> bool:
    """Whether every clone will read a note with this content."""
    return len(data) <= LIMIT and bounded(data) is not None


def ids(data: bytes) -> set[str]:
    """The ids of a note's records, without the cost of parsing it."""
    return {found.decode() for found in re.findall(_ID_KEY, data)}


def parse(text: str) -> Note:
    from git_provenance.core import plain_yaml  # PyYAML is slow to load, and a commit reads the journal instead

    note = Note()
    for part in dict.fromkeys(documents(text)):
        try:
            document = plain_yaml.load(part)
        except ValueError as error:
            document, problem = None, f"part of its note cannot be read ({error})"
        else:
            version = document.get("provenance") if isinstance(document, dict) else None
            newer = type(version) is int and version > FORMAT
            problem = (
                f"a record has format {version}; upgrade git-provenance to read it"
                if newer
                else "part of its note is not a record"
            )
        if is_record(document):
            note.records.append(document)
        else:
            note.others.append(part)
            note.problems.append(problem)
    note.records, note.problems = merge(note.records), list(dict.fromkeys(note.problems))
    return note


def render(note: Note) -> str:
    from git_provenance.core import plain_yaml  # as in `parse`

    return "".join([*map(plain_yaml.dump, note.records), *note.others])


def documents(text: str) -> Iterator[str]:
    """Split before parsing, so that one bad document does not take the others with it."""
    for part in re.split(r"^(?=---(?:\s|$))|(?<=^\.\.\.\n)|(?<=^\.\.\.\r\n)", text, flags=re.M):
        if part.strip():
            yield part.strip("\r\n") + "\n"
