"""Adds to stored records what could not be known when the commit was made."""

from __future__ import annotations

import time
from dataclasses import replace

from git_provenance import agents
from git_provenance.core.captured import Captured
from git_provenance.core.record import Record, known_part, same_content, without_empty
from git_provenance.git import changes, settings_file
from git_provenance.git.repository import Commit, Repo
from git_provenance.matching import session_loader
from git_provenance.recording.pipeline import Recorder
from git_provenance.store import unfinished
from git_provenance.store.declared import TreeRun
from git_provenance.store.notes import Store
from git_provenance.store.unfinished import Unfinished

_SETTLED_AFTER = 86400  # a turn that has been silent for this long is over


def complete(capture: Recorder, commit: str = "") -> None:
    """An agent's closing message, and the result of the line that committed, come after git's hooks."""
    for waiting in unfinished.list_unfinished(capture.repo, commit):
        stored = next((found for found in agents.with_prefix(waiting.session) if found.id == waiting.session), None)
        if stored and waiting.is_behind(stored.modified):
            _complete(capture, waiting, stored)
        elif not stored or time.time() - waiting.looked > _SETTLED_AFTER:
            waiting.path.unlink(missing_ok=True)


def _complete(capture: Recorder, waiting: Unfinished, stored: agents.Stored) -> None:
    repo = capture.repo
    if capture.hurried and _begins_before_bookmark(repo, waiting, stored):
        return  # it would take the whole of a long transcript, so it is left to `show` or to the agent's own hook
    records = Store(repo).read(waiting.commit).records
    old = next((record for record in records if record["id"] == waiting.id), None)
    if not old or old.get("purged") or not repo.resolve(waiting.commit):
        waiting.path.unlink(missing_ok=True)
        return
    session = session_loader.read(repo, stored)
    change = changes.of_commit(repo, repo.commit(waiting.commit))
    if not (matches := capture.named([session], change, after=[r for r in records if r is not old])):
        return
    [match] = matches
    if not match.timeline.call:  # the transcript has lost its end, and with it perhaps a failing run
        waiting.path.unlink(missing_ok=True)
        return
    matched_by = known_part(old).get("session", {}).get("matched_by", "edits")
    [new] = capture.records(change, [replace(match, matched_by=matched_by)], [old], facts=waiting.facts)
    new.record |= {key: old[key] for key in ("captured", "lines", "gate", "cut") if key in old}  # type: ignore[typeddict-item]
    if same_content(old, new.record):
        new.record = old
    store = unfinished.save_records(repo, waiting.commit, [new])
    if not capture.hurried:  # or else it goes into the ref with the new commit's record
        store.flush()


def _begins_before_bookmark(repo: Repo, waiting: Unfinished, stored: agents.Stored) -> bool:
    skipped = session_loader.read(repo, stored).skipped
    ours = (entry.record for entry in Store(repo).journal.of(waiting.commit) if entry.record["id"] == waiting.id)
    return bool(skipped and any(record.get("session", {}).get("first", 0) < skipped.until for record in ours))


def add_run(repo: Repo, commit: Commit, run: TreeRun) -> list[Record]:
    """A check has run on exactly this commit's tree. Returns its records, which now say so."""
    from git_provenance.layers.verification import with_later_run

    policy, revised = settings_file.load_settings(repo), []
    for record in Store(repo).read(commit.id).records:
        known = known_part(record)
        if not known.get("purged") and "verification" in policy.layers:
            layer = with_later_run(known.get("verification", {}), run.as_event([]), commit.tree, policy.checks)
            revised.append(record | {"revision": record["revision"] + 1, "verification": without_empty(layer)})
    if revised:
        unfinished.save_records(repo, commit.id, map(Captured, revised)).flush()
    return revised
