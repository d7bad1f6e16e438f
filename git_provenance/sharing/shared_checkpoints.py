"""What a sync takes from a remote's checkpoints, and what it changes there."""

from __future__ import annotations

import json

from git_provenance.git import settings_file
from git_provenance.git.notes_refs import CHECKPOINTS_REF
from git_provenance.git.repository import Repo
from git_provenance.handoff import checkpoints
from git_provenance.handoff.checkpoints import Checkpoint
from git_provenance.scrub.scrubber import Scrubber
from git_provenance.sharing import incoming_records
from git_provenance.sharing.eraser import Eraser
from git_provenance.sharing.publication import Publication
from git_provenance.store import free_text
from git_provenance.store.notes_tree import Files


def learn_purged_strings(eraser: Eraser, tip: str | None) -> None:
    """A string that a teammate purged from a checkpoint of ours is purged here too."""
    theirs, learnt = checkpoints.in_commit(eraser.repo, tip), False
    for ours in checkpoints.local(eraser.repo):
        if published := theirs.get(checkpoints.name_of(ours)):
            gone = set(free_text.texts_with_places(ours)) - set(free_text.texts_with_places(published))
            learnt |= incoming_records.fingerprint_blanks(eraser.fingerprints, published, gone)
    if learnt:
        eraser.clean_clone()


def pack(eraser: Eraser, publication: Publication, tip: str | None, *, offer_new: bool) -> None:
    """Takes what was purged off the remote. With `offer_new`, also puts ours on, and withdraws the unshared."""
    theirs = checkpoints.in_commit(eraser.repo, tip)
    files = publication.files_for(CHECKPOINTS_REF)
    files |= purge_changes(eraser, theirs)
    if offer_new:
        files |= _own_changes(eraser.repo, theirs)


def purge_changes(eraser: Eraser, published: dict[str, Checkpoint]) -> Files:
    """What to rewrite or remove so that these checkpoints hold nothing that was purged."""
    files: Files = {}
    for name, checkpoint in published.items():
        kept = free_text.map_texts(
            checkpoints.without_purged_quotes(eraser.repo, checkpoint), eraser.fingerprints.replace
        )
        if kept != checkpoint:
            files[name] = _encode(kept) if kept else None
    return files


def _own_changes(repo: Repo, theirs: dict[str, Checkpoint]) -> Files:
    files: Files = {}
    scrubber = None
    for checkpoint in checkpoints.local(repo):
        name = checkpoints.name_of(checkpoint)
        if name in theirs and theirs[name].get("at", "") >= checkpoint.get("at", ""):
            continue
        if checkpoint.get("shared"):  # scanned again on the way out, as records are
            scrubber = scrubber or Scrubber.of(settings_file.load_settings(repo))
            files[name] = _encode(free_text.map_texts(checkpoint, scrubber.scrub))
        elif name in theirs:
            files[name] = None
    return files


def _encode(checkpoint: Checkpoint) -> bytes:
    return json.dumps(checkpoint).encode()
