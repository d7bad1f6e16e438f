"""A commit's records as a reader should see them, wherever they are to be found."""

from __future__ import annotations

import re
from collections.abc import Sequence

from git_provenance.core.record import Record, is_for, known_part, merge
from git_provenance.git.repository import Commit, Repo
from git_provenance.git.trailers import record_ids_in
from git_provenance.recording.rewrites import source_search
from git_provenance.store.note_text import Note
from git_provenance.store.notes import Store


def read_many(
    repo: Repo, commits: Sequence[Commit], stored: dict[str, Note] | None = None, *, by_content: bool = False
) -> dict[str, Note]:
    """By commit id. Tombstones are included. `stored` is what the store has on them, if that has been read already.

    Records that a commit's trailers name are looked for on other commits. With `by_content`, which is slower,
    so are those of a commit that has lost its trailers.
    """
    notes = stored or Store(repo).read_many([commit.id for commit in commits])
    missing = {c.id: set(record_ids_in(c.message)) - {record["id"] for record in notes[c.id].records} for c in commits}
    wanted = set().union(*missing.values())
    elsewhere = source_search.versions(repo, source_search.notes_with(repo, wanted)) if wanted else []
    for commit in commits:
        note = notes[commit.id]
        named = [(record, source) for record, source in elsewhere if record["id"] in missing[commit.id]]
        found = source_search.records_for(repo, commit, named, by_content=by_content and not note.records)
        note.records = merge([*(kept for record in note.records for kept in _checked(repo, commit, record)), *found])
    if bare := [commit.id for commit in commits if not notes[commit.id].records]:
        from git_provenance.recording import memento

        for name, records in memento.read_many(repo, bare).items():
            notes[name].records = records
    return notes


def _checked(repo: Repo, commit: Commit, record: Record) -> list[Record]:
    """`git notes copy` and notes.rewriteRef move a note without asking whether it fits."""
    known = known_part(record)
    if is_for(known, commit.tree):
        return [record]
    source = known.get("carried", {}).get("commit") or known.get("captured", {}).get("commit", "")
    at_hand = re.fullmatch(r"[0-9a-f]{40,64}", source) and source != commit.id and repo.resolve(source)
    if not at_hand and known.get("verification", {}).get("status") != "passed":
        return [record]
    from git_provenance.git import changes
    from git_provenance.recording.rewrites.carrier import Carrier

    carrier = Carrier(repo, changes.of_commit(repo, commit))
    fit = carrier.fit(record, source if at_hand else "")
    return carrier.carry([fit], "copy") if fit.same or fit.share or not at_hand else []
