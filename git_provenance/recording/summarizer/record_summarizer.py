"""Finds the records that a model has yet to read, asks it about each, and stores its picks."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from git_provenance.core.errors import ProvenanceError
from git_provenance.core.record import Record, known_part
from git_provenance.core.record_with_slice import Row
from git_provenance.core.session import Session
from git_provenance.git.repository import Commit, Repo
from git_provenance.git.settings_file import load_settings
from git_provenance.layers.passages.passage import Passage
from git_provenance.recording import draft_storage
from git_provenance.recording.purge_rules import PurgeRules
from git_provenance.recording.slice_rows import with_cited_events
from git_provenance.recording.summarizer import open_requests
from git_provenance.recording.summarizer.model_answer import Picks, read_answer
from git_provenance.recording.summarizer.model_command import ModelCommand
from git_provenance.recording.summarizer.offered_slice import OfferedSlice, last_line_of, offered_slice
from git_provenance.recording.summarizer.picked_record import with_picks
from git_provenance.recording.summarizer.request_text import candidates_in, request_text
from git_provenance.recording.transcript_places import read_whole_session
from git_provenance.store import slices, writer_lock
from git_provenance.store.notes import Store


class Job(NamedTuple):
    commit: Commit
    record: Record
    skipped: str = ""  # why no request is made for it


class _Offer(NamedTuple):
    offered: OfferedSlice
    candidates: list[Passage]
    rows: list[Row]


class RecordSummarizer:
    def __init__(self, repo: Repo, model: ModelCommand, sessions: Sequence[Session] = ()) -> None:
        """`sessions` are those that the caller was given, as files perhaps, which could not be found by their ids."""
        self.repo, self.model, self.policy = repo, model, load_settings(repo)
        self._given = {session.id: session for session in sessions}

    def plan(self, records: Iterable[tuple[Commit, Record]], *, again: bool = False) -> list[Job]:
        """It reads no transcript and changes nothing."""
        return [Job(commit, record, self._reason_to_skip(record, again=again)) for commit, record in records]

    def request_for(self, job: Job) -> str:
        return self._request(job, self._offer(job))

    def summarize(self, job: Job) -> Record | None:
        """Makes one request. Returns the revised record, or None if there was nothing to ask or to revise."""
        offer = self._offer(job)
        if not offer.candidates or self._reason_to_skip(job.record, again=True):
            return None
        picks = read_answer(self.model.ask(self._request(job, offer)), offer.candidates)
        self.repo.close()  # what it knows of the refs is as old as the request
        revised = self._store(job, picks, last_line_of(job.record, offer.rows))
        open_requests.close(self.repo, job.record["id"])
        with draft_storage.warn_on_failure():
            draft_storage.flush(self.repo)
        return revised

    def _reason_to_skip(self, record: Record, *, again: bool) -> str:
        known = known_part(record)
        if not {"intent", "reasoning"} & set(self.policy.layers):
            return "the intent and reasoning layers are off"
        if known.get("purged") or PurgeRules(self.repo).reason_to_hold(record):
            return "purged or held back"
        if known.get("edited"):
            return "edited by hand"
        try:
            rows = slices.load(self.repo.state, record)
        except ProvenanceError:
            return "its stored transcript is damaged"
        if not rows or "id" not in known.get("session", {}):
            return "its transcript is not in this clone"
        is_done = "picked" in known and known["picked"].get("through", 0) >= last_line_of(record, rows)
        return "done before" if is_done and not again else ""

    def _offer(self, job: Job) -> _Offer:
        session_id = known_part(job.record)["session"]["id"]
        session = self._given.get(session_id) or read_whole_session(self.repo, session_id)
        rows = slices.load(self.repo.state, job.record) or []
        offered = offered_slice(self.repo, self.policy, job.commit, job.record, rows, session)
        return _Offer(offered, candidates_in(offered.slice, self.policy.layers), rows)

    def _request(self, job: Job, offer: _Offer) -> str:
        subject = offer.offered.clean(job.commit.message).strip().partition("\n")[0]
        instructions = offer.offered.clean(self.model.instructions)
        return request_text(offer.offered.slice, offer.candidates, subject, self.policy.layers, instructions)

    def _store(self, job: Job, picks: Picks, through: int) -> Record | None:
        """A model takes long. Meanwhile a secret may have shown, and the record may be revised, purged or copied."""
        self.policy = load_settings(self.repo)
        offer = self._offer(job)
        picks, store, result = picks.among(offer.candidates), Store(self.repo), None
        with writer_lock.revising(self.repo.state):
            for commit, record in self._copies(job):
                revised = with_picks(record, picks, offer.offered, self.policy, through)
                rows = slices.load(self.repo.state, record) or []
                slices.replace(self.repo.state, record, with_cited_events(rows, offer.offered.slice, revised))
                store.journal.add(commit, revised)
                result = revised if commit == job.commit.id or not result else result
        return result

    def _copies(self, job: Job) -> list[tuple[str, Record]]:
        """The record as it is now, on its commit and on any that a rebase has made from that."""
        store, record_id = Store(self.repo), job.record["id"]
        notes = store.read_many(sorted({job.commit.id, *store.find([record_id]).get(record_id, [])}))
        copies = [(commit, each) for commit, note in notes.items() for each in note.records if each["id"] == record_id]
        span = known_part(job.record)["session"]
        return [
            (commit, each)
            for commit, each in copies
            if (commit == job.commit.id or known_part(each).get("session") == span)
            and not self._reason_to_skip(each, again=True)
        ]
