"""A commit with its records, and the totals over many."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from git_provenance.core import wording
from git_provenance.core.record import STATUSES, Record, shown_part, worst_status
from git_provenance.git.repository import Commit, Repo
from git_provenance.queries.commit_subject import shown_subject
from git_provenance.recording import lookup
from git_provenance.store import removals
from git_provenance.store.note_text import Note

MOST_RECORDS_SHOWN = 50  # of one commit, that a view spells out; the status and the findings cover all
_AGENT_TRAILER = re.compile(r"^Agent: (.{1,60}?)(?: \(.*\))?$", re.M)
_UNBACKED_PASS = "a record says that the tests passed, but holds no passing run"


@dataclass
class CommitEntry:
    commit: Commit
    records: list[Record]  # their shown parts, without tombstones
    absent: list[str]  # the ids that its trailers name and no note holds
    purged: bool
    problems: list[str]

    @classmethod
    def from_note(cls, commit: Commit, note: Note) -> CommitEntry:
        records = [shown_part(record) for record in note.records if record.get("purged") is not True]
        problems = list(dict.fromkeys(note.problems))
        for verification in (record["verification"] for record in records if "verification" in record):
            runs = ((check.get("kind"), check.get("result")) for check in verification.get("checks", []))
            if verification.get("status") == "passed" and ("test", "passed") not in runs:
                verification["status"] = "unknown"
                problems.append(_UNBACKED_PASS)
        return cls(commit, records, lookup.absent_ids(commit, note), len(records) < len(note.records), problems)

    def as_json(self) -> dict[str, Any]:
        about = {"commit": self.commit.id, "subject": self.subject, "agents": self.agents}
        return about | {"status": self.status, "goal": self.goal, "records": self.records}

    @property
    def subject(self) -> str:
        return shown_subject(self.commit)

    @property
    def goal(self) -> dict[str, str] | None:
        """The summary or goal of the first record that has one, as JSON and the API give it."""
        return next(({"text": goal.text, "source": goal.source} for goal in wording.goals(self.records)), None)

    @cached_property
    def agents(self) -> list[str]:
        """The agents that made the commit, by its records or, failing those, by its message."""
        names = [record["agent"].get("name", "") for record in self.records if "agent" in record]
        if not names and (self.absent or self.purged):
            names = _AGENT_TRAILER.findall(self.commit.message)
        return list(dict.fromkeys(filter(None, names or _agent_co_authors(self.commit.message))))

    @cached_property
    def status(self) -> str | None:
        """The status of its tests; `missing` if an agent's commit has no record; None if there is nothing to say."""
        if not self.records:
            return "missing" if self.absent or (self.agents and not self.purged) else None
        status = worst_status(self.records)
        # The record that cannot be seen may be the one that failed.
        return "unknown" if status == "passed" and (self.absent or self.purged or self.problems) else status


@dataclass
class Totals:
    commits: int = 0
    agent_commits: int = 0
    recorded_commits: int = 0
    statuses: dict[str, int] = field(default_factory=lambda: dict.fromkeys((*STATUSES, "missing"), 0))
    agents: Counter[str] = field(default_factory=Counter)
    lines: dict[str, int] = field(default_factory=lambda: {"added": 0, "by_agent": 0})
    tokens: dict[str, int] = field(default_factory=lambda: {"input": 0, "cached": 0, "output": 0})
    output_is_lower_bound: bool = False
    duration_s: int = 0


def read_entries(repo: Repo, commits: Sequence[Commit]) -> list[CommitEntry]:
    return entries_from_notes(repo, commits, lookup.read_many(repo, commits))


def entries_from_notes(repo: Repo, commits: Sequence[Commit], notes: dict[str, Note]) -> list[CommitEntry]:
    """`notes` come from the look-up."""
    entries = [CommitEntry.from_note(commit, notes[commit.id]) for commit in commits]
    absent = {name for entry in entries for name in entry.absent}
    if not absent:
        return entries
    purged_ids = removals.purged_ids(repo, absent)
    for entry in entries:
        entry.purged |= not purged_ids.isdisjoint(entry.absent)
        entry.absent = [name for name in entry.absent if name not in purged_ids]
    return entries


def count_totals(entries: Iterable[CommitEntry]) -> Totals:
    totals, counted_ids = Totals(), set()
    for entry in entries:
        totals.commits += 1
        totals.agent_commits += bool(entry.agents)
        totals.recorded_commits += bool(entry.records)
        totals.agents.update(entry.agents)
        if entry.status:
            totals.statuses[entry.status] += 1
        added = max((record.get("lines", {}).get("added", 0) for record in entry.records), default=0)
        by_agent = sum(record.get("lines", {}).get("by_agent", 0) for record in entry.records)
        totals.lines["added"] += added
        totals.lines["by_agent"] += min(added, by_agent)
        for record in entry.records:
            if record["id"] not in counted_ids:  # a cherry-pick repeats the record, not the work
                counted_ids.add(record["id"])
                process = record.get("process", {})
                totals.duration_s += process.get("duration_s", 0)
                tokens = dict(process.get("tokens", {}))
                if least := process.get("output_tokens_at_least"):
                    tokens["output"], totals.output_is_lower_bound = least, True
                for name in totals.tokens:
                    totals.tokens[name] += tokens.get(name, 0)
    return totals


def _agent_co_authors(message: str) -> list[str]:
    """How agents sign a commit where git-provenance is not installed. A person may be called Claude, so by address."""
    if "co-authored-by:" not in message.lower():
        return []
    from git_provenance.agents import CO_AUTHOR_ADDRESSES  # on demand: most commits do without the agents

    return re.findall(rf"(?im)^Co-authored-by: *([^<\n]{{1,60}}?) *<(?:{'|'.join(CO_AUTHOR_ADDRESSES)})>", message)
