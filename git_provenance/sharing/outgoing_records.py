"""Decides what a remote gets. Our own ref is never pushed: it holds the records of private commits."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from git_provenance.core import settings
from git_provenance.core.record import Record, merge
from git_provenance.git import settings_file
from git_provenance.scrub import Scrubber
from git_provenance.sharing import transport
from git_provenance.sharing.eraser import Eraser
from git_provenance.sharing.incoming_records import RemoteNotes
from git_provenance.sharing.transport import RemoteState
from git_provenance.store import free_text, notes_tree, removals, shared_slices, slices
from git_provenance.store.removals import Removal


@dataclass
class Publication:
    notes: notes_tree.Files = field(default_factory=dict)
    transcripts: notes_tree.Files = field(default_factory=dict)
    records: list[tuple[str, Record]] = field(default_factory=list)  # new or changed there, with their commits
    held_back: int = 0  # noted commits that the remote does not have
    warnings: list[str] = field(default_factory=list)

    @property
    def transcripts_sent(self) -> int:
        return sum(data is not None for data in self.transcripts.values())


class RecordPacker:
    def __init__(self, eraser: Eraser, seen: RemoteState, theirs: RemoteNotes) -> None:
        self._eraser, self._repo, self._seen, self._theirs = eraser, eraser.repo, seen, theirs
        self._publication = Publication()

    def pack(self, *, new: bool, with_transcripts: bool) -> Publication:
        """Without `new`, only what it takes to remove purged text from what the remote has."""
        self._withdraw_transcripts(search=not new)
        offered = self._offered(new=new)
        if caught := self._rescan(record for commit, record in self._additions(offered)):
            self._publication.warnings.append(
                f"a second scan found secrets in {', '.join(sorted(caught))}; removed them."
            )
            offered = self._offered(new=new)
        self._pack_notes(offered)
        if with_transcripts:
            self._pack_transcripts()
        return self._publication

    def _offered(self, *, new: bool) -> dict[str, list[Record]]:
        """Our records that the remote may have, on each commit where its note is not the same as ours."""
        repo, theirs = self._repo, self._theirs
        ours = notes_tree.listing(repo, self._eraser.store.tip())
        differing = {c for c in (*ours.notes, *theirs.listed.notes) if ours.blobs_of(c) != theirs.listed.blobs_of(c)}
        public = transport.commits_on_remote(repo, self._seen, differing) if new else set()
        commits = {commit for commit in differing if commit in public or commit in theirs.listed.notes}
        self._publication.held_back = len(differing - commits)
        theirs.load(repo, commits)
        notes = notes_tree.notes_of(repo, ours, commits)
        # A purge that only a plain fetch has told us of, from another remote, holds a record back too.
        ids = {record["id"] for note in notes.values() for record in note.records}
        elsewhere = removals.published(repo, notes_tree.tips(repo).values(), ids)
        offered = {}
        for commit, note in notes.items():
            there = {record["id"] for record in theirs.notes[commit].records}
            clean = (self._eraser.clean(r) for r in note.records if commit in public or r["id"] in there)
            offered[commit] = [r for r in clean if r["id"] not in elsewhere or elsewhere[r["id"]].apply(r) == r]
        return offered

    def _additions(self, offered: Mapping[str, list[Record]]) -> list[tuple[str, Record]]:
        notes = self._theirs.notes
        return [
            (c, r) for c, ours in offered.items() for r in ours if r not in notes[c].records and not notes[c].refused
        ]

    def _rescan(self, records: Iterable[Record]) -> list[str]:
        """The scrubber and the team's patterns may have learnt something since the capture."""
        caught = [record["id"] for record in records if self._scrubbed(record) != record]
        if caught:
            self._eraser.clean_clone(set(caught), dict.fromkeys(caught, self._scrubbed))
        return list(set(caught))

    @cached_property
    def _policy(self) -> settings.Settings:
        return settings_file.load_settings(self._repo)

    def _scrubbed(self, document: Any) -> Any:
        scrubber = Scrubber.of(self._policy)
        for text in free_text.every(document):
            scrubber.learn(text)
        return free_text.changed(document, scrubber.scrub)

    def _pack_notes(self, offered: Mapping[str, list[Record]]) -> None:
        publication, theirs = self._publication, self._theirs
        for commit, ours in sorted(offered.items()):
            if (old := theirs.notes[commit]).refused:
                publication.warnings += [f"{commit[:7]} on the remote: {problem}." for problem in old.problems[-1:]]
                continue
            clean, paths = self._eraser.clean_note(old), theirs.listed.notes.get(commit, ())
            if (new := replace(clean, records=merge([*clean.records, *ours]))) != old:
                if not (written := notes_tree.placing(commit, new, paths)):
                    publication.warnings.append(
                        f"{commit[:7]} on the remote: its note is full, so your records stay local."
                    )
                    new = clean
                    written = notes_tree.placing(commit, clean, paths, at_any_size=True) if clean != old else {}
                publication.notes |= written
                publication.records += [(commit, record) for record in new.records if record not in old.records]
            for record in new.records:
                self._tell_of(record["id"])
        for record_id in theirs.removed:
            self._tell_of(record_id)

    def _tell_of(self, record_id: str) -> None:
        if (removal := self._eraser.ledger.get(record_id)) and removal != self._theirs.removed.get(record_id):
            self._publication.notes[f"{removals.FOLDER}/{record_id}"] = removal.encode()

    def _withdraw_transcripts(self, *, search: bool) -> None:
        for path, record_id in withdrawn_transcripts(self._eraser, self._seen.transcripts, search=search).items():
            self._publication.transcripts[path] = None
            self._tell_of(record_id)

    def _pack_transcripts(self) -> None:
        repo, there = self._repo, notes_tree.listing(self._repo, self._seen.transcripts).files
        sent = {(commit, record["id"]) for commit, record in self._publication.records}
        waiting = [
            entry.commit
            for entry in self._eraser.store.journal.everything()
            if shared_slices.path_of(entry.record) not in there
            and (entry.commit in self._theirs.listed.notes or (entry.commit, entry.record["id"]) in sent)
        ]
        for note in self._eraser.store.read_many(
            sorted(transport.commits_on_remote(repo, self._seen, waiting))
        ).values():
            for record in note.records:
                whole = not (record.get("purged") or record.get("edited") or self._eraser.ledger.get(record["id"]))
                if (
                    whole
                    and (path := shared_slices.path_of(record)) not in there
                    and (rows := slices.load(repo.state, record))
                ):
                    if len(data := shared_slices.encode(self._scrubbed(rows))) <= shared_slices.LIMIT:
                        self._publication.transcripts[path] = data
                    else:
                        self._publication.warnings.append(
                            f"the transcript of record {record['id']} is too large to share."
                        )


def withdrawn_transcripts(eraser: Eraser, tip: str | None, *, search: bool) -> dict[str, str]:
    """The shared transcripts that must go, with their records' ids. With `search`, look in them for purged strings."""
    files = notes_tree.listing(eraser.repo, tip).files
    ids = {path: record_id for path in files if (record_id := shared_slices.id_of(path))}
    if search and eraser.prints:
        leaking = {
            blob
            for blob, data in notes_tree.contents(eraser.repo, (files[path] for path in ids), shared_slices.LIMIT)
            if any(eraser.prints.replace(text) != text for text in free_text.every(shared_slices.decode(data or b"")))
        }
        for path in (path for path in ids if files[path] in leaking):
            eraser.ledger.add(ids[path], Removal())  # an entry of any kind stops its author sending it again
    return {path: record_id for path, record_id in ids.items() if eraser.ledger.get(record_id)}
