"""Deletes the loose objects of notes that no ref reaches any more, since they hold text that was taken out."""

from __future__ import annotations

import re
import zlib
from contextlib import suppress

from git_provenance.git.repository import Repo

OUR_BLOB = re.compile(rb'(?:---\s+\{?provenance: |\{"(?:provenance-transcript|checkpoint|kept)":)')


def delete_loose_blobs(repo: Repo) -> None:
    """Only blobs of ours, since `git prune` would take the user's dropped work."""
    objects = repo.top / repo.run("rev-parse", "--git-path", "objects")
    for line in (repo.ask("prune", "--dry-run", "--expire=now") or "").split("\n"):
        name, _, kind = line.partition(" ")
        if kind == "blob":
            path = objects / name[:2] / name[2:]
            with suppress(OSError, zlib.error), open(path, "rb") as stream:  # a `git gc` may be at work too
                if OUR_BLOB.match(zlib.decompressobj().decompress(stream.read(4096), 100).partition(b"\0")[2]):
                    path.unlink()
