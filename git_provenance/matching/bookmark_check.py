"""Whether a change can be recorded from the part of a long session that was read from its bookmark."""

from __future__ import annotations

from dataclasses import replace

from git_provenance.git import changes, work_tree
from git_provenance.git.diff_parser import FileChange
from git_provenance.matching import line_hashes, slice_cutter
from git_provenance.matching.bookmarks import first_index_from_line
from git_provenance.matching.line_credit import Credit, credit_lines
from git_provenance.matching.partial_session import UnreadPart
from git_provenance.matching.timeline import Timeline

_LINES_BY_CHANCE = 10  # fewer than this may be shared with old edits by chance
_PATHS = 500  # on one command line


def read_part_is_enough(timeline: Timeline, unread_part: UnreadPart) -> bool:
    """Whether the change owes nothing to the unread part."""
    events, credit = timeline.events, timeline.credit
    credited = set(credit.lines.values()) - credit.spent
    first = next((n for n, event in enumerate(events[: timeline.start]) if event in credited), timeline.start)
    ours = set(slice_cutter.about_this_repository(timeline))
    before = [event for event in events[:first] if event in ours]
    in_full = before[slice_cutter.reach_back(before)[1] :]
    if not in_full or events.index(in_full[0]) < first_index_from_line(events, unread_part.until):
        return False
    if any(_may_be_old(file, credit, unread_part) for file in timeline.change.files.values()):
        return False
    return not _work_tree_may_hold_old_edits(timeline, unread_part)


def _work_tree_may_hold_old_edits(timeline: Timeline, unread_part: UnreadPart) -> bool:
    """An edit that came back from a stash and is not staged was tested, and is missing from the commit."""
    repo, change = timeline.repo, timeline.change
    if change.commit or not change.tree:  # the work tree says nothing of an older commit, and is all in a preview
        return False
    local = work_tree.read_status(repo)
    dirty = (*local.modified, *local.untracked)
    paths = [path for path in dirty if line_hashes.name_key(path) in unread_part.edit_hashes]
    if not paths:
        return False
    rest = changes.work_tree_changes(repo, change.tree, paths if len(paths) < _PATHS else ())
    credit = credit_lines(replace(change, files=rest, claimed=set()), [], timeline.events, lambda _: "")
    return any(_may_be_old(file, credit, unread_part) for file in rest.values())


def _may_be_old(file: FileChange, credit: Credit, unread_part: UnreadPart) -> bool:
    """Whether lines that no edit explains may have been written in the unread part, as when a stash comes back."""
    keys = {line_hashes.name_key(name) for name in (file.path, file.old_path)} & unread_part.edit_hashes.keys()
    if not keys:
        return False
    unexplained = (line for number, line in file.added.items() if (file.path, number) not in credit.lines)
    moved = {"", *map(line_hashes.distinctive_text, file.removed)}
    new = [line for line in unexplained if line_hashes.distinctive_text(line) not in moved]
    hashes, unhashed = line_hashes.hash_lines(new), len(set(filter(line_hashes.credential_sign, new)))
    old = line_hashes.split_hashes("".join(unread_part.edit_hashes[key] for key in keys))
    return bool(new) and len(hashes & old) + unhashed >= min(_LINES_BY_CHANCE, (len(hashes) + unhashed) / 2)
