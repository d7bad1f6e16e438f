"""Lets go of the git objects that held purged text, by cutting the history and the reflogs that reach them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from git_provenance.core.text import count
from git_provenance.git.repository import Repo
from git_provenance.git.runner import decode
from git_provenance.store import notes_tree, notes_writers
from git_provenance.store.unreachable_notes import OUR_BLOB, delete_loose_blobs

_LARGEST = 256 * 1024 * 1024


def rewrite_fetched_ref(repo: Repo, ref: str, tip: str, files: notes_tree.Files) -> None:
    """Changes a ref and drops its history. If it is our copy of a remote's, the next fetch replaces it."""
    backend = notes_writers.choose(repo)
    repo.run("update-ref", ref, backend.commit(notes_writers.tree_with(repo, backend, tip, files), None))
    expire_reflogs(repo, [ref])


def expire_reflogs(repo: Repo, refs: Iterable[str]) -> None:
    for ref in refs:
        repo.ask("reflog", "expire", "--expire=all", "--expire-unreachable=all", ref)  # fails if the ref has none


def delete_packed_blobs_too(repo: Repo) -> list[str]:
    """As `delete_loose_blobs`, but it repacks if it has to. Returns what stays, and why."""
    objects = repo.top / repo.run("rev-parse", "--git-path", "objects")
    delete_loose_blobs(repo)
    if not (any(objects.glob("pack/*.pack")) and _unreachable_blobs(repo, objects)):
        return []
    repo.close()
    # As in `git gc`, all that is unreachable becomes loose and nothing is lost.
    repo.ask("repack", "-A", "-d", "-l", "-q", "--no-write-bitmap-index")
    delete_loose_blobs(repo)
    if not (left := _unreachable_blobs(repo, objects)):
        return []
    if repo.is_partial:
        return [f"git keeps {count(len(left), 'old note')} for good in this partial clone's packs. Clone afresh."]
    return [
        f"a pack in {objects} holds {count(len(left), 'old note')}, such as {left[0]}. "
        "Delete any `.keep` file beside it, and run `git gc --prune=now`."
    ]


def _unreachable_blobs(repo: Repo, objects: Path) -> list[str]:
    """Those of ours in this clone's own packs. Objects that it borrows are another clone's to purge."""
    printed = (
        replace(repo, env={**repo.env, "LC_ALL": "C"})
        .attempt("fsck", "--unreachable", "--connectivity-only", "--no-progress")
        .stdout
    )
    names = set(re.findall(r"(?m)^\S+ blob ([0-9a-f]{40,64})$", decode(printed)))
    ours = {name for name, data in notes_tree.read_blobs(repo, names, _LARGEST) if data and OUR_BLOB.match(data)}
    indexes = objects.glob("pack/*.idx") if ours else ()
    listed = (decode(repo.attempt("show-index", stdin=index.read_bytes()).stdout).split() for index in indexes)
    return sorted({name for words in listed for name in ours.intersection(words)})
