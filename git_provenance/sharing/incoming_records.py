"""Merges a remote's notes into ours, and follows the purges that it tells of."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from git_provenance.core import text
from git_provenance.core.record import Record, merge
from git_provenance.git.repository import Repo
from git_provenance.scrub.fingerprints import Fingerprints
from git_provenance.scrub.known import LONGEST, SHORTEST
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

    @classmethod
    def read(cls, repo: Repo, tip: str | None) -> RemoteNotes:
        listed = notes_tree.listing(repo, tip)
        named = {path.removeprefix(f"{removals.FOLDER}/"): blob for path, blob in listed.files.items()}
        named = {name: blob for name, blob in named.items() if note_text.ID.fullmatch(name)}
        decoded = {
            blob: Removal.decode(data) for blob, data in notes_tree.contents(repo, named.values(), removals.LIMIT)
        }
        return cls(listed, {name: removal for name, blob in named.items() if (removal := decoded.get(blob))})

    def load(self, repo: Repo, commits: Iterable[str]) -> None:
        self.notes |= notes_tree.notes_of(repo, self.listed, set(commits) - self.notes.keys())

    @property
    def records(self) -> list[Record]:
        return [record for each in self.notes.values() for record in each.records]


def merge_remote_notes(eraser: Eraser, theirs: RemoteNotes) -> tuple[int, set[str]]:
    """Returns how many records are new or changed here, and the ids of those that brought something purged."""
    repo, store = eraser.repo, eraser.store
    store.flush()
    ours = notes_tree.listing(repo, store.tip())
    theirs.load(repo, (c for c in theirs.listed.notes if theirs.listed.blobs_of(c) != ours.blobs_of(c)))
    changed = _follow_removals(eraser, theirs)
    received = 0

    def changes(tip: str | None) -> notes_tree.Files:
        nonlocal received
        listed, received = notes_tree.listing(repo, tip), 0
        files: notes_tree.Files = {}
        for commit, old in notes_tree.notes_of(repo, listed, theirs.notes).items():
            merged = merge(map(eraser.ledger.apply, [*old.records, *theirs.notes[commit].records]))
            if merged != old.records and not old.refused:
                files |= (written := notes_tree.placing(commit, Note(merged, old.others), listed.notes.get(commit, ())))
                received += sum(record not in old.records for record in merged) if written else 0
        return files

    if theirs.notes:
        store.update(changes)
    if returned := {record["id"] for record in theirs.records if eraser.slipped_through(record)}:
        eraser.clean_clone(returned)
    return received + changed, returned


def _follow_removals(eraser: Eraser, theirs: RemoteNotes) -> int:
    told = theirs.removed | {
        record["id"]: Removal(True) | theirs.removed.get(record["id"], Removal())
        for record in theirs.records
        if record.get("purged") is True
    }
    ledger = eraser.ledger
    news = {name: new for name, new in told.items() if new | ((old := ledger.get(name)) or Removal()) != old}
    if not news:
        return 0
    everywhere = _learn_strings(eraser, theirs, {name for name, removal in news.items() if removal.kept})
    for record_id, removal in news.items():
        ledger.add(record_id, removal)
        everywhere |= bool(removal.session) and purged_sessions.add(
            eraser.repo.state, removal.session, purged_sessions.WHOLE
        )
    return len(eraser.clean_clone(None if everywhere else news))


def _learn_strings(eraser: Eraser, theirs: RemoteNotes, ids: set[str]) -> bool:
    """Whoever holds a record from before a string was purged can see what the string was, and fingerprint it too.

    So no hash of it has to be published, and its author's next commit is covered though a teammate purged it.
    """
    repo, learnt = eraser.repo, False
    if not ids:
        return False
    listed = notes_tree.listing(repo, eraser.store.tip())
    held = {commit for commits in notes_tree.holding(repo, [listed], ids).values() for commit in commits}
    ours = [record for each in notes_tree.notes_of(repo, listed, held).values() for record in each.records]
    ours += [entry.record for entry in eraser.store.journal.everything()]
    for clean in (record for record in theirs.records if record["id"] in ids):
        kept = frozenset.intersection(*theirs.removed[clean["id"]].kept.values())
        gone = {
            (place, text)
            for record in ours
            if record["id"] == clean["id"]
            for place, text in free_text.placed(record)
            if removals.text_hash(text) not in kept
        }
        learnt |= learn(eraser.prints, clean, gone)
    return learnt


def learn(prints: Fingerprints, clean: object, gone: set[tuple[str, str]]) -> bool:
    """Fingerprint what the texts in `gone`, each with its place, have where `clean` has blanks."""
    learnt = False
    for place, template in (pair for pair in free_text.placed(clean) if text.PURGED_MARKER in pair[1]):
        fits = {found for where, text in gone if where == place and (found := tuple(free_text.gaps(template, text)))}
        for value in fits.pop() if len(fits) == 1 else ():
            if SHORTEST <= len(value) <= LONGEST and "[REDACTED" not in value:
                learnt |= prints.add(value)
    return learnt
