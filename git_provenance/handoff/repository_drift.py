"""How the repository has moved on from what a hand-off describes."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from git_provenance.core.record import known_part
from git_provenance.core.text import count
from git_provenance.core.wording import names
from git_provenance.git import changes, snapshot
from git_provenance.git.repository import Commit, Repo
from git_provenance.handoff.checkpoints import Checkpoint
from git_provenance.handoff.handoff_files import is_ours
from git_provenance.layers.code_files import is_code
from git_provenance.recording import lookup
from git_provenance.scrub.private_tags import without_private_text

if TYPE_CHECKING:  # slow to load, and `resume` often reads no transcript
    from git_provenance.matching.timeline import Timeline

_COMMITS = 20


@dataclass
class Drift:
    commits: list[Commit] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)  # code that differs from what the hand-off saw
    theirs: list[str] = field(default_factory=list)  # uncommitted, as the session left it
    others: list[str] = field(default_factory=list)  # uncommitted, and not or not only the session's
    absent: list[str] = field(default_factory=list)  # the session's uncommitted edits that are not here
    lost_head: str = ""
    renamed: dict[str, str] = field(default_factory=dict)

    def warnings(self, who: str) -> Iterator[str]:
        if self.lost_head:
            yield f"It stood on commit {self.lost_head[:7]}, which is not in this branch's history."
        if self.absent:
            yield f"Its uncommitted edits to {names(self.absent, whole=True)} are not in this work tree."
        if self.commits:
            latest = f"{self.commits[0].id[:7]} {without_private_text(self.commits[0].subject)}"
            yield f"{count(len(self.commits), 'commit')} since; the latest is {latest}"
        if self.theirs:
            yield f"Uncommitted, by {who}: {names(self.theirs, 4, whole=True)}."
        if self.others:
            yield f"Uncommitted, by someone else: {names(self.others, 4, whole=True)}."


def drift_since(repo: Repo, state: Checkpoint) -> Drift:
    drift, head, seen = Drift(), state.get("head", ""), state.get("work_tree", {})
    dirty = snapshot.take(repo)
    base = repo.resolve(head) if head and all(char in "0123456789abcdef" for char in head) else None
    if head and not (base and dirty.base and repo.is_ancestor(base, dirty.base)):
        drift.lost_head = head
    now = dirty.differences if base in (None, dirty.base) else snapshot.take(repo, base).differences
    if base and dirty.base and base != dirty.base:
        drift.commits = [] if drift.lost_head else repo.log(f"{base}..{dirty.base}")
    if base:
        drift.renamed = dict(
            _parse_renames(repo.run("diff-index", "-M", "-z", "--name-status", "--diff-filter=R", base))
        )
    differing = {path for path in (*now, *seen) if now.get(path) != seen.get(path)}
    mine = state.get("uncommitted", [])
    drift.absent = [path for path in mine if path not in now]
    drift.changed = sorted(path for path in differing if path in now and is_code(path) and not is_ours(path))
    reported = {*drift.changed, *drift.absent}
    drift.changed += [path for path in state.get("changed", []) if path not in reported]
    differing |= set(drift.changed)
    drift.theirs = [path for path in mine if path in dirty.differences and path not in differing]
    drift.others = [path for path in sorted(dirty.differences.keys() - drift.theirs) if not is_ours(path)]
    return drift


def changed_after_run(timeline: Timeline, ended: float, dirty: Sequence[str]) -> set[str]:
    """What changed after a session's test run that its transcript may not show, committed or not."""
    repo, suspects, changed = timeline.repo, set(dirty), set[str]()
    later = repo.log(f"-{_COMMITS}", f"--since=@{int(ended)} +0000", "--ignore-missing", "HEAD")
    notes = lookup.read_many(repo, later) if later else {}
    for commit in later:
        records = map(known_part, notes[commit.id].records)
        own = [r.get("verification", {}) for r in records if r.get("session", {}).get("id") == timeline.session.id]
        if own:
            changed |= {path for layer in own for path in (*layer.get("edited_after", []), *layer.get("unseen", []))}
        elif not any(call.holds(commit.subject) for call in timeline.calls):
            suspects.update(changes.of_commit(repo, commit).files)
    return changed | {path for path in suspects if not is_ours(path) and _modified_at(repo.top / path) > ended}


def _modified_at(path: Path) -> float:
    """For a file that is gone, the time of its nearest folder."""
    return next(each.lstat().st_mtime for each in (path, *path.parents) if os.path.lexists(each))


def _parse_renames(listed: str) -> Sequence[tuple[str, str]]:
    fields = listed.split("\0")
    return list(zip(fields[1::3], fields[2::3], strict=False))
