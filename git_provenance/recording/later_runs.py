"""Adds a check that `git provenance run` made after the commit to that commit's records."""

from __future__ import annotations

from collections.abc import Sequence

from git_provenance.core.record import Record, known_part, without_empty
from git_provenance.core.record_with_slice import RecordWithSlice
from git_provenance.core.settings import Settings
from git_provenance.git.repository import Commit, Repo
from git_provenance.layers.verification.layer_update import with_later_run
from git_provenance.store import writer_lock
from git_provenance.store.check_runs import TreeRun
from git_provenance.store.notes import Store


def add_run(repo: Repo, commit: Commit, runs: Sequence[TreeRun], policy: Settings) -> list[Record]:
    """`runs` saw exactly this commit's tree, and the last is new. Returns the records that now say so."""
    events, revised = [run.as_event([]) for run in runs], []
    with writer_lock.revising(repo.state):
        for record in Store(repo).read(commit.id).records:
            known = known_part(record)
            if not known.get("purged") and "verification" in policy.layers:
                layer = with_later_run(known.get("verification", {}), events, commit.tree, policy.checks)
                revised.append(record | {"revision": record["revision"] + 1, "verification": without_empty(layer)})
        Store(repo).save(commit.id, map(RecordWithSlice, revised))
    if revised:
        Store(repo).flush()
    return revised
