"""Of the files in which a run's tree differs from a change's, those that make it other code."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator, Sequence
from functools import cached_property

from git_provenance.core.session import NO_CODE, SHELL
from git_provenance.git.changes import Change
from git_provenance.git.repository import Repo
from git_provenance.layers.code_files import is_code
from git_provenance.layers.edit_index import EditIndex
from git_provenance.matching.code_drift import blob_text
from git_provenance.matching.code_in_use import CodeInUse
from git_provenance.matching.edit_replay import is_equivalent, replay_edits
from git_provenance.matching.timeline import Timeline
from git_provenance.store.check_runs import TreeRun

_MOST_COMPARED = 200  # files whose content is read to see whether it was only reformatted


class TreeComparison:
    def __init__(self, repo: Repo, change: Change, timelines: Sequence[Timeline]) -> None:
        self._repo, self._change, self._timelines = repo, change, timelines
        self._use = CodeInUse(repo, change)
        self._edits = [event for timeline in timelines for event in timeline.events[timeline.start :] if event.is_edit]
        self._edit_index = EditIndex(self._edits)
        self._reformatted: dict[tuple[str, str, str], bool] = {}

    def code_that_differs(self, run: TreeRun, committed: dict[str, str], differing: set[str]) -> list[str]:
        """`committed` is how the change's tree differs from the run's base. Empty only for the very same tree."""
        local = differing - committed.keys()
        untracked = local.intersection(run.untracked) | self._ignored_during(run)
        tracked = local - untracked
        code = self._use.usable_by_tests(tracked, untracked, [run.command])
        code.update(filter(self._edit_index.touching, tracked))
        # Without a session, nothing tells the new files of this work from somebody else's.
        of_this_work = untracked if committed and not self._timelines else untracked & self._written
        code |= {path for path in of_this_work if self._use.is_project_source(path)}
        code |= {path for path in tracked if run.differences[path].startswith(("160000", "000000"))}  # or deleted
        changed = sorted(filter(is_code, differing - local))
        reformatted = {path for path in changed[:_MOST_COMPARED] if self._is_reformatted(run, path, committed[path])}
        code |= differing - local - reformatted
        return sorted(code) or ([NO_CODE] if tracked or reformatted else [])

    @cached_property
    def _written(self) -> set[str]:
        return {edit.path for edit in self._edits if edit.name != SHELL or edit.added}

    @cached_property
    def _ignored(self) -> set[str]:
        has_work_tree = self._repo.top != self._repo.git_dir
        return self._use.ignored_source(self._written) - self._change.files.keys() if has_work_tree else set()

    def _ignored_during(self, run: TreeRun) -> set[str]:
        """A snapshot does not note ignored files, so their times have to tell."""
        return {path for path in self._ignored if os.lstat(self._repo.top / path).st_mtime <= run.ended}

    def _is_reformatted(self, run: TreeRun, path: str, committed: str) -> bool:
        tested = run.differences.get(path)
        if tested and tested.split()[0] != committed.split()[0]:  # another mode, or gone on one side
            return False
        tested_name = tested.split()[1] if tested else f"{run.base or self._repo.empty_tree}:{path}"
        key = (path, tested_name, committed)
        if key not in self._reformatted:
            before = blob_text(self._repo, tested_name)
            if before is None and tested:
                before = next((text for text in self._replays(run, path) if _has_id(text, tested_name)), None)
            after = blob_text(self._repo, committed.split()[1])
            is_known = before is not None and after is not None and before != after
            self._reformatted[key] = is_known and is_equivalent(path, before or "", after or "")
        return self._reformatted[key]

    def _replays(self, run: TreeRun, path: str) -> Iterator[str]:
        """What each session had made of the file by the time of the run. Git has that only if it was staged."""
        for timeline in self._timelines if path in self._change.files else ():
            events = timeline.events[timeline.start :]
            edits = [edit for edit in events if edit.is_edit and edit.path == path and (edit.time or 0) <= run.ended]
            if text := replay_edits(timeline.before(self._change.files[path]), edits):
                yield text


def _has_id(text: str, blob_id: str) -> bool:
    data = text.encode(errors="replace")
    algorithm = "sha1" if len(blob_id) == 40 else "sha256"
    return hashlib.new(algorithm, b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest() == blob_id
