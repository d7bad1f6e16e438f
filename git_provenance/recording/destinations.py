"""Where the pipeline leaves its records. committing/pending_commit.py has the one for a commit in the making."""

from __future__ import annotations

from collections.abc import Sequence

from git_provenance.core.record import Record, same_content
from git_provenance.git.repository import Repo
from git_provenance.recording import draft_storage
from git_provenance.store.drafts import Draft


class Destination:
    """This one keeps nothing, as a preview wants."""

    def add_trailers(self, draft: Draft) -> None:
        """Names the records in the commit's message, if that can still be changed."""

    def store(self, draft: Draft) -> None:
        """Makes the records safe."""


class ExistingCommit(Destination):
    """A commit that has been made. It is not rewritten, so it gets no trailers.

    The records go to the journal. The caller takes them on to the notes with `draft_storage.flush`, once for all.
    """

    def __init__(self, repo: Repo, commit: str, existing: Sequence[Record] = ()) -> None:
        self.repo, self.commit = repo, commit
        self.existing = existing  # its records so far, which get a new revision only if they change

    def store(self, draft: Draft) -> None:
        for each in draft.captured:
            same = (old for old in self.existing if old["id"] == each.record["id"] and same_content(old, each.record))
            each.record = next(same, each.record)
        draft_storage.journal_draft(self.repo, draft, self.commit)
