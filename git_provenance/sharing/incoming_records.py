"""Merges a remote's notes into ours, and follows the purges that it tells of."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from git_provenance.core.record import Record, merge
from git_provenance.core.text import PURGED_MARKER
from git_provenance.git.repository import Repo
from git_provenance.recording.announced_purges import learn_from_sync
from git_provenance.scrub.fingerprints import Fingerprints
from git_provenance.scrub.known_secrets import LONGEST, SHORTEST
from git_provenance.sharing import teammate_purges
from git_provenance.sharing.eraser import Eraser
from git_provenance.store import free_text, notes_tree, removals
from git_provenance.store.note_text import Note
from git_provenance.store.purged_sessions import session_of
from git_provenance.store.removals import Removal


@dataclass
class RemoteNotes:
    """A remote's notes commit, parsed only where it differs from ours."""

    listed: notes_tree.Listing
    removed: dict[str, Removal]
    notes: dict[str, Note] = field(default_factory=dict)
    holding_purged: set[str] = field(default_factory=set)  # ids of its records that hold something purged here

    @classmethod
    def read(cls, repo: Repo, tip: str | None) -> RemoteNotes:
        listed = notes_tree.listing(repo, tip)
        return cls(listed, removals.in_listing(repo, listed))

    def load(self, repo: Repo, commits: Iterable[str]) -> None:
        self.notes |= notes_tree.notes_of(repo, self.listed, set(commits) - self.notes.keys())

    @property
    def records(self) -> list[Record]:
        return [record for each in self.notes.values() for record in each.records]


def merge_remote_notes(eraser: Eraser, theirs: RemoteNotes, label: str) -> int:
    """Returns how many records are new or changed here. `label` names the remote in messages."""
    eraser.store.flush()
    _load_differing_notes(eraser, theirs)
    cleaned = _follow_removals(eraser, theirs, label)
    eraser.note_purged_records(record for record in theirs.records if eraser.ledger.get(record["id"]))
    received = 0

    def changes(tip: str | None) -> notes_tree.Files:
        nonlocal received
        files, received = _merged_notes(eraser, theirs, tip)
        return files

    if theirs.notes:
        eraser.store.update(changes)
    theirs.holding_purged = {record["id"] for record in theirs.records if eraser.holds_unlisted_purge(record)}
    if theirs.holding_purged:
        eraser.clean_clone(theirs.holding_purged)
    teammate_purges.report_holds(eraser)
    return received + cleaned


def count_new_records(eraser: Eraser, theirs: RemoteNotes, label: str) -> int:
    """How many records a merge would bring, and what it would say of purges. It changes nothing."""
    _load_differing_notes(eraser, theirs)
    news = _new_removals(eraser, theirs)
    purges = {name: removal for name, removal in news.items() if removal.purged}
    teammate_purges.report_removals(label, news, _commits_with_copies(eraser, news), dry_run=True)
    teammate_purges.hold_sessions(eraser, news, dry_run=True)
    teammate_purges.report_holds(eraser, purges, teammate_purges.unpublished_revisions(eraser, purges, theirs.records))
    return _merged_notes(eraser, theirs, eraser.store.tip())[1]


def _load_differing_notes(eraser: Eraser, theirs: RemoteNotes) -> None:
    ours = notes_tree.listing(eraser.repo, eraser.store.tip())
    theirs.load(eraser.repo, (c for c in theirs.listed.notes if theirs.listed.blobs_of(c) != ours.blobs_of(c)))


def _merged_notes(eraser: Eraser, theirs: RemoteNotes, tip: str | None) -> tuple[notes_tree.Files, int]:
    """What to write on top of our notes commit `tip`, and how many records are new or changed in that."""
    listed = notes_tree.listing(eraser.repo, tip)
    files: notes_tree.Files = {}
    received = 0
    for commit, old in notes_tree.notes_of(eraser.repo, listed, theirs.notes).items():
        merged = merge(map(eraser.ledger.apply, [*old.records, *theirs.notes[commit].records]))
        if merged == old.records or old.refused:
            continue
        if written := notes_tree.files_for_note(commit, Note(merged, old.others), listed.notes.get(commit, ())):
            files |= written
            received += sum(record not in old.records for record in merged)
    return files, received


def _new_removals(eraser: Eraser, theirs: RemoteNotes) -> dict[str, Removal]:
    """What the remote announces and the ledger does not know."""
    announced = dict(theirs.removed)
    for record in theirs.records:
        if record.get("purged") is True:
            announced[record["id"]] = Removal(purged=True) | theirs.removed.get(record["id"], Removal())
    news = {}
    for record_id, removal in announced.items():
        known = eraser.ledger.get(record_id)
        if removal | (known or Removal()) != known:
            news[record_id] = removal
    return news


def _commits_with_copies(eraser: Eraser, news: Mapping[str, Removal]) -> dict[str, list[str]]:
    """By record id: where our own notes have a copy that the news would change."""
    listed = notes_tree.listing(eraser.repo, eraser.store.tip()) if news else notes_tree.Listing()
    holding = {commit for each in notes_tree.commits_holding(eraser.repo, [listed], news).values() for commit in each}
    found: dict[str, list[str]] = {}
    for commit, note in notes_tree.notes_of(eraser.repo, listed, holding).items():
        for record in note.records:
            if record["id"] in news and news[record["id"]].apply(record) != record:
                found.setdefault(record["id"], []).append(commit)
    return found


def _follow_removals(eraser: Eraser, theirs: RemoteNotes, label: str) -> int:
    """Repeats here the purges and edits that the remote announces. Returns how many records that changed."""
    if not (news := _new_removals(eraser, theirs)):
        return 0
    teammate_purges.report_removals(label, news, _commits_with_copies(eraser, news), dry_run=False)
    # All is learnt, and what was never published is made safe, before the ledger changes any copy of ours.
    _learn_strings(eraser, theirs, {name for name, removal in news.items() if removal.kept})
    own_sessions = {session_of(entry.record) for entry in eraser.store.journal.everything()} - {""}
    learn_from_sync(eraser.repo, own_sessions)
    eraser.fingerprints = Fingerprints(eraser.repo.state)
    teammate_purges.hold_sessions(eraser, news, dry_run=False)
    revisions = teammate_purges.unpublished_revisions(eraser, news, theirs.records)
    teammate_purges.keep_revisions(eraser, news, revisions, theirs.records)
    teammate_purges.keep_withheld_layers(eraser, news, theirs.records)
    for record_id, removal in news.items():
        eraser.ledger.add(record_id, removal)
    return len(eraser.clean_clone())  # purged text can be in any record


def _learn_strings(eraser: Eraser, theirs: RemoteNotes, ids: set[str]) -> None:
    """Whoever holds a record from before a string was purged can see what the string was, and fingerprint it too.

    So no hash of it has to be published, and its author's next commit is covered though a teammate purged it.
    """
    repo = eraser.repo
    if not ids:
        return
    listed = notes_tree.listing(repo, eraser.store.tip())
    held = {commit for commits in notes_tree.commits_holding(repo, [listed], ids).values() for commit in commits}
    ours = [record for each in notes_tree.notes_of(repo, listed, held).values() for record in each.records]
    ours += [entry.record for entry in eraser.store.journal.everything()]
    for clean in (record for record in theirs.records if record["id"] in ids):
        kept = frozenset.intersection(*theirs.removed[clean["id"]].kept.values())
        gone = {
            (place, text)
            for record in ours
            if record["id"] == clean["id"]
            for place, text in free_text.texts_with_places(record)
            if removals.text_hash(text) not in kept
        }
        fingerprint_blanks(eraser.fingerprints, clean, gone)


def fingerprint_blanks(prints: Fingerprints, clean: object, gone: set[tuple[str, str]]) -> bool:
    """Fingerprints what the texts in `gone`, each with its place, have where `clean` has blanks. True if any is new."""
    learnt = False
    for place, template in free_text.texts_with_places(clean):
        if PURGED_MARKER not in template:
            continue
        fillings = {tuple(free_text.texts_in_blanks(template, text)) for where, text in gone if where == place} - {()}
        for value in fillings.pop() if len(fillings) == 1 else ():
            if SHORTEST <= len(value) <= LONGEST and "[REDACTED" not in value:
                learnt |= prints.add(value)
    return learnt
