"""One meeting with a remote: fetch, merge, push, and again if someone else got there first."""

from __future__ import annotations

import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from git_provenance.core.files import write_whole
from git_provenance.core.text import count
from git_provenance.git import notes_refs, remotes
from git_provenance.git.remotes import Remote
from git_provenance.git.repository import Repo
from git_provenance.sharing import incoming_records, signed_commits, transport
from git_provenance.sharing.eraser import Eraser, expire_reflogs
from git_provenance.sharing.incoming_records import RemoteNotes
from git_provenance.sharing.outgoing_records import Publication, RecordPacker
from git_provenance.sharing.transport import RemoteError, RemoteState
from git_provenance.store import notes_writers

_ATTEMPTS = 12


@dataclass
class Exchange:
    repo: Repo
    remote: Remote
    with_transcripts: bool = False
    may_prompt: bool = True  # for a signing key
    approve: Callable[[Publication], bool] = lambda _: True  # asked before anything leaves
    received: int = 0
    sent: Publication = field(default_factory=Publication)
    warnings: list[str] = field(default_factory=list)

    def receive(self) -> None:
        eraser = Eraser(self.repo)
        self._absorb(eraser, transport.fetch(self.repo, self.remote, branches=False), purging=False)

    def sync(self) -> None:
        targets = remotes.push_targets(self.repo, self.remote)
        if targets != [self.remote]:
            self.receive()
        for target in targets:
            self._with_retry(target, purging=False)
        remotes.failure_file(self.repo).unlink(missing_ok=True)

    def purge(self) -> None:
        """Replace the remote's notes refs by commits with nothing purged in them and no history."""
        for target in remotes.push_targets(self.repo, self.remote):
            self._with_retry(target, purging=True)

    def _with_retry(self, target: Remote, *, purging: bool) -> None:
        unexplained = 0
        for attempt in range(1, _ATTEMPTS + 1):
            seen = transport.fetch(self.repo, target, branches=not purging)
            try:
                self._once(target, seen, purging=purging)
                return
            except RemoteError:
                now = transport.list_refs(self.repo, target)
                # The ref may only have been locked by a push that has yet to land; a second time it is a refusal.
                unexplained += (now.get(notes_refs.RECORDS_REF), now.get(notes_refs.SLICES_REF)) == (
                    seen.notes,
                    seen.transcripts,
                )
                if unexplained > 1 or attempt == _ATTEMPTS:
                    raise
                time.sleep(random.uniform(0.05, 0.15 * attempt))

    def _once(self, target: Remote, seen: RemoteState, *, purging: bool) -> None:
        repo, eraser = self.repo, Eraser(self.repo)
        theirs = self._absorb(eraser, seen, purging=purging)
        publication = RecordPacker(eraser, seen, theirs).pack(new=not purging, with_transcripts=self.with_transcripts)
        self.warnings += publication.warnings
        self.sent.held_back = publication.held_back
        wanted = {
            notes_refs.RECORDS_REF: (seen.notes, publication.notes),
            notes_refs.SLICES_REF: (seen.transcripts, publication.transcripts),
        }
        wanted = {ref: (old, files) for ref, (old, files) in wanted.items() if files or (purging and old)}
        if not wanted or not self.approve(publication):
            return
        backend, updates = notes_writers.choose(repo), {}
        for ref, (old, files) in wanted.items():  # the remote's tip is the only parent, so our history stays here
            new = notes_writers.tree_with(repo, backend, old, files)
            updates[ref] = signed_commits.make_notes_commit(
                repo, new, None if purging else old, may_prompt=self.may_prompt
            )
        transport.push(repo, target, updates, {ref: old for ref, (old, _) in wanted.items() if old and purging})
        self.sent = publication
        if purging:
            expire_reflogs(repo, map(target.fetched, updates))
        else:
            write_whole(remotes.published_mark(repo, target), b"")
        eraser.store.flush()  # a refspec of the user's may have let the push move our own ref

    def _absorb(self, eraser: Eraser, seen: RemoteState, *, purging: bool) -> RemoteNotes:
        theirs = RemoteNotes.read(self.repo, seen.notes)
        received, returned = incoming_records.merge_remote_notes(eraser, theirs)
        self.received += received
        self.warnings += eraser.warnings
        self.warnings += [
            f"{commit[:7]} on the remote: {note.problems[-1]}." for commit, note in theirs.notes.items() if note.refused
        ]
        if returned and not purging:
            self.warnings.append(
                f"{self.remote.label} has {count(len(returned), 'record')} with something that was purged here. "
                f"Repeat the purge with `--remote {self.remote.label}` to clear its history too."
            )
        return theirs
