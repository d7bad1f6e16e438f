"""Takes what has been purged out of this clone's notes, their history, the journal and the other local files."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Mapping

from git_provenance.core.record import Record, digest, known_part, merge
from git_provenance.git.notes_refs import RECORDS_REF
from git_provenance.git.repository import Repo
from git_provenance.recording.purge_rules import PurgeRules
from git_provenance.sharing import state_purge
from git_provenance.sharing.purged_objects import expire_reflogs, rewrite_fetched_ref
from git_provenance.store import free_text, notes_tree, purged_sessions, removals
from git_provenance.store.note_text import Note
from git_provenance.store.notes import Store
from git_provenance.store.removals import Removal

Change = Callable[[Record], Record]
Parsed = dict[tuple[str, ...], Note]  # by its blobs, since our ref and the fetched ones mostly have the same


class Eraser(PurgeRules):
    """Applies this clone's three rules: the ledger of removals, the purged sessions and the purged strings."""

    def __init__(self, repo: Repo) -> None:
        super().__init__(repo)
        self.store = Store(repo)
        self.refused: set[str] = set()  # commits whose notes could not be looked into
        self._revised: dict[str, Record] = {}  # by the digest of the copy that it replaces

    def clean(self, record: Record) -> Record:
        if self._revised and (revised := self._revised.get(digest(record))):
            return self.ledger.apply(revised)
        return self.ledger.apply(self.without_purged_strings(record))

    def clean_note(self, note: Note) -> Note:
        return Note(merge(map(self.clean, note.records)), [*map(self.fingerprints.replace, note.others)], note.problems)

    def clean_clone(
        self, ids: Collection[str] | None = None, changes: Mapping[str, Change] = {}, *, fetched: bool = False
    ) -> set[str]:
        """Clean the records with these ids, or all, and also make `changes` to every copy of those it names.

        With `fetched`, also what came from remotes. Returns the ids of the records that were not clean.
        """
        tips = {ref: tip for ref, tip in notes_tree.tips(self.repo).items() if fetched or ref == RECORDS_REF}
        parsed: Parsed = {}
        notes = {tip: self._read_notes(tip, ids, parsed) for tip in set(tips.values())}
        entries = [entry for entry in self.store.journal.everything() if ids is None or entry.record["id"] in ids]
        noted = (record for each in notes.values() for note, _ in each.values() for record in note.records)
        copies: dict[str, list[Record]] = {}
        for record in (*noted, *(entry.record for entry in entries)):
            copies.setdefault(record["id"], []).append(record)
        for record_id, records in copies.items():  # the ledger first: from then on a crash loses nothing
            self._enter_in_ledger(records, changes.get(record_id))
        dirty = {name for name, records in copies.items() if any(self.clean(each) != each for each in records)}

        for entry in entries:
            if (clean := self.clean(entry.record)) != entry.record:
                self.store.journal.replace(entry, clean)
        state_purge.purge_local_files(self.repo, self.fingerprints, self.clean)
        if not (dirty or fetched):
            return dirty

        def files(tip: str | None) -> notes_tree.Files:
            return self._rewritten_notes(notes[tip] if tip in notes else self._read_notes(tip, ids, parsed))

        self.store.update(files, forget_history=True)
        for ref, tip in tips.items():
            if ref != RECORDS_REF:
                rewrite_fetched_ref(self.repo, ref, tip, files(tip))
        expire_reflogs(self.repo, [RECORDS_REF])
        return dirty

    def _read_notes(
        self, tip: str | None, ids: Collection[str] | None, parsed: Parsed
    ) -> dict[str, tuple[Note, Iterable[str]]]:
        """By commit: each note that holds one of `ids`, or every note, with its paths in the tree."""
        listed = notes_tree.listing(self.repo, tip)
        held = (
            set(listed.notes)
            if ids is None
            else set().union(*notes_tree.commits_holding(self.repo, [listed], ids).values())
        )
        blobs = {commit: tuple(listed.blobs_of(commit)) for commit in held}
        unread = notes_tree.notes_of(self.repo, listed, (commit for commit in held if blobs[commit] not in parsed))
        parsed |= {blobs[commit]: note for commit, note in unread.items()}
        notes = {commit: parsed[blobs[commit]] for commit in held}
        self.refused |= {commit for commit, note in notes.items() if note.refused}
        return {commit: (note, listed.notes[commit]) for commit, note in notes.items() if not note.refused}

    def _rewritten_notes(self, notes: Mapping[str, tuple[Note, Iterable[str]]]) -> notes_tree.Files:
        files: notes_tree.Files = {}
        for commit, (note, paths) in notes.items():
            if (clean := self.clean_note(note)) != note or len([*paths]) > 1:  # one copy may have hidden another
                files |= notes_tree.files_for_note(commit, clean, paths, at_any_size=True)
        return files

    def _enter_in_ledger(self, copies: list[Record], change: Change | None) -> None:
        """Notes what all the copies of one record must lose."""
        record_id = copies[0]["id"]
        if session := next(filter(None, map(self._purged_session, copies)), ""):
            self.ledger.add(record_id, Removal(True, session))
        removal = self.ledger.get(record_id) or Removal()
        if removal.purged:
            for known in map(known_part, copies):
                span = known.get("session", {})
                if {"id", "first", "last"} <= span.keys():
                    hashed = purged_sessions.session_hash(span["id"])
                    purged_sessions.add(self.repo.state, hashed, (span["first"], span["last"]))
        elif change or any(map(self.holds_unlisted_purge, copies)):
            self._revise([each for each in copies if not each.get("purged")], change or (lambda r: r), removal)

    def _revise(self, copies: list[Record], change: Change, earlier: Removal) -> None:
        mark, kept = os.urandom(4).hex(), set[str]()
        for record in copies:
            new = removals.marked(change(self.without_purged_strings(earlier.apply(record))), [mark])
            self._revised[digest(record)] = new | {"revision": record["revision"] + 1}
            kept.update(map(removals.text_hash, free_text.all_texts(new)))
        if copies:  # earlier cleanings forget the texts that go now, or their hashes could be used to guess them
            self.ledger.add(copies[0]["id"], Removal(kept=dict.fromkeys([mark, *earlier.kept], frozenset(kept))))
