"""Lets go of the git objects that held purged text, by cutting the history and the reflogs that reach them."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterable
from contextlib import suppress

from git_provenance.git.repository import Repo
from git_provenance.store import notes_tree, notes_writers

_OUR_BLOB = re.compile(rb'blob [0-9]+\0(?:---\s+\{?provenance: |\{"(?:provenance-transcript|checkpoint|kept)":)')


def rewrite_fetched_ref(repo: Repo, ref: str, tip: str, files: notes_tree.Files) -> None:
    """Changes our copy of a remote's ref and drops its history. The next fetch replaces the copy."""
    backend = notes_writers.choose(repo)
    repo.run("update-ref", ref, backend.commit(notes_writers.tree_with(repo, backend, tip, files), None))
    expire_reflogs(repo, [ref])


def expire_reflogs(repo: Repo, refs: Iterable[str]) -> None:
    for ref in refs:
        repo.ask("reflog", "expire", "--expire=all", "--expire-unreachable=all", ref)  # fails if the ref has none


def delete_unreachable_blobs(repo: Repo) -> None:
    """Deletes only loose blobs of ours. `git prune` would take the user's dropped work with them."""
    objects = repo.top / repo.run("rev-parse", "--git-path", "objects")
    for line in (repo.ask("prune", "--dry-run", "--expire=now") or "").split("\n"):
        name, _, kind = line.partition(" ")
        if kind == "blob":
            path = objects / name[:2] / name[2:]
            with suppress(OSError, zlib.error), open(path, "rb") as stream:  # a `git gc` may be at work too
                if _OUR_BLOB.match(zlib.decompressobj().decompress(stream.read(4096), 100)):
                    path.unlink()
