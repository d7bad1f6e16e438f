"""`purge`: removes a commit's records, a session or a string from this clone and, if asked, from a remote."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from git_provenance import agents
from git_provenance.core.errors import ProvenanceError, UsageError
from git_provenance.core.record import Record, known_part
from git_provenance.core.text import PURGED_MARKER, count, one_line
from git_provenance.git.notes_refs import CHECKPOINTS_REF, SLICES_REF
from git_provenance.git.remotes import Remote
from git_provenance.git.repository import Commit, Repo
from git_provenance.git.trailers import record_ids_in
from git_provenance.handoff import checkpoints, handoff_files
from git_provenance.recording import lookup
from git_provenance.scrub.known_secrets import LONGEST, SHORTEST
from git_provenance.sharing import outgoing_records, shared_checkpoints
from git_provenance.sharing.eraser import Eraser
from git_provenance.sharing.purged_objects import delete_unreachable_blobs, rewrite_fetched_ref
from git_provenance.sharing.sync import Mode, sync_remote
from git_provenance.store import notes_tree, purged_sessions
from git_provenance.store.notes import Store
from git_provenance.store.removals import Removal

_log = logging.getLogger(__name__)
_SHORTEST_PREFIX = 6


@dataclass(frozen=True)
class PurgeTarget:
    description: str  # safe to print
    ids: Sequence[str] = ()
    session: str = ""
    string: str = ""


def target_for_commit(repo: Repo, commit: Commit) -> PurgeTarget:
    ids = [record["id"] for record in records_to_change(repo, commit)] or record_ids_in(commit.message)
    if not ids:
        raise ProvenanceError(f"{commit.id[:7]} has no record to purge.")
    return PurgeTarget(f"{count(len(ids), 'record')} of {commit.id[:7]}", ids=ids)


def target_for_session(repo: Repo, name: str) -> PurgeTarget:
    session = _whole_session_id(repo, name)
    return PurgeTarget(f"session {one_line(session)}", session=session)


def target_for_string(text: str) -> PurgeTarget:
    text = text.strip()
    if not SHORTEST <= len(text) <= LONGEST:
        raise UsageError(
            f"the string must have {SHORTEST} to {LONGEST} characters. Give a short one with the text around it, "
            "or purge the whole record with `git provenance purge REV`."
        )
    if text in PURGED_MARKER:
        raise UsageError(f"that string is part of {PURGED_MARKER}, which takes the place of purged strings.")
    return PurgeTarget("that string", string=text)


def purge_target(repo: Repo, target: PurgeTarget, remote: Remote | None, purged_here: Callable[[int], None]) -> None:
    """`purged_here` hears how many records changed in this clone, before the remote has a chance to fail."""
    changed = _purge_clone(Eraser(repo), target)
    try:
        purged_here(changed)
        if remote:
            sync_remote(repo, remote, Mode.PURGE)
    finally:
        delete_unreachable_blobs(repo)  # last, because the sync fetches the remote's old notes again
        if handed_off := handoff_files.files_with_our_block(repo):
            where = ", ".join(handed_off)
            _log.warning("what was purged may still be in %s. Delete our block there, or write it again.", where)


def records_to_change(repo: Repo, commit: Commit) -> list[Record]:
    """The stored note comes first: the look-up leaves out a record that does not fit its commit."""
    return Store(repo).read(commit.id).records or lookup.read_many(repo, [commit])[commit.id].records


def _purge_clone(eraser: Eraser, target: PurgeTarget) -> int:
    repo = eraser.repo
    for record_id in target.ids:
        eraser.ledger.add(record_id, Removal(purged=True))
    if target.session:
        purged_sessions.add(repo.state, purged_sessions.session_hash(target.session), purged_sessions.WHOLE)
    if target.string:
        eraser.fingerprints.add(target.string)
    changed = eraser.clean_clone(target.ids or None, fetched=True)
    for ref, tip in notes_tree.tips(repo, SLICES_REF).items():
        withdrawn = outgoing_records.withdrawn_transcripts(eraser, tip, search=bool(target.string))
        rewrite_fetched_ref(repo, ref, tip, dict.fromkeys(withdrawn))
    for ref, tip in notes_tree.tips(repo, CHECKPOINTS_REF).items():
        rewrite_fetched_ref(repo, ref, tip, shared_checkpoints.purge_changes(eraser, checkpoints.in_commit(repo, tip)))
    for commit in sorted(eraser.refused):
        _log.warning("the note of %s is too large to look into.", commit[:7])
    return len(changed)


def _whole_session_id(repo: Repo, name: str) -> str:
    """The session may have no record yet, or only purged ones."""
    if purged_sessions.is_purged(repo.state, name):
        return name
    store = Store(repo)
    records = (known_part(record) for note in store.read_many(store.commits()).values() for record in note.records)
    known = {record.get("session", {}).get("id", "") for record in records} - {""}
    if name in known:
        return name
    if len(name) >= _SHORTEST_PREFIX:
        known |= {stored.id for stored in agents.with_prefix(name)}
        found = [each for each in known if each.startswith(name)]
        if len(found) == 1:
            return found[0]
        if found:
            raise UsageError(f"{len(found)} sessions start with {name!r}; give more of the id.")
    raise ProvenanceError(f"no record here is of session {name!r}. `git provenance show --format json` gives the id.")
