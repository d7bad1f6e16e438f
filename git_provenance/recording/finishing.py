"""The one entry point that finishes what earlier runs left undone. Readers, pushes and hooks all call it first."""

from __future__ import annotations

import logging
from collections.abc import Callable

from git_provenance.core.errors import ProvenanceError, cause_of
from git_provenance.git.repository import Commit, Repo
from git_provenance.recording import draft_storage, later_evidence, lost_records
from git_provenance.store import notes_repair
from git_provenance.store.notes import Waiting

_log = logging.getLogger(__name__)


def finish_records(repo: Repo, commit: Commit | None = None, *, commit_is_waiting: bool = False) -> None:
    """Stores drafts and the journal, remakes the records that `commit` names but lacks, and adds closing messages.

    With nothing to do it changes nothing, and a step that fails is a warning. While a new commit is waiting for us,
    slow work is left to a later call.
    """
    steps: list[Callable[[], object]] = [
        lambda: notes_repair.repair_recent_writes(repo),
        lambda: draft_storage.store_left_drafts(repo),
        lambda: draft_storage.flush_unless_locked(repo),
        lambda: lost_records.remake_up_to(repo, commit),
        lambda: later_evidence.complete_records(repo, commit_is_waiting=commit_is_waiting),
    ]
    for step in steps:
        try:
            step()
        except Waiting as error:
            _log.warning("%s", error)
        except (ProvenanceError, OSError) as error:
            _log.warning("an earlier commit's record is not up to date yet: %s", cause_of(error))
