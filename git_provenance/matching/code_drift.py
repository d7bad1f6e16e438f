"""How the committed code differs from the code that a session left behind."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence

from git_provenance.core.session import SHELL, Event, is_inside
from git_provenance.git import changes, reflog
from git_provenance.git.diff_parser import FILE_LIMIT, FileChange
from git_provenance.git.runner import decode
from git_provenance.matching.edit_replay import is_equivalent, replay_edits, without_formatting
from git_provenance.matching.line_credit import edits_of, is_distinctive, without_white_space
from git_provenance.matching.timeline import Timeline

SavedTimes = dict[str, float | None]  # files, and when each was last saved if that is known
_PATHS = 500  # on one command line


def unexplained_files(timeline: Timeline, work: Sequence[Event]) -> SavedTimes:
    """The committed files that something besides these edits changed."""
    repo, change = timeline.repo, timeline.change
    edits = [event for event in work if event.is_edit]
    edited = {path: found for path, file in change.files.items() if (found := edits_of(file, edits))}
    blobs = repo.blobs(filter(None, (change.files[path].blob for path in edited)), FILE_LIMIT)
    result: SavedTimes = {}
    for path, file in change.files.items():
        if path in edited and all((path, number) in timeline.credit.lines for number in file.added):
            content = decode(blobs.get(file.blob) or b"") if file.blob else changes.content_on_disk(repo, path)
            if _edits_explain(edited[path], file, timeline.before(file), content):
                continue
        result[path] = _saved_time(timeline, path, moved=path != file.old_path or file.blob == file.old_blob)
    return result


def base_changes(timeline: Timeline, when: float) -> SavedTimes:
    """The files in which the commit's parent differs from the commit that was checked out at that time."""
    repo, parents, root = timeline.repo, timeline.change.parents, timeline.workspace.root
    here = root == repo.worktrees[0]
    history = timeline.moves if here else reflog.moves(repo, root) if root in repo.worktrees else []
    bases = reflog.heads_at(history, when) - {parents[0]} if parents else set()
    listed = (repo.ask("diff-tree", "-r", "-z", "--name-only", base, parents[0]) or "" for base in sorted(bases))
    paths = "\0".join(listed).split("\0")
    return {path: _saved_time(timeline, path) if here else None for path in paths if path}


def left_out_work(timeline: Timeline, events: Sequence[Event], work: Sequence[Event]) -> tuple[list[Event], SavedTimes]:
    """The edits that the commit lacks, and the committed files of which the work tree has another version."""
    repo, change = timeline.repo, timeline.change
    edits = [e for e in events if e.is_edit and e.path and is_inside(e.path) and e.path.isprintable()]
    whole_work_tree = not change.tree and not change.patch
    rest: dict[str, FileChange] = {}
    paths = {edit.path for edit in edits} | change.files.keys()
    if paths and not whole_work_tree and repo.top != repo.git_dir:
        rest = changes.work_tree_changes(repo, change.tree, sorted(paths) if len(paths) < _PATHS else ())
    found = [e for e in edits if e.path in rest and _shows_in_diff(e, rest[e.path], live=not change.commit)]
    # What a person threw away is in neither place.
    recent = set(work)
    gone = {edit.path for edit in edits if edit in recent} - change.files.keys() - {edit.path for edit in found}
    for name, content in repo.blobs((f"{change.tree}:{path}" for path in gone), FILE_LIMIT).items():
        mine = [edit for edit in edits if edit in recent and edit.touches(name.partition(":")[2])]
        if content is not None and _lacks_added_lines(mine, decode(content)):
            found += mine
    unstaged = [path for path in rest.keys() & change.files.keys() if not change.files[path].deleted]
    return found, {path: _saved_time(timeline, path) for path in unstaged}


def _saved_time(timeline: Timeline, path: str, *, moved: bool = False) -> float | None:
    try:
        status = os.lstat(timeline.repo.top / path)
    except OSError:
        return None
    saved = max(status.st_mtime, status.st_ctime) if moved else status.st_mtime  # a rename keeps the mtime
    # A file saved since the commit no longer says when its committed content was written.
    return None if timeline.change.commit and saved > timeline.change.time + 1 else saved


def _edits_explain(edits: list[Event], file: FileChange, before: str, content: str) -> bool:
    """Whether these edits, and nothing else, turned `before` into `content`."""
    if file.deleted:
        return edits[-1].replaces_file and not edits[-1].added
    if file.path != file.old_path and not any(edit.path == file.path for edit in edits):
        return False
    if (expected := replay_edits(before, edits)) is not None:
        return is_equivalent(file.path, expected, content)
    # Line by line then: all that they left is there, and only what they took out is gone.
    if _lacks_added_lines(edits, content):
        return False
    if any(edit.replaces_file and edit.added for edit in edits):
        return True
    text = without_formatting(content)
    removed = {without_formatting(line) for edit in edits for line in edit.removed} - {""}
    others = {line for line in set(map(without_formatting, file.removed)) - removed if line not in text}
    return all(any(part in line for part in removed) for line in others)


def _lacks_added_lines(edits: list[Event], content: str) -> bool:
    """Whether a line that these edits added, and did not remove again, is absent."""
    remaining: Counter[str] = Counter()
    for edit in edits:
        gone = [without_formatting(line) for line in edit.removed]
        parts = [part for part in gone if part and part not in remaining]  # it may name only a part of a line
        remaining -= Counter(gone) + Counter(line for line in remaining if any(part in line for part in parts))
        if edit.replaces_file or (edit.name == SHELL and not edit.added):
            remaining.clear()
        remaining.update(map(without_formatting, edit.added))
    whole, text = set(map(without_formatting, content.split("\n"))), without_formatting(content)
    return any(line not in whole and line not in text for line in remaining)


def _shows_in_diff(edit: Event, file: FileChange, *, live: bool) -> bool:
    if edit.name == SHELL and not edit.added:  # no lines to look for; a new file is most likely a log
        return live and bool(file.old_blob)
    added, removed = (set(map(without_white_space, lines)) for lines in (file.added.values(), file.removed))
    new, old = (
        {line for line in map(without_white_space, lines) if is_distinctive(line)}
        for lines in (edit.added, edit.removed)
    )
    return bool(new & (added - removed) or (not new and old & (removed - added)))
