"""How the repository has moved on from what a hand-off describes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from git_provenance.core.text import count
from git_provenance.core.wording import names
from git_provenance.git import changes, snapshot
from git_provenance.git.repository import Commit, Repo
from git_provenance.handoff.checkpoints import Checkpoint
from git_provenance.handoff.handoff_files import is_ours
from git_provenance.layers.code_files import is_code
from git_provenance.matching.edit_replay import is_equivalent
from git_provenance.scrub.private_tags import without_private_text

_MOST_COMPARED = 50  # files whose content is read, to see whether only a formatter changed them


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


def drift_since(repo: Repo, state: Checkpoint, has_written: Callable[[str, str], bool]) -> Drift:
    """`has_written` says whether a file is what the session made of its version in a commit, formatting aside."""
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
    for path in sorted(filter(is_code, differing & now.keys()))[:_MOST_COMPARED] if base else ():
        if has_written(path, head) if path in mine else path not in seen and _is_reformatted(repo, path, head):
            differing.remove(path)
    drift.absent = [path for path in mine if path not in now]
    drift.changed = sorted(path for path in differing if path in now and is_code(path) and not is_ours(path))
    reported = {*drift.changed, *drift.absent}
    drift.changed += [path for path in state.get("changed", []) if path not in reported]
    differing |= set(drift.changed)
    drift.theirs = [path for path in mine if path in dirty.differences and path not in differing]
    drift.others = [path for path in sorted(dirty.differences.keys() - drift.theirs) if not is_ours(path)]
    return drift


def _is_reformatted(repo: Repo, path: str, base: str) -> bool:
    old, content = changes.content_in(repo, base, path), changes.content_on_disk(repo, path)
    return bool(old and content) and is_equivalent(path, old, content)


def _parse_renames(listed: str) -> Sequence[tuple[str, str]]:
    fields = listed.split("\0")
    return list(zip(fields[1::3], fields[2::3], strict=False))
