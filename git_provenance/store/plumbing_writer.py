"""Writes notes commits through git's own commands, for the repositories that libgit2 cannot serve."""

from __future__ import annotations

from git_provenance.git.repository import Repo
from git_provenance.git.runner import GitError, decode, encode
from git_provenance.store.object_writer import MESSAGE, TREE, Edits, ObjectWriter, notes_author, raise_if_lasting


class PlumbingWriter(ObjectWriter):
    def __init__(self, repo: Repo) -> None:
        super().__init__(repo)
        self._author = notes_author(repo)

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
            *who, "commit-tree", "--no-gpg-sign", "-m", MESSAGE, *(("-p", parent) if parent else ()), tree
        )

    def swap(self, ref: str, old: str | None, new: str) -> bool:
        done = self._repo.attempt("update-ref", "-m", MESSAGE, ref, new, old or "")
        if done.returncode:
            raise_if_lasting(self._repo, decode(done.stderr))
            return False
        self._remember_writes()
        return True

    def _write(self, *args: str, stdin: bytes = b"") -> str:
        try:
            return self._wrote(self._repo.run(*args, stdin=stdin))
        except GitError as error:
            raise_if_lasting(self._repo, str(error))
            raise

    def _entries(self, tree: str | None) -> dict[str, str]:
        rows = self._repo.run("ls-tree", "-z", tree).split("\0") if tree else []
        return {name: entry for entry, _, name in (row.partition("\t") for row in rows if row)}
