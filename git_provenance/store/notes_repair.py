"""Rebuilds a notes ref that has lost objects, from what is left of it and from the journal."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress

from git_provenance.git.notes_refs import RECORDS_REF
from git_provenance.git.repository import Repo
from git_provenance.git.runner import encode
from git_provenance.store import notes_writers, writer_lock
from git_provenance.store.journal import RecentWrites
from git_provenance.store.notes import Store, Waiting

_VERSIONS = 20  # of the ref, to look for lost notes in


def repair_recent_writes(repo: Repo) -> None:
    """Repairs the ref if it has lost an object of our last few writes. Usually that takes no call to git."""
    recent = RecentWrites(repo)
    if not (moved := recent.not_loose()):
        return
    if _existing(repo, moved) != moved:
        repair(repo)
        return
    # They have only been packed. Where we cannot write, the next run looks again.
    with suppress(OSError), writer_lock.writing(repo.state, writer_lock.locks_of(repo.common_dir, RECORDS_REF)):
        recent.forget(moved, also_from_newest=True)


def repair(repo: Repo) -> None:
    """Checks the whole ref, and rebuilds it if an object is missing."""
    store, recent, locks = Store(repo), RecentWrites(repo), writer_lock.locks_of(repo.common_dir, RECORDS_REF)
    moved = recent.not_loose()
    with writer_lock.writing(repo.state, locks) as has_lock:
        if not has_lock:
            raise Waiting("another git-provenance is still writing.")
        tip = store.tip()
        if broken := tip if tip and not is_whole(repo, tip) else None:
            _rebuild(store, broken)
        recent.forget(moved, also_from_newest=not broken)
    if broken:
        store.flush()


def is_whole(repo: Repo, commit: str) -> bool:
    """Whether every object of it and its history is there."""
    promised = ["--missing=allow-promisor"] if repo.is_partial else []
    done = repo.attempt("rev-list", "--objects", "--quiet", *promised, commit, "--")
    return done.returncode <= 0  # a git that was interrupted has found nothing wrong


def _rebuild(store: Store, tip: str) -> None:
    repo, sound = store.repo, None
    files: dict[str, str] = {}
    for version in _versions(repo, tip):
        if is_whole(repo, version):
            sound = version
            break
        listed = dict(_files(repo, version))
        left = _existing(repo, set(listed.values()))
        files = {path: blob for path, blob in listed.items() if blob in left} | files
    writer = notes_writers.choose(repo)
    new = writer.commit(notes_writers.tree_with(repo, writer, sound, files), sound)
    store.journal.last_tip = tip  # no ancestor of the new one, so the next flush goes through the whole journal
    if not writer.swap(RECORDS_REF, tip, new):
        raise Waiting(f"{RECORDS_REF} has lost objects and is locked; `git provenance doctor` says more.")
    repo.ask("reflog", "expire", "--expire=all", "--expire-unreachable=all", RECORDS_REF)  # `git gc` would stop at it


def _versions(repo: Repo, tip: str) -> list[str]:
    """The tip, and where the ref was before, newest first. A purge leaves none of these behind."""
    logged = []
    with suppress(OSError):  # git will not read the reflog of a ref whose commit is gone
        logged = [
            line.split(" ")[0] for line in (repo.common_dir / "logs" / RECORDS_REF).read_text("latin-1").split("\n")
        ]
    ancestors = (repo.ask("rev-list", f"-{_VERSIONS}", "--first-parent", tip, "--") or "").split()
    found = dict.fromkeys([tip, *ancestors, *RecentWrites(repo).parents(), *reversed(logged)])
    return [name for name in found if name.strip("0")][:_VERSIONS]


def _files(repo: Repo, tree: str, folder: str = "") -> Iterator[tuple[str, str]]:
    """The path and blob of each file, without those in folders that are gone."""
    listed = repo.ask("ls-tree", "-r", "-z", "--full-tree", tree) or repo.ask("ls-tree", "-z", "--full-tree", tree)
    for row in filter(None, (listed or "").split("\0")):
        entry, _, path = row.partition("\t")
        _, kind, name = entry.split(" ")
        if kind == "tree":
            yield from _files(repo, name, f"{folder}{path}/")
        elif kind == "blob":
            yield folder + path, name


def _existing(repo: Repo, names: Collection[str]) -> set[str]:
    asked = encode("".join(f"{name}\n" for name in names))
    return set(repo.run("cat-file", "--batch-check=%(objectname)", stdin=asked).split("\n")) & set(names)
