"""Takes what has been purged out of this clone's notes, their history, the journal and the other local files."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path

from git_provenance.core.errors import ProvenanceError
from git_provenance.core.record import FORMAT, Record, digest, known_part, merge
from git_provenance.git.notes_refs import RECORDS_REF
from git_provenance.git.repository import Repo
from git_provenance.git.runner import decode, encode
from git_provenance.recording.purge_rules import PurgeRules
from git_provenance.sharing import foreign_text, state_purge, whole_notes
from git_provenance.sharing.purged_objects import expire_reflogs, rewrite_fetched_ref
from git_provenance.sharing.whole_notes import WholeNote, WholeNotes
from git_provenance.store import free_text, note_text, notes_tree, purged_sessions, removals, slices
from git_provenance.store.dropped_quotes import DroppedQuotes
from git_provenance.store.note_text import Note
from git_provenance.store.notes import Store
from git_provenance.store.purged_sessions import session_hash, session_of
from git_provenance.store.removals import LINES, Place, Removal

Change = Callable[[Record], Record]
_ANY_ID = r"""\bid["']?: *["']?([\w.-]+)"""  # in text that is not parsed, a record's or its session's


class Eraser(PurgeRules):
    """Applies this clone's rules: the ledger of removals, the purged sessions and strings, and the dropped quotes."""

    def __init__(self, repo: Repo) -> None:
        super().__init__(repo)
        self.store = Store(repo)
        self.stuck_files: set[Path] = set()  # local files that could be neither cleaned nor deleted
        self.purged_records: list[Record] = []  # as they were before this run purged them
        self._notes = WholeNotes(repo)
        self._revised: dict[str, Record] = {}  # by the digest of the copy that it replaces

    def clean(self, record: Record) -> Record:
        if self._revised and (revised := self._revised.get(digest(record))):
            return self.ledger.apply(revised)
        return self.ledger.apply(self.without_purged_text(record))

    def replace_copies(self, old: Record, new: Record) -> None:
        """From now on `clean` gives `new` for `old`, so `clean_clone` puts it in the place of every copy."""
        self._revised[digest(old)] = new

    def clean_note(self, note: Note) -> Note:
        records, others = [*map(self.clean, note.records)], []
        for part in note.others:
            names = set(re.findall(_ANY_ID, part))
            ids = note_text.ids(encode(part))
            is_purged = any(purged_sessions.is_purged(self.repo.state, name) for name in names)
            if ids and (is_purged or any((self.ledger.get(name) or Removal()).purged for name in ids)):
                records += [{"provenance": FORMAT, "id": name, "revision": 1, "purged": True} for name in sorted(ids)]
            else:
                cut = DroppedQuotes(self.repo.state, names).cut_text(part)
                others.append(foreign_text.without_strings(cut, self.fingerprints))
        return Note(merge(records), others, note.problems)

    def clean_clone(
        self, ids: Collection[str] | None = None, changes: Mapping[str, Change] = {}, *, fetched: bool = False
    ) -> set[str]:
        """Clean the records with these ids, or all, and also make `changes` to every copy of those it names.

        With `fetched`, also what came from remotes. Returns the ids of the records that were not clean.
        """
        tips = {ref: tip for ref, tip in notes_tree.tips(self.repo).items() if fetched or ref == RECORDS_REF}
        notes = {tip: self._read_notes(tip, ids) for tip in set(tips.values())}
        entries = [entry for entry in self.store.journal.everything() if ids is None or entry.record["id"] in ids]
        noted = (record for each in notes.values() for whole in each.values() for record in whole.note.records)
        copies: dict[str, list[Record]] = {}
        for record in (*noted, *(entry.record for entry in entries)):
            copies.setdefault(record["id"], []).append(record)
        # The ledger first: from then on a crash loses nothing. What a purged record leaves behind bears on the others.
        self.note_purged_records(record for records in copies.values() for record in records)
        for record_id, records in copies.items():
            self._revise(records, changes.get(record_id))
        dirty = {name for name, records in copies.items() if any(self.clean(each) != each for each in records)}

        for entry in entries:
            self._clean_slice(entry.record)
            if (clean := self.clean(entry.record)) != entry.record:
                self.store.journal.replace(entry, clean)
        self.stuck_files |= state_purge.purge_local_files(self, self.clean)
        if not (dirty or fetched):
            return dirty

        def files(tip: str | None) -> notes_tree.Files:
            return self._rewritten_notes(notes[tip] if tip in notes else self._read_notes(tip, ids))

        self.store.update(files, forget_history=True)
        for ref, tip in tips.items():
            if ref != RECORDS_REF:
                rewrite_fetched_ref(self.repo, ref, tip, files(tip))
        expire_reflogs(self.repo, [RECORDS_REF])
        return dirty

    def cleaned_notes(self, listed: notes_tree.Listing, commits: Iterable[str]) -> notes_tree.Files:
        """What to write so that the notes of these commits hold nothing that was purged."""
        return self._rewritten_notes(self._notes.read(listed, commits))

    def cleaned_files(self, listed: notes_tree.Listing) -> notes_tree.Files:
        """The same for purged strings in the files of a tree that are not notes, whatever their format."""
        paths = {path: blob for path, blob in listed.files.items() if self.fingerprints}
        cleaned = {}
        for blob, data in notes_tree.read_blobs(self.repo, paths.values(), whole_notes.LIMIT):
            if data and not removals.is_as_we_write_it(data):
                text = decode(data)
                if (clean := foreign_text.without_strings(text, self.fingerprints)) != text:
                    cleaned[blob] = encode(clean)
        return {path: cleaned[blob] for path, blob in paths.items() if blob in cleaned}

    def note_purged_records(self, records: Iterable[Record]) -> None:
        """Of those that are purged, notes what later records must not repeat, while that can still be seen."""
        for record in records:
            if session := self._purged_session(record):
                self.ledger.add(record["id"], Removal(True, session))
            if record.get("purged") or not (self.ledger.get(record["id"]) or Removal()).purged:
                continue
            self.purged_records.append(record)
            self.note_purged_failures(record)
            span = known_part(record).get("session", {})
            if {"id", "first", "last"} <= span.keys():
                hashed, lines = session_hash(span["id"]), Place(LINES, start=span["first"], end=span["last"])
                purged_sessions.add(self.repo.state, hashed, (lines.start, lines.end))
                self.ledger.add(record["id"], Removal(of=hashed, places=frozenset([lines])))

    def _read_notes(self, tip: str | None, ids: Collection[str] | None) -> dict[str, WholeNote]:
        """By commit: each note that holds one of `ids`, or every note."""
        listed = notes_tree.listing(self.repo, tip)
        if ids is None:
            return self._notes.read(listed, listed.notes)
        return self._notes.read(listed, set().union(*notes_tree.commits_holding(self.repo, [listed], ids).values()))

    def _rewritten_notes(self, notes: Mapping[str, WholeNote]) -> notes_tree.Files:
        files: notes_tree.Files = {}
        for commit, (note, paths, has_comment) in notes.items():
            clean = self.clean_note(note)
            is_same = clean.others == note.others and [*map(digest, clean.records)] == [*map(digest, note.records)]
            if not is_same or len(paths) > 1 or (has_comment and self.fingerprints):
                files |= notes_tree.files_for_note(commit, clean, paths, at_any_size=True)
        return files

    def _clean_slice(self, record: Record) -> None:
        """For what depends on the slice's session. Purged strings leave it with the other local files."""
        if not self.has_rules_for_slice(record):
            return
        try:
            rows = slices.load(self.repo.state, record) or []
        except (ProvenanceError, OSError):
            self.stuck_files.add(slices.path_of(self.repo.state, record))
            return
        if (kept := self.without_purged_rows(record, rows)) != rows:
            self.ledger.add(record["id"], Removal())  # an entry of any kind withdraws a copy that was shared
            slices.replace(self.repo.state, record, kept)

    def _revise(self, copies: list[Record], change: Change | None) -> None:
        """Notes what all the copies of one record must lose."""
        record_id = copies[0]["id"]
        earlier = self.ledger.get(record_id) or Removal()
        copies = [record for record in copies if not record.get("purged")]
        if earlier.purged or not copies or not (change or any(map(self.holds_unlisted_purge, copies))):
            return
        mark, kept = os.urandom(4).hex(), set[str]()
        for record in copies:
            new = self.without_purged_text(earlier.apply(record))
            new = removals.marked(change(new) if change else new, [mark])
            self.replace_copies(record, new | {"revision": record["revision"] + 1})
            kept.update(map(removals.text_hash, free_text.all_texts(new)))
        # Earlier cleanings forget the texts that go now, or their hashes could be used to guess them.
        cleanings = dict.fromkeys([mark, *earlier.kept], frozenset(kept))
        session = session_of(copies[0])
        self.ledger.add(record_id, Removal(kept=cleanings, of=session and session_hash(session)))
