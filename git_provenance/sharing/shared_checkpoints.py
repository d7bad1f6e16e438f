"""Shared checkpoints on their way to and from a remote. Their ref has no history, so a replaced one is gone."""

from __future__ import annotations

import json
from typing import cast

from git_provenance.git import settings_file
from git_provenance.git.notes_refs import CHECKPOINTS_REF
from git_provenance.git.remotes import Remote, push_targets
from git_provenance.git.repository import Repo
from git_provenance.handoff import checkpoints
from git_provenance.handoff.checkpoints import Checkpoint
from git_provenance.scrub import Scrubber
from git_provenance.scrub.fingerprints import Fingerprints
from git_provenance.sharing import incoming_records, signed_commits, transport
from git_provenance.sharing.eraser import Eraser, expire_reflogs, rewrite_fetched_ref
from git_provenance.sharing.transport import RemoteError
from git_provenance.store import free_text, notes_tree, notes_writers, purged_sessions

_ATTEMPTS = 5
_QUOTES = ("goal", "subtask", "plan", "done", "open", "reasoning", "checks", "skills")
Files = dict[str, bytes | None]


def publish(repo: Repo, remote: Remote, *, offer: bool, received: str | None = None) -> int:
    """Take what was purged or unshared off the remote and, with `offer`, put ours on. Returns how many went.

    `received` is what `receive` has just returned. It saves asking again, as the push fails if the ref has moved.
    """
    targets = push_targets(repo, remote)
    return max(_exchange(repo, target, received if targets == [remote] else None, offer=offer) for target in targets)


def _exchange(repo: Repo, remote: Remote, received: str | None, *, offer: bool) -> int:
    for attempt in range(_ATTEMPTS):
        tip = (receive(repo, remote) if attempt or received is None else received) or None
        theirs = checkpoints.in_commit(repo, tip) if tip else {}
        ours = _ours(repo, theirs) if offer else {}
        if not (files := _cleaned(repo, theirs) | ours):
            return 0
        new = signed_commits.make_notes_commit(
            repo, notes_writers.tree_with(repo, notes_writers.choose(repo), tip, files), None, may_prompt=True
        )
        try:
            transport.push(repo, remote, {CHECKPOINTS_REF: new}, {CHECKPOINTS_REF: tip or ""})
        except RemoteError:
            if attempt + 1 == _ATTEMPTS or transport.list_refs(repo, remote).get(CHECKPOINTS_REF) == tip:
                raise
        else:
            expire_reflogs(repo, [remote.fetched(CHECKPOINTS_REF)])
            return sum(data is not None for data in ours.values())
    return 0


def receive(repo: Repo, remote: Remote) -> str:
    """Returns the remote's tip, if any. A string that a teammate purged from a checkpoint of ours is purged here."""
    tip, eraser = transport.fetch_ref(repo, remote, CHECKPOINTS_REF), Eraser(repo)
    theirs, learnt = checkpoints.in_commit(repo, tip) if tip else {}, False
    for ours in checkpoints.local(repo):
        if there := checkpoints.parse(theirs.get(checkpoints.name_of(ours))):
            learnt |= incoming_records.learn(
                eraser.prints, there, set(free_text.placed(ours)) - set(free_text.placed(there))
            )
    if learnt:
        eraser.clean_clone()  # it cleans our checkpoints too
    return tip or ""


def forget(repo: Repo) -> None:
    """After a purge: take its text out of the checkpoints that are in this clone."""
    prints = Fingerprints(repo.state)
    for checkpoint in checkpoints.local(repo):
        if (kept := _without_purged(repo, prints, checkpoint)) is None:
            checkpoints.delete(repo, checkpoint)
        elif kept != checkpoint:
            checkpoints.save(repo, kept)
    for ref, tip in notes_tree.tips(repo, CHECKPOINTS_REF).items():
        rewrite_fetched_ref(repo, ref, tip, _cleaned(repo, checkpoints.in_commit(repo, tip)))


def _ours(repo: Repo, theirs: Files) -> Files:
    files: Files = {}
    scrubber = None
    for checkpoint in checkpoints.local(repo):
        name = checkpoints.name_of(checkpoint)
        there = checkpoints.parse(theirs.get(name))
        if there and there.get("at", "") >= checkpoint.get("at", ""):
            continue
        if checkpoint.get("shared"):  # scanned again on the way out, as records are
            scrubber = scrubber or Scrubber.of(settings_file.load_settings(repo))
            files[name] = json.dumps(free_text.changed(checkpoint, scrubber.scrub)).encode()
        elif there:
            files[name] = None
    return files


def _cleaned(repo: Repo, theirs: Files) -> Files:
    found = {name: checkpoint for name, data in theirs.items() if (checkpoint := checkpoints.parse(data))}
    prints = Fingerprints(repo.state)
    kept = {name: _without_purged(repo, prints, checkpoint) for name, checkpoint in found.items()}
    return {name: json.dumps(new).encode() if new else None for name, new in kept.items() if new != found[name]}


def _without_purged(repo: Repo, prints: Fingerprints, checkpoint: Checkpoint) -> Checkpoint | None:
    spans = purged_sessions.spans(repo.state, checkpoint.get("session", ""))
    if purged_sessions.WHOLE in spans:
        return None
    if len(spans) > checkpoint.get("purges", 0):  # it was made before one of the session's records was purged
        checkpoint = cast(Checkpoint, {key: value for key, value in checkpoint.items() if key not in _QUOTES})
    return cast(Checkpoint, free_text.changed(checkpoint, prints.replace))
