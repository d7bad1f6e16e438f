"""Merges a remote's notes into ours, and follows the purges that it tells of."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from git_provenance.core.record import Record, merge
from git_provenance.core.text import PURGED_MARKER
from git_provenance.git.repository import Repo
from git_provenance.scrub.fingerprints import Fingerprints
from git_provenance.scrub.known_secrets import LONGEST, SHORTEST
from git_provenance.sharing.eraser import Eraser
from git_provenance.store import free_text, note_text, notes_tree, purged_sessions, removals
from git_provenance.store.note_text import Note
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
        named = {path.removeprefix(f"{removals.FOLDER}/"): blob for path, blob in listed.files.items()}
        named = {name: blob for name, blob in named.items() if note_text.ID.fullmatch(name)}
        decoded = {
            blob: Removal.decode(data) for blob, data in notes_tree.read_blobs(repo, named.values(), removals.LIMIT)
        }
        return cls(listed, {name: removal for name, blob in named.items() if (removal := decoded.get(blob))})

    def load(self, repo: Repo, commits: Iterable[str]) -> None:
        self.notes |= notes_tree.notes_of(repo, self.listed, set(commits) - self.notes.keys())

    @property
    def records(self) -> list[Record]:
        return [record for each in self.notes.values() for record in each.records]


def merge_remote_notes(eraser: Eraser, theirs: RemoteNotes) -> int:
    """Returns how many records are new or changed here."""
    eraser.store.flush()
    _load_differing_notes(eraser, theirs)
    cleaned = _follow_removals(eraser, theirs)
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
    return received + cleaned


def count_new_records(eraser: Eraser, theirs: RemoteNotes) -> int:
    """How many records a merge would bring. It changes nothing."""
    _load_differing_notes(eraser, theirs)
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


def _follow_removals(eraser: Eraser, theirs: RemoteNotes) -> int:
    """Repeats here the purges and edits that the remote announces. Returns how many records that changed."""
    announced = dict(theirs.removed)
    for record in theirs.records:
        if record.get("purged") is True:
            announced[record["id"]] = Removal(purged=True) | theirs.removed.get(record["id"], Removal())
    news = {}
    for record_id, removal in announced.items():
        known = eraser.ledger.get(record_id)
        if removal | (known or Removal()) != known:
            news[record_id] = removal
    if not news:
        return 0
    # A purged string or session can be in any record.
    affects_all = _learn_strings(eraser, theirs, {name for name, removal in news.items() if removal.kept})
    for record_id, removal in news.items():
        eraser.ledger.add(record_id, removal)
        if removal.session:
            affects_all |= purged_sessions.add(eraser.repo.state, removal.session, purged_sessions.WHOLE)
    return len(eraser.clean_clone(None if affects_all else news))


def _learn_strings(eraser: Eraser, theirs: RemoteNotes, ids: set[str]) -> bool:
    """Whoever holds a record from before a string was purged can see what the string was, and fingerprint it too.

    So no hash of it has to be published, and its author's next commit is covered though a teammate purged it.
    """
    repo, learnt = eraser.repo, False
    if not ids:
        return False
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
        learnt |= fingerprint_blanks(eraser.fingerprints, clean, gone)
    return learnt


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
