"""Finds the records of a commit that was made where no hook of ours ran, as by a forge's squash or rebase."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from git_provenance.core.record import Record, known_part
from git_provenance.git.repository import Commit, Repo
from git_provenance.git.runner import encode
from git_provenance.store.notes import Store

_CANDIDATES, _PATHS = 100, 200
_DEPTH_PER_NOTE = 10  # a long history with few notes is not worth listing whole
_MOST, _FEWEST_LINES = 0.5, 3


def notes_with(repo: Repo, ids: Iterable[str]) -> list[str]:
    """The commits whose notes, here or fetched, may hold one of these records."""
    from git_provenance.store.notes_index import Index

    index = Index(repo)
    return list(dict.fromkeys(index.current(sorted(index.holding(ids)))))


def versions(repo: Repo, commits: Sequence[str]) -> list[tuple[Record, str]]:
    """Their records, each with its commit. One that is purged anywhere is purged."""
    found = [(record, commit) for commit, note in Store(repo).read_many(commits).items() for record in note.records]
    purged = {record["id"] for record, _ in found if record.get("purged")}
    return [(record, commit) for record, commit in found if record["id"] not in purged]


def records_for(repo: Repo, commit: Commit, named: Sequence[tuple[Record, str]], *, by_content: bool) -> list[Record]:
    """`named` are the records that its trailers name. A trailer alone proves nothing: anyone can paste one."""
    if len(commit.parents) > 1 or not (named or by_content):
        return []
    from git_provenance.git import changes

    change = changes.of_commit(repo, commit)
    similar = [*_similar(repo, commit, change.patch_id(repo), [*change.files])] if by_content and change.files else []
    if not (named or similar):
        return []
    from git_provenance.recording.rewrites.carrier import Carrier, Fit

    carrier = Carrier(repo, change)
    fits = [carrier.fit(record, source) for record, source in named if source != commit.id]
    # In a squash, a later commit may have rewritten every line of an earlier one.
    anchored = any(fit.same or fit.share > 0 for fit in fits)
    fits = [fit for fit in fits if fit.same or fit.share > 0 or (anchored and fit.overlaps)]
    others = (carrier.fit(*each) for each in similar)
    fits += [f for f in others if f.same or (f.share >= _MOST and f.lines["by_agent"] >= _FEWEST_LINES)]
    best: dict[str, Fit] = {}
    for fit in sorted(fits, key=lambda fit: (fit.same, fit.share, fit.record["revision"], "carried" not in fit.record)):
        best[fit.record["id"]] = fit
    chosen = list(best.values())
    return carrier.carry(chosen, "rebase" if len(chosen) == 1 and chosen[0].same else "squash")


def _similar(repo: Repo, commit: Commit, patch_id: str, paths: list[str]) -> Iterator[tuple[Record, str]]:
    """Records with this patch or these files, on commits that this one could have replaced."""
    from git_provenance.store import ancestry
    from git_provenance.store.notes_index import Index

    index = Index(repo)
    exact, near = index.with_ids([patch_id]), index.with_files(paths[:_PATHS])
    if not (exact or near):
        return
    is_ancestor = ancestry.known(repo, commit.id, _DEPTH_PER_NOTE * len(index))
    found = index.versions(exact.keys() | near.keys(), unless=is_ancestor)
    related = _related(repo, commit, {name for name, _ in found.values()})
    ranked = sorted((n not in exact, -near[n], version) for n, version in found.items() if version[0] not in related)
    names = list(dict.fromkeys(islice(index.current([version for *_, version in ranked]), _CANDIDATES)))
    for record, source in versions(repo, names) if names else ():
        if "lines" in known_part(record):
            yield record, source


def _related(repo: Repo, commit: Commit, names: set[str]) -> set[str]:
    """What is in a commit's history was not replaced by it, and neither was what builds on it."""

    def listed(*options: str) -> set[str]:
        given = encode("".join(f"{name}\n" for name in names))
        return set(repo.run("rev-list", "--ignore-missing", "--stdin", *options, stdin=given).split())

    if not (here := listed("--no-walk") if names else set()):
        return set()
    return here - listed(f"^{commit.id}") | listed("--ancestry-path", f"^{commit.id}")
