"""Reads the trees of notes refs, ours and fetched ones, in bounded time whatever they hold."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from git_provenance.errors import ProvenanceError
from git_provenance.git import Repo, decode, encode
from git_provenance.store import note
from git_provenance.store.note import Note

REF = "refs/notes/provenance"
FETCHED = "refs/notes-remote"  # then the remote's name. Outside refs/notes, so that nothing shows or pushes it
_DEPTHS = 4  # git reshapes the tree as it grows, and can leave several depths side by side
_NOTE_PATH = re.compile(r"(?:[0-9a-f]{2}/){0,3}[0-9a-f]{34,64}")
_LISTING_LIMIT = 128 * 2**20  # a million notes. A few trees that name each other can list billions
_BATCH = 200
Files = dict[str, bytes | None]  # by path: what to write, or None to remove it


@dataclass
class Listing:
    notes: dict[str, dict[str, str]] = field(default_factory=dict)  # by commit and path: the blob's id
    files: dict[str, str] = field(default_factory=dict)  # what is not a note, by path

    def blobs_of(self, commit: str) -> list[str]:
        return sorted(self.notes.get(commit, {}).values())


class Base(NamedTuple):
    """What a write builds on."""

    tip: str | None
    tree: str | None
    notes: dict[str, Files]  # by commit and path. A refused one is None


def tips(repo: Repo, ref: str = REF) -> dict[str, str]:
    """By name: `ref`, and what has been fetched of it from each remote."""
    ending = ref.removeprefix("refs/notes")
    listed = repo.run("for-each-ref", "--format=%(objecttype) %(objectname) %(refname)", ref, FETCHED)
    rows = (line.split(" ", 2) for line in listed.split("\n") if line)
    return {name: tip for kind, tip, name in rows if kind == "commit" and name.endswith(ending)}


def paths(commit: str) -> list[str]:
    return ["/".join([*(commit[n : n + 2] for n in range(0, 2 * d, 2)), commit[2 * d :]]) for d in range(_DEPTHS)]


def listing(repo: Repo, tip: str | None) -> Listing:
    found = Listing()
    for row in _rows(repo, tip) if tip else ():
        entry, _, path = row.partition("\t")
        _, kind, blob = entry.split(" ")
        if kind != "blob":
            continue
        if _NOTE_PATH.fullmatch(path) and len(commit := path.replace("/", "")) == len(blob):
            found.notes.setdefault(commit, {})[path] = blob
        else:
            found.files[path] = blob
    return found


def _rows(repo: Repo, tip: str) -> list[str]:
    command = ["git", "ls-tree", "-r", "-t", "-z", "--full-tree", tip]
    with subprocess.Popen(
        command, cwd=repo.top, env=repo.env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as git:
        out = git.stdout.read(_LISTING_LIMIT) if git.stdout else b""
        if len(out) == _LISTING_LIMIT:
            git.kill()
    if git.returncode:
        raise _damaged(tip)
    return decode(out).split("\0")[:-1]


def at(repo: Repo, tips: Iterable[str], commits: Sequence[str]) -> dict[str, Files]:
    """The notes of a few commits, by commit and `TIP:path`, without listing anything. A refused one is None."""
    tips = list(dict.fromkeys(tips))
    names = {commit: [f"{tip}:{path}" for tip in tips for path in paths(commit)] for commit in commits}
    blobs = repo.blobs((name for each in names.values() for name in each), note.LIMIT)
    return {commit: {n: note.bounded(blobs[n]) for n in each if n in blobs} for commit, each in names.items()}


def base(repo: Repo, likely: str | None, commits: Sequence[str]) -> Base:
    """Our ref, with its notes of these commits. If it is still at `likely` and has none, git is run only once."""
    wanted = [path for commit in commits for path in paths(commit)]
    while True:
        found = _objects(repo, [REF, *([f"{likely}^{{tree}}", *(f"{likely}:{p}" for p in wanted)] if likely else [])])
        if REF not in found:
            return Base(None, None, {commit: {} for commit in commits})
        if (tip := found[REF][0]) == likely:
            break
        likely = tip
    if not (root := found.get(f"{tip}^{{tree}}")):
        raise _damaged(tip)
    blobs = {path: each[0] for path in wanted if (each := found.get(f"{tip}:{path}")) and each[1] == "blob"}
    data = dict(contents(repo, blobs.values()))
    notes = {c: {path: note.bounded(data.get(blobs[path])) for path in paths(c) if path in blobs} for c in commits}
    return Base(tip, root[0], notes)


def _objects(repo: Repo, names: Sequence[str]) -> dict[str, list[str]]:
    """The id, type and size of each that exists."""
    listed = repo.run("cat-file", "--batch-check", stdin=encode("".join(f"{name}\n" for name in names)))
    return {name: row for name, line in zip(names, listed.split("\n"), strict=True) if len(row := line.split()) == 3}


def _damaged(tip: str) -> ProvenanceError:
    return ProvenanceError(f"the notes commit {tip[:7]} is damaged or far too large; `git fsck` can tell which.")


def contents(repo: Repo, blobs: Iterable[str], limit: int = note.LIMIT) -> Iterator[tuple[str, bytes | None]]:
    """Each blob once, a few in memory at a time. One over the limit is None."""
    rest = iter(dict.fromkeys(blobs))
    while batch := list(islice(rest, _BATCH)):
        yield from repo.blobs(batch, limit).items()


def notes_of(repo: Repo, listed: Listing, commits: Iterable[str]) -> dict[str, Note]:
    commits = list(commits)
    data = dict(contents(repo, (blob for commit in commits for blob in listed.blobs_of(commit))))
    return {commit: parse(note.bounded(data.get(blob)) for blob in listed.blobs_of(commit)) for commit in commits}


def holding(repo: Repo, listings: Iterable[Listing], ids: Iterable[str]) -> dict[str, list[str]]:
    """By record id: the commits whose notes hold it."""
    wanted = set(ids)
    commits: dict[str, dict[str, None]] = {}
    for listed in listings if wanted else ():
        for commit, blobs in listed.notes.items():
            for blob in blobs.values():
                commits.setdefault(blob, {})[commit] = None
    found: dict[str, dict[str, None]] = {}
    for blob, data in contents(repo, commits):
        for record_id in note.ids(data or b"") & wanted:
            found.setdefault(record_id, {}).update(commits[blob])
    return {record_id: list(each) for record_id, each in found.items()}


def parse(blobs: Iterable[bytes | None]) -> Note:
    blobs = list(dict.fromkeys(blobs))
    texts = [decode(blob) for blob in blobs if blob]
    parsed = note.parse("\n".join(texts)) if texts else Note()
    if None in blobs:
        parsed.refused = True
        parsed.problems.append(f"its note is larger than {note.LIMIT // 2**20} MB or too intricate, and was not read")
    return parsed


def placing(commit: str, new: Note, old_paths: Iterable[str]) -> Files:
    """What to write so that this is the commit's only note."""
    return {**dict.fromkeys(old_paths), paths(commit)[1]: encode(note.render(new))}
