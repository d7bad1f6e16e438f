"""Walks history for `log`, a batch at a time, so that the first commits appear at once."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

from git_provenance.core.errors import UsageError
from git_provenance.git import log_stream
from git_provenance.git.repository import Commit, Repo
from git_provenance.git.runner import GitError, encode
from git_provenance.queries import entries, needles
from git_provenance.queries.entries import Entry
from git_provenance.queries.note_cache import NoteCache, words_in
from git_provenance.queries.searched_text import words
from git_provenance.recording import memento
from git_provenance.store.notes_index import Index

_FIRST_BATCH, _LARGEST_BATCH = 25, 1600
_WORTH_A_CACHE = 200  # commits
_NAMED = re.compile(r"Provenance-Id: ([0-9a-f]{16})")  # more than the trailers, but far quicker to find


@dataclass
class Filter:
    pattern: re.Pattern[str] | None = None
    agents: Sequence[str] = ()
    statuses: Sequence[str] = ()

    def keeps(self, entry: Entry) -> bool:
        models = [model for record in entry.records for model in record.get("agent", {}).get("models", [])]
        names = _folded("\n".join([*entry.agents, *models]))
        return (
            (not self.statuses or entry.status in self.statuses)
            and (not self.agents or any(_folded(agent) in names for agent in self.agents))
            and (not self.pattern or bool(self.pattern.search(entry.commit.message) or self.matches(entry)))
        )

    def matches(self, entry: Entry) -> list[tuple[str, str]]:
        """What the records say that fits the pattern, each with its label."""
        said = (each for record in entry.records for each in words(record)) if self.pattern else ()
        return [(label, text) for label, text in said if self.pattern and self.pattern.search(text)]


def commits(repo: Repo, revisions: Sequence[str], paths: Sequence[str], limit: int | None) -> Iterator[Commit]:
    """Newest first; a bad range is refused at once. Paths are as the user typed them, so git runs where the user is."""
    if not revisions:
        repo.commit("HEAD")
    most = [] if limit is None else [f"--max-count={limit}"]
    found = log_stream.commits(replace(repo, top=Path.cwd()), *most, "--end-of-options", *revisions, "--", *paths)
    try:
        return chain(list(islice(found, 1)), found)
    except GitError as error:
        why = str(error).partition("fatal: ")[2] or str(error)
        raise UsageError(f"{why}. Give a range such as main..HEAD. `log` takes paths after `--`.") from None


def walk(repo: Repo, found: Iterable[Commit], wanted: Filter) -> Iterator[Entry]:
    rest = iter(found)
    first = list(islice(rest, _WORTH_A_CACHE))
    batches = _batches(chain(first, rest))
    if len(first) < _WORTH_A_CACHE:
        for batch in batches:
            yield from filter(wanted.keeps, entries.read(repo, batch))
        return
    cache = NoteCache(repo)
    sieve = _Sieve(repo, cache, wanted.pattern) if wanted.pattern else None
    try:
        for batch in batches:
            cache.fill(commit.id for commit in batch)
            if left := sieve.sift(batch) if sieve else batch:
                stored = cache.read_many([commit.id for commit in left])
                yield from filter(wanted.keeps, entries.read(repo, left, stored))
    finally:
        cache.save()


def _batches(found: Iterator[Commit]) -> Iterator[list[Commit]]:
    size = _FIRST_BATCH
    while batch := list(islice(found, size)):
        yield batch
        size = min(4 * size, _LARGEST_BATCH)


class _Sieve:
    """Leaves out the commits that cannot match, going by every place that their records could come from."""

    def __init__(self, repo: Repo, cache: NoteCache, pattern: re.Pattern[str]) -> None:
        self._repo, self._cache, self._search = repo, cache, pattern.search
        self._has_needle = needles.filter_for(pattern.pattern)

    def sift(self, commits: Sequence[Commit]) -> list[Commit]:
        holders = {commit.id: names for commit in commits if (names := self._holders(commit))}
        self._cache.fill(name for names in holders.values() for name in names)
        return [
            commit
            for commit in commits
            if self._may_match(commit.id)
            or (self._has_needle(encode(commit.message)) and self._search(commit.message))
            or commit.id in self._memento
            or (commit.id in holders and any(map(self._may_match, holders[commit.id])))
        ]

    def _may_match(self, commit: str) -> bool:
        row = self._cache.rows.get(commit)
        return row is None or (self._has_needle(row[1]) and any(map(self._search, words_in(row))))

    def _holders(self, commit: Commit) -> list[str]:
        """The other commits that may have a record which this one names and lacks."""
        if not (row := self._cache.rows.get(commit.id)):
            return []
        absent = [name for name in _NAMED.findall(commit.message) if name not in row[0]]
        return [name for name, _ in self._index.holding(absent)] if absent else []

    @cached_property
    def _index(self) -> Index:
        return Index(self._repo)

    @cached_property
    def _memento(self) -> set[str]:
        listed = self._repo.ask("ls-tree", "-r", "-z", "--name-only", memento.NOTES) or ""
        return set(listed.replace("/", "").split("\0"))


def _folded(name: str) -> str:
    """So that `claude-code` finds Claude Code."""
    return re.sub(r"[ _-]", "", name.casefold())
