"""Writes notes commits through libgit2, with no process to start for each object."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pygit2

from git_provenance.git.repository import Repo
from git_provenance.git.runner import GitError, encode
from git_provenance.store.object_writer import MESSAGE, TREE, Edits, ObjectWriter, notes_author, raise_if_lasting

_FAILURES = (pygit2.GitError, OSError, KeyError, ValueError)


class Pygit2Writer(ObjectWriter):
    def __init__(self, repo: Repo, opened: Any) -> None:
        super().__init__(repo)
        self._opened = opened
        name, address = (encode(part).decode(errors="replace") for part in notes_author(repo))
        self._signature = pygit2.Signature(name, address)

    def blob(self, data: bytes) -> str:
        with self._explained():
            return self._wrote(self._opened.create_blob(data))

    def tree_of(self, commit: str) -> str:
        with self._explained():
            return str(self._opened[commit].peel(pygit2.Tree).id)

    def subtree(self, tree: str, name: str) -> str | None:
        with self._explained():
            entries = self._opened[tree]
            return str(entries[name].id) if name in entries and entries[name].filemode == TREE else None

    def edit_tree(self, tree: str | None, edits: Edits) -> str | None:
        with self._explained():
            builder = self._opened.TreeBuilder(self._opened[tree]) if tree else self._opened.TreeBuilder()
            for name, entry in edits.items():
                if entry:
                    builder.insert(name, pygit2.Oid(hex=entry[1]), entry[0])
                elif builder.get(name) is not None:
                    builder.remove(name)
            return self._wrote(builder.write()) if len(builder) else None

    def commit(self, tree: str, parent: str | None) -> str:
        who, self._parent = self._signature, parent
        with self._explained():
            made = self._opened.create_commit(None, who, who, MESSAGE + "\n", tree, [parent] if parent else [])
        return self._wrote(made)

    def swap(self, ref: str, old: str | None, new: str) -> bool:
        # Only a transaction is safe while the ref is being created; `create_note` loses notes at any time.
        try:
            with self._opened.transaction() as transaction:
                transaction.lock_ref(ref)
                current = self._opened.references.get(ref)
                if (str(current.target) if current is not None else None) != old:
                    return False
                self._remember_writes()
                transaction.set_target(ref, new, message=MESSAGE)
        except _FAILURES as error:
            raise_if_lasting(self._repo, str(error))
            return False
        return True

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except _FAILURES as error:
            raise_if_lasting(self._repo, str(error))
            raise GitError(f"cannot write the notes ({error}); `git provenance doctor` can tell why.") from None


def open_writer(repo: Repo) -> Pygit2Writer | None:
    """None if libgit2 cannot open the repository, as with SHA-256, reftable or whatever git learns next."""
    try:
        return Pygit2Writer(repo, pygit2.Repository(str(repo.common_dir), pygit2.enums.RepositoryOpenFlag.NO_SEARCH))
    except _FAILURES:
        return None
