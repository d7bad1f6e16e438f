"""Chooses the writer for a repository, and builds a notes commit's tree with it."""

from __future__ import annotations

from collections.abc import Mapping

from git_provenance.git.repository import Repo
from git_provenance.store.object_writer import BLOB, TREE, ObjectWriter
from git_provenance.store.plumbing_writer import PlumbingWriter


def choose(repo: Repo) -> ObjectWriter:
    # libgit2 does not fetch missing objects, and does not give new files a shared repository's permissions.
    if repo.is_partial or "core.sharedrepository" in repo.config:
        return PlumbingWriter(repo)
    from git_provenance.store import pygit2_writer  # pygit2 is slow to load, and only writing needs it

    return pygit2_writer.open_writer(repo) or PlumbingWriter(repo)


def write_tree(writer: ObjectWriter, tree: str | None, files: Mapping[str, bytes | str | None]) -> str | None:
    """`tree` with these paths written, or removed where the content is None. A `str` is the id of a blob."""
    edits: dict[str, tuple[int, str] | None] = {}
    folders: dict[str, dict[str, bytes | str | None]] = {}
    for path, data in files.items():
        name, _, rest = path.partition("/")
        if rest:
            folders.setdefault(name, {})[rest] = data
        else:
            edits[name] = None if data is None else (BLOB, data if isinstance(data, str) else writer.blob(data))
    for name, inner in folders.items():
        written = write_tree(writer, tree and writer.subtree(tree, name), inner)
        edits[name] = (TREE, written) if written else None
    return writer.edit_tree(tree, edits)


def tree_with(repo: Repo, writer: ObjectWriter, commit: str | None, files: Mapping[str, bytes | str | None]) -> str:
    """The tree of a notes commit, or an empty one, with these changes."""
    written = write_tree(writer, commit and writer.tree_of(commit), files)
    return written or repo.run("mktree")
