"""Reads and writes records: journal first, then the notes ref."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from git_provenance.core.errors import ProvenanceError
from git_provenance.core.record import Record, merge
from git_provenance.core.record_with_slice import RecordWithSlice
from git_provenance.git.notes_refs import RECORDS_REF
from git_provenance.git.repository import Repo
from git_provenance.store import notes_tree, notes_writers, removals, slices, unfinished, writer_lock
from git_provenance.store.journal import Entry, Journal
from git_provenance.store.note_text import Note
from git_provenance.store.notes_tree import Files
from git_provenance.store.object_writer import ObjectWriter
from git_provenance.store.removals import Ledger, Removal

_LOCK_PATIENCE = 2.0


class Waiting(ProvenanceError):
    """The records are safe in the journal, but not in the ref yet."""

    WHERE = "in the journal, where `show` finds it; the next write stores it"

    def __init__(self, why: str) -> None:
        super().__init__(f"{why} The record waits {self.WHERE}.")


class Store:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self.journal = Journal(repo.state)
        self.ledger = Ledger(repo.state)

    def read(self, commit: str) -> Note:
        return self.read_many([commit])[commit]

    def read_many(self, commits: Sequence[str]) -> dict[str, Note]:
        """Each commit's note, merged from our ref, the journal and whatever has been fetched."""
        tips = notes_tree.tips(self.repo).values()
        found, copies = {}, {}
        for commit, blobs in notes_tree.note_files_of(self.repo, tips, commits).items():
            # Each blob is parsed alone, because a copy must lose what was purged before copies compete.
            notes = [notes_tree.parse([blob]) for blob in dict.fromkeys(blobs.values())]
            others = dict.fromkeys(part for each in notes for part in each.others)
            problems = dict.fromkeys(problem for each in notes for problem in each.problems)
            found[commit] = Note([], list(others), list(problems), any(each.refused for each in notes))
            copies[commit] = [r for each in notes for r in each.records] + [e.record for e in self.journal.of(commit)]
        ids = {record["id"] for records in copies.values() for record in records}
        removed = removals.published(self.repo, tips, ids)
        for record_id in ids:
            if ours := self.ledger.get(record_id):
                removed[record_id] = ours | removed.get(record_id, Removal())
        others_of = cache(self._stored_copies)
        for commit, records in copies.items():
            kept = (removed[r["id"]].apply(r, others_of) if r["id"] in removed else r for r in records)
            found[commit].records = merge(kept)
        return found

    def _stored_copies(self, record_id: str) -> list[Record]:
        """Every copy of a record, on any commit and in any of our refs, without removals applied."""
        copies = []
        for listed in self._listings():
            commits = notes_tree.commits_holding(self.repo, [listed], [record_id]).get(record_id, [])
            for note in notes_tree.notes_of(self.repo, listed, commits).values():
                copies += [record for record in note.records if record["id"] == record_id]
        return copies

    def commits(self) -> list[str]:
        """Every commit with a note: in our ref, fetched or in the journal. It need not exist in this clone."""
        noted = (commit for listed in self._listings() for commit in listed.notes)
        return sorted({*noted, *(commit for commit, _ in self.journal.names())})

    def find(self, ids: Iterable[str]) -> dict[str, list[str]]:
        """By record id: the commits whose notes hold it, or its tombstone. An id that none holds is left out."""
        wanted = set(ids)
        found = notes_tree.commits_holding(self.repo, self._listings(), wanted) if wanted else {}
        for commit, record_id in self.journal.names():
            if record_id in wanted:
                found.setdefault(record_id, []).append(commit)
        return {record_id: sorted(set(commits)) for record_id, commits in found.items()}

    def save(self, commit: str, captured: Iterable[RecordWithSlice]) -> None:
        """Makes records safe, together with their slices. They reach the notes ref at the next `flush`."""
        for each in captured:
            record = each.record
            if each.rows is not None:  # it has just been made, perhaps before its commit was
                record["captured"] = {"at": "", "commit": "", **record["captured"]}  # in this order
                record["captured"]["commit"] = commit
            slices.save(self.repo.state, commit, record, each.rows or [])
            self.journal.add(commit, record)
            unfinished.update(self.repo, commit, each)

    def write(self, commit: str, records: Iterable[Record]) -> None:
        for record in records:
            self.journal.add(commit, record)
        self.flush()

    def flush(self) -> None:
        """Bring the ref up to date with the journal."""
        self._write_with_lock(self._try_to_flush)

    def update(self, changes: Callable[[str | None], Files], *, forget_history: bool = False) -> None:
        """Write what `changes` asks for, given the ref's tip. It is asked again if the ref moves meanwhile."""

        def attempt(writer: ObjectWriter) -> bool:
            files = changes(old := self.tip())
            if not files and not (forget_history and old):
                return True
            new = self._commit_and_swap(writer, old, files, None if forget_history else old)
            if new and self.journal.last_tip == old:  # otherwise the flush has to see what the ref may have lost
                self.journal.last_tip = new
            return bool(new)

        self._write_with_lock(attempt)
        self.flush()

    def tip(self) -> str | None:
        found = self.repo.lookup(RECORDS_REF)
        # A ref whose commit is lost is not the same as no ref.
        return found.id if found else self.repo.ask("rev-parse", "--quiet", "--verify", RECORDS_REF)

    def _listings(self) -> list[notes_tree.Listing]:
        return [notes_tree.listing(self.repo, tip) for tip in set(notes_tree.tips(self.repo).values())]

    def _write_with_lock(self, attempt: Callable[[ObjectWriter], bool]) -> None:
        """Repeats an attempt to move the ref until it succeeds. Raises `Waiting` if the ref stays locked."""
        locks = writer_lock.locks_of(self.repo.common_dir, RECORDS_REF)
        writer = notes_writers.choose(self.repo)
        with writer_lock.writing(self.repo.state, locks) as has_lock:
            if not has_lock:
                raise Waiting("another git-provenance is still writing.")
            stuck_at: str | None = ""
            deadline = 0.0
            while not attempt(writer):
                if (tip := self.tip()) != stuck_at:  # others are making progress, so our chance will come
                    stuck_at, deadline = tip, time.monotonic() + _LOCK_PATIENCE
                elif time.monotonic() > deadline:
                    lock = next((path for path in locks if path.exists()), None)
                    raise Waiting(
                        f"{lock} exists; if no git is running, delete it." if lock else f"cannot update {RECORDS_REF}."
                    )
                time.sleep(os.urandom(1)[0] / 5000)  # up to 50 ms, so that rivals fall out of step

    def _try_to_flush(self, writer: ObjectWriter) -> bool:
        old, last = self.tip(), self.journal.last_tip
        # `git notes` and a forced fetch move the ref without looking, and can drop what we wrote.
        intact = not last or last == old or (old is not None and self.repo.is_ancestor(last, old))
        entries = self.journal.waiting() if intact else self.journal.everything()
        files, placed = self._files_for(old, entries)
        new = self._commit_and_swap(writer, old, files, old) if files else old
        if files and not new:
            return False
        if new and new != last:
            self.journal.last_tip = new
        self.journal.mark_stored(placed)
        return True

    def _commit_and_swap(self, writer: ObjectWriter, old: str | None, files: Files, parent: str | None) -> str | None:
        """None if the ref is no longer at `old`."""
        new = writer.commit(notes_writers.tree_with(self.repo, writer, old, files), parent)
        return new if writer.swap(RECORDS_REF, old, new) else None

    def _files_for(self, tip: str | None, entries: list[Entry]) -> tuple[Files, list[Entry]]:
        """The files to write or remove, and the entries that are in the ref once that is done."""
        by_commit: dict[str, list[Entry]] = {}
        for entry in entries:
            by_commit.setdefault(entry.commit, []).append(entry)
        files: Files = {}
        placed = []
        for commit, blobs in notes_tree.note_files_of(self.repo, [tip] if tip else [], list(by_commit)).items():
            if (current := notes_tree.parse(blobs.values())).refused:
                continue
            merged = merge(map(self.ledger.apply, [*current.records, *(entry.record for entry in by_commit[commit])]))
            if merged != current.records:
                written = notes_tree.files_for_note(
                    commit, Note(merged, current.others), (n.partition(":")[2] for n in blobs)
                )
                if not written:
                    continue
                files |= written
            placed += by_commit[commit]
        return files, placed
