"""The process that a commit leaves behind: it waits for the agent's closing message, then makes one request."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Sequence

from git_provenance import agents
from git_provenance.core import clock, system
from git_provenance.core.record import Record, known_part
from git_provenance.core.state_registry import REQUEST_LOCK
from git_provenance.git.repository import Repo
from git_provenance.recording.finishing import finish_records
from git_provenance.recording.summarizer import open_requests
from git_provenance.recording.summarizer.after_commit import SETTING
from git_provenance.recording.summarizer.model_command import ModelCommand
from git_provenance.recording.summarizer.record_summarizer import RecordSummarizer
from git_provenance.store import slices, unfinished
from git_provenance.store.notes import Store

_log = logging.getLogger(__name__)
# Seconds for which the transcript must have stood still: after words of the agent's, and after anything else.
_QUIET_AFTER_WORDS, _QUIET_OTHERWISE = 4, 20
_LONGEST_WAIT, _POLL = 300, 0.5


def summarize_when_finished(repo: Repo, commit: str, ids: Sequence[str], describe: Callable[[Exception], str]) -> None:
    """`describe` words a failure without quoting a transcript."""
    for record_id in ids:
        try:
            _wait_for_closing_message(repo, record_id)
            with repo.files(REQUEST_LOCK).open_to_append() as lock:
                while not system.try_to_lock(lock.fileno()):  # a series of commits must not start a crowd of models
                    time.sleep(_POLL)
                _summarize(Repo.discover(repo.top, repo.env), record_id)  # afresh: the consent may have ended
            open_requests.close(repo, record_id)
        except Exception as error:
            _log.info("the summarizer failed for %s.", commit[:7], exc_info=True)
            open_requests.note(repo, record_id, commit, describe(error))


def _summarize(repo: Repo, record_id: str) -> None:
    finish_records(repo)
    if repo.enabled(SETTING) and (latest := _latest_copy(repo, record_id)):
        commit, record = latest
        summarizer = RecordSummarizer(repo, ModelCommand.configured(repo))
        [job] = summarizer.plan([(repo.commit(commit), record)])
        if not job.skipped:
            summarizer.summarize(job)


def _latest_copy(repo: Repo, record_id: str) -> tuple[str, Record] | None:
    """An amend keeps the id, so a commit and the amend that soon follows it share one request."""
    store = Store(repo)
    notes = store.read_many([each for each in store.find([record_id]).get(record_id, []) if repo.resolve(each)])
    copies = [(commit, each) for commit, note in notes.items() for each in note.records if each["id"] == record_id]
    return max(copies, key=lambda copy: (_last_line(copy[1]), copy[1]["revision"]), default=None)


def _wait_for_closing_message(repo: Repo, record_id: str) -> None:
    """It comes after the commit, and often has the best reasons. What comes even later is left to the rules."""
    deadline, read_at, patience = time.monotonic() + _LONGEST_WAIT, None, 0.0
    while time.monotonic() < deadline:
        sessions = [each.session for each in unfinished.listed(repo) if each.id == record_id]
        modified = [each.modified for name in sessions[:1] for each in agents.with_prefix(name) if each.id == name]
        if not modified:
            return
        quiet = clock.now() - max(modified)
        if quiet >= _QUIET_AFTER_WORDS and read_at != max(modified):
            read_at = max(modified)
            repo.close()  # what it knows of the refs is old
            finish_records(repo)
            patience = _patience(repo, record_id)
        if read_at == max(modified) and quiet >= patience:
            return
        time.sleep(_POLL)


def _patience(repo: Repo, record_id: str) -> float:
    """For how long a silent transcript may yet go on, by what came last in it."""
    _, record = _latest_copy(repo, record_id) or ("", None)
    rows = (slices.load(repo.state, record) or []) if record else []
    if not (record and rows and rows[-1]["at"] > _last_line(record)):
        return _QUIET_OTHERWISE
    if rows[-1].get("outcome") == "pending":  # a push, say
        return _LONGEST_WAIT
    return _QUIET_AFTER_WORDS if rows[-1]["type"] == "message" else _QUIET_OTHERWISE


def _last_line(record: Record) -> int:
    return known_part(record).get("session", {}).get("last", 0)
