"""What commits' changes are looked up by in the notes index, read for many commits with one diff."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from git_provenance.git.diff_parser import FILE_LIMIT, PATCH_OPTIONS, unquote
from git_provenance.git.repository import Commit, Repo
from git_provenance.git.runner import decode, encode
from git_provenance.store.notes_index import NotesIndex, anchor_key, id_key, path_key

_DIFF_TREE = ("diff-tree", "--stdin", "--root", "-r")
_COMMIT_LINE = re.compile(rb"\n([0-9a-f]{40,64})(?=\n)")
_FILE_HEADER = re.compile(rb"\n--- (.*)\n\+\+\+ (.*?)\t?\n")
_ADDED_LINE = re.compile(r"\n\+(.*)")


@dataclass
class ChangeKeys:
    """The keys of one commit. Files in which no record has lines are left out."""

    patch_id: str
    anchors: dict[str, set[str]] = field(default_factory=dict)  # by path: those of the lines that it adds
    new_files: set[str] = field(default_factory=set)

    def index_keys(self) -> list[bytes]:
        """A new file is often one range, whose first line may have changed, so its path alone counts too."""
        lines = [anchor_key(path, anchor) for path, anchors in self.anchors.items() for anchor in anchors]
        return [id_key(self.patch_id), *lines, *map(path_key, self.new_files)]


def read_change_keys(repo: Repo, index: NotesIndex, commits: Sequence[Commit]) -> dict[str, ChangeKeys]:
    """By commit id. A commit that changes nothing has none."""
    ids = [commit.id for commit in commits]
    if repo.is_partial:  # a patch would be fetched, so only where a file's name makes that worth while
        ids = [name for name, paths in _changed_paths(repo, ids).items() if any(map(index.has_key, paths))]
    printed = repo.raw("-c", f"core.bigFileThreshold={FILE_LIMIT}", *_DIFF_TREE, *PATCH_OPTIONS, stdin=_listed(ids))
    rows = (line.split() for line in repo.run("patch-id", "--stable", stdin=printed).splitlines())
    patch_ids = {commit: patch_id for patch_id, commit in rows}
    return {name: _keys_of(index, patch_ids.get(name, ""), patch) for name, patch in _by_commit(printed).items()}


def _keys_of(index: NotesIndex, patch_id: str, patch: bytes) -> ChangeKeys:
    keys = ChangeKeys(patch_id)
    for section in patch.split(b"\ndiff --git "):
        header = _FILE_HEADER.search(section)
        if not header or not index.has_key(path_key(path := unquote(decode(header[2]))[2:])):
            continue
        from git_provenance.matching.line_ranges import anchor_of  # on demand: it loads the scrubber

        added = _ADDED_LINE.findall(decode(section[header.end() :]))
        keys.anchors[path] = {anchor_of(line) for line in added if line.strip()}
        if header[1] == b"/dev/null":
            keys.new_files.add(path)
    return keys


def _changed_paths(repo: Repo, ids: Sequence[str]) -> dict[str, list[bytes]]:
    """By commit id, as index keys. This reads no blob."""
    printed = repo.raw(*_DIFF_TREE, "--raw", "--no-renames", stdin=_listed(ids))
    return {
        name: [path_key(unquote(row.partition("\t")[2])) for row in decode(rows).split("\n") if row]
        for name, rows in _by_commit(printed).items()
    }


def _by_commit(printed: bytes) -> dict[str, bytes]:
    _, *parts = _COMMIT_LINE.split(b"\n" + printed)
    return {name.decode(): output for name, output in zip(parts[::2], parts[1::2], strict=True)}


def _listed(ids: Sequence[str]) -> bytes:
    return encode("".join(f"{name}\n" for name in ids))
