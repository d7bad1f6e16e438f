"""Memento's notes, read as records. We never write to its refs, and never store what we make of them."""

from __future__ import annotations

from collections.abc import Sequence

from git_provenance.core.record import Record
from git_provenance.git.repository import Repo
from git_provenance.git.runner import encode

NOTES, FULL_AUDIT = "refs/notes/commits", "refs/notes/memento-full-audit"
_LIMIT = 2 * 1024 * 1024  # all of a note is scrubbed on each reading


def read_many(repo: Repo, commit_ids: Sequence[str]) -> dict[str, list[Record]]:
    """Scrubbed records for those of the commits that have a note of Memento's."""
    places = _places(repo, NOTES) if commit_ids else {}
    if not (notes := _texts(repo, places, commit_ids)):
        return {}
    from git_provenance.git import settings_file
    from git_provenance.recording.memento import note_parser
    from git_provenance.recording.memento.conversion import records

    rows = repo.run("rev-list", "--no-walk", "--parents", "--stdin", stdin=encode("\n".join(notes) + "\n"))
    parents = {ids[0]: ids[1] for row in rows.split("\n") if len(ids := row.split()) > 1}
    wanted = [*notes, *parents.values()]
    texts, audits = _texts(repo, places, wanted), _texts(repo, _places(repo, FULL_AUDIT), wanted)
    entries = {
        commit: note_parser.parse(text) + note_parser.parse(audits.get(commit, "")) for commit, text in texts.items()
    }
    policy = settings_file.load_settings(repo)
    found = {c: records(c, entries[c], entries.get(parents.get(c, ""), []), policy, str(repo.top)) for c in notes}
    return {commit: each for commit, each in found.items() if each}


def _places(repo: Repo, ref: str) -> dict[str, str]:
    """The blob of each commit's note, however the tree is fanned out."""
    rows = (row.partition("\t") for row in (repo.ask("ls-tree", "-r", "-z", ref) or "").split("\0") if row)
    return {path.replace("/", ""): about.split()[2] for about, _, path in rows}


def _texts(repo: Repo, places: dict[str, str], commits: Sequence[str]) -> dict[str, str]:
    """Other tools and people write to the same ref, so only the notes that name Memento."""
    blobs = repo.blobs({places[commit] for commit in commits if commit in places}, _LIMIT)
    found = {commit: blobs.get(places.get(commit, "")) or b"" for commit in commits}
    return {commit: data.decode(errors="replace") for commit, data in found.items() if b"# Git Memento Session" in data}
