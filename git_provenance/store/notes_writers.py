"""Two ways to write a notes commit and move its ref without ever overwriting another writer."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Protocol

from git_provenance.git.repository import Repo
from git_provenance.git.runner import GitError, decode, encode
from git_provenance.store.journal import RecentWrites

TREE, BLOB = 0o040000, 0o100644
_MESSAGE = "Notes added by git-provenance"
_NOBODY = ("git-provenance", "git-provenance@localhost")
_LASTING = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES)  # trying again would not help
Edits = Mapping[str, tuple[int, str] | None]  # by name: a mode and an object id, or None to remove it


class Backend(Protocol):
    def blob(self, data: bytes) -> str: ...

    def tree_of(self, commit: str) -> str: ...

    def subtree(self, tree: str, name: str) -> str | None: ...

    def edit_tree(self, tree: str | None, edits: Edits) -> str | None:
        """None if nothing is left in it."""

    def commit(self, tree: str, parent: str | None) -> str: ...

    def swap(self, ref: str, old: str | None, new: str) -> bool:
        """Move the ref if it is still at `old` and not locked."""


def write_tree(backend: Backend, tree: str | None, files: Mapping[str, bytes | str | None]) -> str | None:
    """`tree` with these paths written, or removed where the content is None. A `str` is the id of a blob."""
    edits: dict[str, tuple[int, str] | None] = {}
    folders: dict[str, dict[str, bytes | str | None]] = {}
    for path, data in files.items():
        name, _, rest = path.partition("/")
        if rest:
            folders.setdefault(name, {})[rest] = data
        else:
            edits[name] = None if data is None else (BLOB, data if isinstance(data, str) else backend.blob(data))
    for name, inner in folders.items():
        written = write_tree(backend, tree and backend.subtree(tree, name), inner)
        edits[name] = (TREE, written) if written else None
    return backend.edit_tree(tree, edits)


def tree_with(repo: Repo, backend: Backend, commit: str | None, files: Mapping[str, bytes | str | None]) -> str:
    """The tree of a notes commit, or an empty one, with these changes."""
    written = write_tree(backend, commit and backend.tree_of(commit), files)
    return written or repo.run("mktree")


def choose(repo: Repo) -> Backend:
    # libgit2 does not fetch missing objects, and does not give new files a shared repository's permissions.
    if repo.is_partial or "core.sharedrepository" in repo.config:
        return GitBackend(repo)
    import pygit2

    try:
        return Pygit2Backend(repo, pygit2.Repository(str(repo.common_dir), pygit2.enums.RepositoryOpenFlag.NO_SEARCH))
    except (pygit2.GitError, ValueError, KeyError, OSError):  # SHA-256, reftable, or whatever git learns next
        return GitBackend(repo)


def author(repo: Repo) -> tuple[str, str]:
    config = repo.config
    name, address = (
        (
            repo.env.get(f"GIT_COMMITTER_{key.upper()}")
            or config.get(f"committer.{key}")
            or config.get(f"user.{key}", "")
        )
        for key in ("name", "email")
    )
    if not (name.strip() and address.strip()) or set(name + address) & set("<>\n"):  # git guesses, or tidies up
        name, address, _ = repo.identity() or ("", "", 0)
    return (name, address) if name and address else _NOBODY


def _raise_if_lasting(repo: Repo, message: str) -> None:
    """Git and libgit2 give the system's error only as text."""
    for number in _LASTING:
        if os.strerror(number) in message:
            raise OSError(number, os.strerror(number), str(repo.common_dir))


class _Watched:
    """Notes which objects the ref has come to depend on."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._written: list[str] = []
        self._parent: str | None = None

    def _wrote(self, name: object) -> str:
        self._written.append(str(name))
        return str(name)

    def _announce(self) -> None:
        written, self._written = self._written, []
        if written:
            RecentWrites(self._repo).add(self._parent, written)


class Pygit2Backend(_Watched):
    def __init__(self, repo: Repo, opened: Any) -> None:
        import pygit2

        super().__init__(repo)
        self._pygit2, self._opened = pygit2, opened
        name, address = (encode(part).decode(errors="replace") for part in author(repo))
        self._signature = pygit2.Signature(name, address)

    def blob(self, data: bytes) -> str:
        with self._explained():
            return self._wrote(self._opened.create_blob(data))

    def tree_of(self, commit: str) -> str:
        with self._explained():
            return str(self._opened[commit].peel(self._pygit2.Tree).id)

    def subtree(self, tree: str, name: str) -> str | None:
        with self._explained():
            entries = self._opened[tree]
            return str(entries[name].id) if name in entries and entries[name].filemode == TREE else None

    def edit_tree(self, tree: str | None, edits: Edits) -> str | None:
        with self._explained():
            builder = self._opened.TreeBuilder(self._opened[tree]) if tree else self._opened.TreeBuilder()
            for name, entry in edits.items():
                if entry:
                    builder.insert(name, self._pygit2.Oid(hex=entry[1]), entry[0])
                elif builder.get(name) is not None:
                    builder.remove(name)
            return self._wrote(builder.write()) if len(builder) else None

    def commit(self, tree: str, parent: str | None) -> str:
        who, self._parent = self._signature, parent
        with self._explained():
            made = self._opened.create_commit(None, who, who, _MESSAGE + "\n", tree, [parent] if parent else [])
        return self._wrote(made)

    def swap(self, ref: str, old: str | None, new: str) -> bool:
        # Only a transaction is safe while the ref is being created; `create_note` loses notes at any time.
        try:
            with self._opened.transaction() as transaction:
                transaction.lock_ref(ref)
                current = self._opened.references.get(ref)
                if (str(current.target) if current is not None else None) != old:
                    return False
                self._announce()
                transaction.set_target(ref, new, message=_MESSAGE)
        except (self._pygit2.GitError, OSError, KeyError, ValueError) as error:
            _raise_if_lasting(self._repo, str(error))
            return False
        return True

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (self._pygit2.GitError, OSError, KeyError, ValueError) as error:
            _raise_if_lasting(self._repo, str(error))
            raise GitError(f"cannot write the notes ({error}); `git provenance doctor` can tell why.") from None


class GitBackend(_Watched):
    def __init__(self, repo: Repo) -> None:
        super().__init__(repo)
        self._author = author(repo)

    def blob(self, data: bytes) -> str:
        return self._write("hash-object", "-w", "--stdin", stdin=data)

    def tree_of(self, commit: str) -> str:
        return self._repo.run("rev-parse", f"{commit}^{{tree}}")

    def subtree(self, tree: str, name: str) -> str | None:
        mode, _, rest = self._entries(tree).get(name, "").partition(" tree ")
        return rest if mode == f"{TREE:06o}" else None

    def edit_tree(self, tree: str | None, edits: Edits) -> str | None:
        entries = {name: entry for name, entry in self._entries(tree).items() if name not in edits}
        entries |= {name: f"{e[0]:06o} {'tree' if e[0] == TREE else 'blob'} {e[1]}" for name, e in edits.items() if e}
        listing = "".join(f"{entry}\t{name}\0" for name, entry in entries.items())
        return self._write("mktree", "-z", "--missing", stdin=encode(listing)) if entries else None

    def commit(self, tree: str, parent: str | None) -> str:
        who, self._parent = ("-c", f"user.name={self._author[0]}", "-c", f"user.email={self._author[1]}"), parent
        return self._write(
            *who, "commit-tree", "--no-gpg-sign", "-m", _MESSAGE, *(("-p", parent) if parent else ()), tree
        )

    def swap(self, ref: str, old: str | None, new: str) -> bool:
        done = self._repo.attempt("update-ref", "-m", _MESSAGE, ref, new, old or "")
        if done.returncode:
            _raise_if_lasting(self._repo, decode(done.stderr))
            return False
        self._announce()
        return True

    def _write(self, *args: str, stdin: bytes = b"") -> str:
        try:
            return self._wrote(self._repo.run(*args, stdin=stdin))
        except GitError as error:
            _raise_if_lasting(self._repo, str(error))
            raise

    def _entries(self, tree: str | None) -> dict[str, str]:
        rows = self._repo.run("ls-tree", "-z", tree).split("\0") if tree else []
        return {name: entry for entry, _, name in (row.partition("\t") for row in rows if row)}
