"""The records that a commit in the making takes over: by amend, cherry-pick, squash merge or reset."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from git_provenance.core.limits import MOVES_SINCE_RESET
from git_provenance.core.record import Record
from git_provenance.git import reflog
from git_provenance.git.changes import Change
from git_provenance.git.repository import Commit, Repo
from git_provenance.recording.rewrites import source_search

_SOURCES = 500
_SOME = 0.2


@dataclass
class Inheritance:
    records: list[Record] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)  # ids in the message whose records are not here


def inherit(repo: Repo, change: Change, amended: Commit | None, ids: Sequence[str]) -> Inheritance:
    by, sources, certain = _sources(repo, change, amended)
    found = source_search.versions(repo, [commit.id for commit in sources]) if sources else []
    if missing := set(ids) - {record["id"] for record, _ in found}:
        holders = source_search.notes_with(repo, missing)
        found += [
            (record, source) for record, source in source_search.versions(repo, holders) if record["id"] in missing
        ]
    unknown = [name for name in ids if all(record["id"] != name for record, _ in found)]
    if not found:
        return Inheritance([], unknown)
    from git_provenance.recording.rewrites.carrier import Carrier

    carrier, direct = Carrier(repo, change), {commit.id for commit in sources}
    fits = {}
    for fit in sorted((carrier.fit(*each) for each in found), key=lambda fit: (fit.same, fit.share)):
        if fit.is_there(_SOME) or (certain and fit.overlaps and fit.source in direct):
            fits[fit.record["id"]] = fit
    ordered = [fits.pop(record["id"]) for record, _ in found if record["id"] in fits]
    return Inheritance(carrier.carry(ordered, by, sources), unknown)


def _sources(repo: Repo, change: Change, amended: Commit | None) -> tuple[str, list[Commit], bool]:
    """How the change came about, from which commits (oldest first), and whether git itself says so."""
    if amended:
        return "amend", [amended], True
    if picked := repo.resolve("CHERRY_PICK_HEAD"):
        return "cherry-pick", repo.log("-1", picked), True
    if (file := repo.git_dir / "SQUASH_MSG").exists():
        listed = re.findall(rb"^commit ([0-9a-f]{40,64})$", file.read_bytes(), re.M)[:_SOURCES]
        names = [name.decode() for name in reversed(listed)]
        return "squash", repo.log("--no-walk=unsorted", "--ignore-missing", *names) if names else [], True
    moves = reflog.moves(repo)[: MOVES_SINCE_RESET + 1]
    left = [
        before.commit for move, before in pairwise(moves) if move.action == "reset" and move.commit != before.commit
    ]
    if not (left and change.parents):
        return "copy", [], False
    undone = repo.log("--reverse", "--topo-order", f"-{_SOURCES}", *left, "--not", change.parents[0])
    # After `reset --soft` the tree is the one that was left, so all of them are in it.
    return "reset", undone, any(commit.tree == change.tree for commit in undone)
