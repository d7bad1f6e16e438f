"""`edit --goal`: states a commit's goal afterwards, as the next revision of each of its records."""

from __future__ import annotations

from collections.abc import Sequence

from git_provenance.core.errors import ProvenanceError
from git_provenance.core.record import Record, merge, session_ids
from git_provenance.core.text import one_line
from git_provenance.git.repository import Commit, Repo
from git_provenance.matching.session_secrets import scrubber_for_typed_text
from git_provenance.recording import lookup
from git_provenance.recording.purge_rules import PurgeRules
from git_provenance.recording.transcript_places import read_whole_session
from git_provenance.store import writer_lock
from git_provenance.store.decisions import declared_summary
from git_provenance.store.notes import Store


def correct_goal(repo: Repo, commit: Commit, goal: str) -> int:
    """An empty `goal` removes the summary. Returns how many records changed."""
    # The look-up finishes the records and marks them with every known removal, so none takes the new words out.
    records = [record for record in lookup.read_many(repo, [commit])[commit.id].records if not record.get("purged")]
    if not records:
        raise ProvenanceError(
            f"{commit.id[:7]} has no record. `git provenance attach` adds one, "
            "and so does `git provenance decide --goal` before a commit or an amend."
        )
    sessions = (read_whole_session(repo, name) for name in session_ids(records))
    goal = goal and one_line(scrubber_for_typed_text(repo, filter(None, sessions)).text(goal))
    with writer_lock.revising(repo.state):  # a model's picks may arrive meanwhile
        stored = Store(repo).read(commit.id).records
        ids = {record["id"] for record in records}
        return _store_goal(repo, commit, merge([*records, *(each for each in stored if each["id"] in ids)]), goal)


def _store_goal(repo: Repo, commit: Commit, records: Sequence[Record], goal: str) -> int:
    rules, revised = PurgeRules(repo), []
    for record in (record for record in records if not record.get("purged")):
        new = record.copy()
        new.pop("summary", None)
        if goal:
            new["summary"] = declared_summary(goal)
        if rules.dropped_from(record).cut_quote(goal) != goal:
            raise ProvenanceError("those words were dropped from this session for good. Put the goal in other words.")
        if new != record:
            revised.append(new | {"revision": record["revision"] + 1})
    if revised:
        Store(repo).write(commit.id, revised)
    return len(revised)
