"""Adds a check that `git provenance run` made after the commit to that commit's records."""

from __future__ import annotations

from git_provenance.core.captured import Captured
from git_provenance.core.record import Record, known_part, without_empty
from git_provenance.git import settings_file
from git_provenance.git.repository import Commit, Repo
from git_provenance.layers.verification import with_later_run
from git_provenance.store.check_runs import TreeRun
from git_provenance.store.notes import Store


def add_run(repo: Repo, commit: Commit, run: TreeRun) -> list[Record]:
    """A check has run on exactly this commit's tree. Returns its records, which now say so."""
    policy, revised = settings_file.load_settings(repo), []
    for record in Store(repo).read(commit.id).records:
        known = known_part(record)
        if not known.get("purged") and "verification" in policy.layers:
            layer = with_later_run(known.get("verification", {}), run.as_event([]), commit.tree, policy.checks)
            revised.append(record | {"revision": record["revision"] + 1, "verification": without_empty(layer)})
    if revised:
        Store(repo).save(commit.id, map(Captured, revised))
        Store(repo).flush()
    return revised
