"""The code that differs from what a session's last test run saw. A file's time only raises the question."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from git_provenance.core.record import known_part
from git_provenance.core.session import NO_CODE, SHELL, Event
from git_provenance.git import changes
from git_provenance.git.repository import Commit
from git_provenance.handoff.handoff_files import is_ours
from git_provenance.layers.code_files import is_code
from git_provenance.layers.edit_index import EditIndex
from git_provenance.layers.verification.check_history import History
from git_provenance.matching import code_drift
from git_provenance.matching.edit_replay import edits_give, replay_edits
from git_provenance.matching.timeline import Timeline
from git_provenance.recording import lookup

_COMMITS = 20
_MOST_COMPARED, _MOST_REPLAYS = 50, 20  # files whose content is read; starting points that are tried for each


def changes_since_tests(
    timeline: Timeline, history: History, edits: Sequence[Event], dirty: Sequence[str]
) -> tuple[list[str], list[str]]:
    """The code that the session has edited since its last readable test run, and what others have changed."""
    last = next((each for each in reversed(history.tests) if each.run.result != "unknown"), None)
    position = last.position + 1 if last else 0
    before, after = EditIndex(history.events[:position]), EditIndex(history.events[position:])
    own = {edit.path for edit in edits if edit in after.positions} | set(filter(after.touching, dirty))
    ended = (last.event.ended or last.event.time) if last else None
    differing = own
    if last and last.event.tree_differences is not None:  # the tree that it ran on is known
        differing = set(last.event.tree_differences) - {NO_CODE}
    elif ended:
        later = timeline.repo.log(f"-{_COMMITS}", f"--since=@{int(ended)} +0000", "--ignore-missing", "HEAD")
        recorded, suspects = _changed_in_commits(timeline, later)
        saved = {path for path in {*suspects, *dirty} if _modified_at(timeline.repo.top / path) > ended}
        doubtful = sorted(filter(is_code, own | saved))
        base = f"{later[-1].id}^" if later else "HEAD"
        as_tested = {
            path
            for path in doubtful[:_MOST_COMPARED]
            if is_result_of_edits(timeline, path, base, before.touching(path), after.touching(path))
        }
        differing = recorded | (set(doubtful) - as_tested)
    code = sorted(path for path in differing if is_code(path) and not is_ours(path))
    return [path for path in code if path in own], [path for path in code if path not in own]


def is_result_of_edits(
    timeline: Timeline, path: str, base: str, edits: Sequence[Event], later: Sequence[Event] = ()
) -> bool:
    """Whether the file is, formatting aside, what `edits` made of its version in `base`, and `later` ones undid."""
    edits, later = _spelt_out(edits, path), _spelt_out(later, path)
    old, content = changes.content_in(timeline.repo, base, path), changes.content_on_disk(timeline.repo, path)
    if not (content and (edits or old)):
        return False
    if not all(edit.replacements for edit in edits):  # a patch, which can only be compared line by line
        is_uncommitted = path in timeline.change.files
        return is_uncommitted and not later and path not in code_drift.unexplained_files(timeline, edits)
    # The first edits may be in `base` already, and then no longer apply.
    starts = (edits[start:] for start in range(min(len(edits), _MOST_REPLAYS)))
    applying = next((rest for rest in starts if replay_edits(old, rest) is not None), None)
    if applying is None and _are_in(old, edits):
        applying = []
    if applying is None or (later and replay_edits(old, [*applying, *later]) != replay_edits(old, applying)):
        return False
    return bool(edits_give(path, old, applying, content))


def _spelt_out(edits: Sequence[Event], path: str) -> list[Event]:
    """Without commands such as a formatter or `git stash`, which do not show what they write."""
    return [edit for edit in edits if edit.path == path and (edit.name != SHELL or edit.replacements)]


def _are_in(text: str, edits: Sequence[Event]) -> bool:
    return all(new and new in text for edit in edits[-1:] for _, new, _ in edit.replacements)


def _changed_in_commits(timeline: Timeline, commits: Sequence[Commit]) -> tuple[set[str], set[str]]:
    """What the session's own records say changed after its tests, and the files of other people's commits."""
    recorded, others = set[str](), set[str]()
    notes = lookup.read_many(timeline.repo, commits) if commits else {}
    for commit in commits:
        records = map(known_part, notes[commit.id].records)
        own = [r.get("verification", {}) for r in records if r.get("session", {}).get("id") == timeline.session.id]
        if own:
            recorded |= {path for layer in own for path in (*layer.get("edited_after", []), *layer.get("unseen", []))}
        elif not any(call.holds(commit.subject) for call in timeline.calls):
            others.update(changes.of_commit(timeline.repo, commit).files)
    return recorded, others


def _modified_at(path: Path) -> float:
    """For a file that is gone, the time of its nearest folder."""
    return next(each.lstat().st_mtime for each in (path, *path.parents) if os.path.lexists(each))
