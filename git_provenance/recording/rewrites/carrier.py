"""A record on a rewritten commit: the same story, but its checks ran on the original."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from git_provenance.core import settings
from git_provenance.core.record import Lines, Record, known_part, without_empty
from git_provenance.git import changes, settings_file
from git_provenance.git.changes import Change
from git_provenance.git.diff_parser import FileChange
from git_provenance.git.repository import Commit, Repo
from git_provenance.layers.staleness import is_code
from git_provenance.matching import line_ranges
from git_provenance.scrub.session_scrubber import SessionScrubber


@dataclass
class Fit:
    """A record from another commit, laid against a change."""

    record: Record
    source: str  # the commit that has it
    lines: Lines  # where its lines are now
    same: bool  # the change is the one that it was made for, docs aside
    share: float  # of its lines, how many are still there
    overlaps: bool  # the change touches a file that its own did

    def is_there(self, least: float) -> bool:
        return self.same or self.share >= least


class Carrier:
    """Carries records onto one change."""

    def __init__(self, repo: Repo, change: Change) -> None:
        self.repo, self.change = repo, change
        self._source = cache(self._load)

    def fit(self, record: Record, source: str) -> Fit:
        known, old = known_part(record), self._source(source)
        before, captured = known.get("lines", {}), known.get("captured", {})
        lines = line_ranges.relocate(before, self.change, self._scrub, old)
        if old:
            same = _same_code(old, self.change) and (not old.files or bool(old.files.keys() & self.change.files.keys()))
            same |= old.tree == self.change.tree and old.files.keys() <= self.change.files.keys()
        else:
            same = self.change.tree == captured.get("tree") or self._patch_id == captured.get("patch_id")
        paths = (
            set(old.files) if old else {*before.get("files", {}), *known.get("process", {}).get("files_written", [])}
        )
        share = lines["by_agent"] / before["by_agent"] if before.get("by_agent", 0) > 0 else 0
        return Fit(record, source, lines, same, share, not paths.isdisjoint(self.change.files))

    def carry(self, fits: Sequence[Fit], by: str, squashed: Sequence[Commit] = ()) -> list[Record]:
        """`squashed` are the commits that the change was made from, oldest first."""
        # What passed last has tested the earlier commits' code too.
        final = self._final_commit(squashed)
        tested = any(_passed(fit.record) and (fit.source == final or self._has_tree_of(fit.record)) for fit in fits)
        return [self._carried(fit, by, changed=not (fit.same or tested or fit.source == final)) for fit in fits]

    def _carried(self, fit: Fit, by: str, *, changed: bool) -> Record:
        known, moved = known_part(fit.record), copy.deepcopy(fit.record)
        if "lines" in known:
            moved["lines"] = without_empty(fit.lines)
        moved["carried"] = {
            "by": by,
            "commit": fit.source,
            "tree": self.change.tree,
            "patch_changed": changed or known.get("carried", {}).get("patch_changed", False),
        }
        if changed and _passed(moved):
            moved["verification"]["status"] = "stale"
        return moved

    def _has_tree_of(self, record: Record) -> bool:
        return known_part(record).get("captured", {}).get("tree") == self.change.tree

    def _final_commit(self, squashed: Sequence[Commit]) -> str | None:
        """The last of them to change code, if together they make exactly this change."""
        if len(squashed) < 2:
            return None
        whole = changes.of_tree(self.repo, squashed[-1].tree, squashed[0].parents[:1], 0)
        if not _same_code(whole, self.change):
            return None
        return next(
            (c.id for c in reversed(squashed) if (old := self._source(c.id)) and any(map(is_code, old.files))), None
        )

    def _load(self, commit: str) -> Change | None:
        found = self.repo.log("-1", "--ignore-missing", commit) if commit and self.repo.resolve(commit) else []
        return changes.of_commit(self.repo, found[0]) if found else None

    @cached_property
    def _patch_id(self) -> str:
        return self.change.patch_id(self.repo)

    @cached_property
    def _scrub(self) -> Callable[[str], str]:
        try:
            policy = settings_file.load_settings(self.repo)
        except settings.SettingsError:  # only hashes come of this, and a record must not be lost over it
            policy = settings.Settings(state=self.repo.state)
        return cache(SessionScrubber([], policy).text)


def _passed(record: Record) -> bool:
    return known_part(record).get("verification", {}).get("status") == "passed"


def _same_code(one: Change, other: Change) -> bool:
    """Unlike a patch id this leaves the lines around a change out, which a clean rebase may alter."""

    def essence(file: FileChange) -> object:
        return (list(file.added.values()), file.removed) if file.added or file.removed else file.blob

    first, second = ({path: essence(file) for path, file in each.files.items()} for each in (one, other))
    if any(map(is_code, first)):
        first, second = ({path: value for path, value in each.items() if is_code(path)} for each in (first, second))
    return first == second
