"""A whole session, condensed to where its work stands now."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Collection, Sequence

from git_provenance.core.record import without_empty
from git_provenance.core.session import SHELL, Event, Session, Slice, is_inside
from git_provenance.core.settings import Settings
from git_provenance.core.timestamps import format_time
from git_provenance.git import changes, settings_file, snapshot
from git_provenance.git.repository import Repo
from git_provenance.handoff import checkpoints, pointers, work_in_hand
from git_provenance.handoff.changes_since_tests import changes_since_tests, is_result_of_edits
from git_provenance.handoff.checkpoints import Checkpoint
from git_provenance.handoff.review_points import open_review_points
from git_provenance.layers.edit_index import EditIndex
from git_provenance.layers.passages import Conversation
from git_provenance.layers.prompts import is_trivial
from git_provenance.layers.reasoning import reasoning
from git_provenance.layers.reasoning.caveats import caveats
from git_provenance.layers.verification.check_history import history_of
from git_provenance.layers.verification.check_list import list_checks
from git_provenance.matching import slice_cutter, tree_runs
from git_provenance.matching.session_secrets import scrubber_for
from git_provenance.matching.timeline import Timeline
from git_provenance.matching.timeline_builder import build_timeline
from git_provenance.recording.second_thoughts import follow_announced_purges
from git_provenance.scrub.session_scrubber import SessionScrubber
from git_provenance.store import check_runs, decisions, purged_sessions
from git_provenance.store.purged_sessions import is_purged

_MAX_FILES = 2000  # a file past these seems to have changed since; with more, a shared checkpoint grows too large
_MAX_FOLDERS = 50
_EVENTS_BACK = 150  # of committed work, only so many events are read in full
_ALWAYS_READ = ("prompt", "summary", "plan", "todos", "skill")


class SessionState:
    def __init__(self, repo: Repo, session: Session) -> None:
        self.repo, self.session = repo, session
        follow_announced_purges(repo, [session])
        self.timeline: Timeline = build_timeline(repo, session, changes.uncommitted(repo))
        self.events = [] if is_purged(repo.state, session.id) else slice_cutter.about_this_repository(self.timeline)
        edits = [event for event in self.events if event.is_edit and is_inside(event.path)]
        self.edits = [edit for edit in edits if edit.added or edit.name != SHELL]

    @property
    def has_work(self) -> bool:
        """A session that only talked or read leaves nothing."""
        decided = any(each.session == self.session.id for each in decisions.pending(self.repo))
        return (
            bool(self.events) and (bool(self.edits) or decided) and self.timeline.workspace.root == str(self.repo.top)
        )

    @property
    def last_active(self) -> float:
        return max((max(event.time or 0, _observed_end(event)) for event in self.events), default=0)

    def worked_since(self, when: float) -> bool:
        """Whether the session has been given another task since then, and has begun it."""
        prompts = (event for event in self.events if event.kind == "prompt" and (event.time or 0) > when)
        first = next((prompt.time for prompt in prompts if not is_trivial(prompt.text)), None)
        return first is not None and any((edit.time or 0) > first for edit in self.edits)

    def has_written(self, path: str, base: str) -> bool:
        """Whether the file is, formatting aside, what the session's edits made of its version in `base`."""
        return is_result_of_edits(self.timeline, path, base, EditIndex(self.events).touching(path))

    def checkpoint(self) -> Checkpoint:
        repo, policy = self.repo, settings_file.load_settings(self.repo)
        scrubber = scrubber_for(self.timeline, policy)
        checkpoint = work_tree_checkpoint(repo, self.session.id)
        dirty = list(checkpoint["work_tree"])
        if "verification" in policy.layers:  # first, since it gives commands the results that hooks observed
            checkpoint |= self._checks(policy, scrubber, dirty)
        checkpoint["uncommitted"] = list(filter(EditIndex(self.events).touching, dirty))
        clean = scrubber.slice(self._slice_in_hand(set(checkpoint["uncommitted"])))
        checkpoint |= _quotes(Conversation(clean), policy.layers)
        checkpoint |= {"agent": {"name": self.session.agent}, "at": format_time(self.last_active)}
        checkpoint["purges"] = len(purged_sessions.spans(repo.state, self.session.id))
        skills = dict.fromkeys(event.name for event in clean.events if event.kind == "skill")
        checkpoint["skills"] = list(skills)[: work_in_hand.MOST_ITEMS]
        folders = dict.fromkeys(posixpath.dirname(edit.path) or "." for edit in reversed(self.edits))
        checkpoint["folders"] = list(folders)[:_MAX_FOLDERS]
        checkpoint["pointers"] = pointers.of_session(repo, self.events, scrubber.text)
        return checkpoints.without_dropped_quotes(repo, without_empty(scrubber.strings(checkpoint)))

    def _checks(self, policy: Settings, scrubber: SessionScrubber, dirty: Sequence[str]) -> Checkpoint:
        history = history_of(self._slice_with_runs(scrubber.relative_paths), policy.checks)
        untested, changed = changes_since_tests(self.timeline, history, self.edits, dirty)
        return {
            "checks": list_checks(history.runs, "", scrubber.excerpt),
            "untested": untested[:_MAX_FILES],
            "unlisted": {"untested": len(untested) - _MAX_FILES} if len(untested) > _MAX_FILES else {},
            "changed": changed[:_MAX_FILES],
        }

    def _slice_with_runs(self, relative_paths: Callable[[str], str]) -> Slice:
        """The whole session, unscrubbed, with the checks that `run` and the agent's hooks have stored."""
        raw = Slice([], self.events, [], {}, frozenset(), root=self.timeline.workspace.root)
        raw.relative_paths = relative_paths
        began = min((event.time for event in self.events if event.time), default=0)
        runs = [run for run in check_runs.stored_runs(self.repo) if run.started >= began]
        differences = {run.name: paths for run, paths in tree_runs.runs_for(self.repo, self.timeline.change, runs)}
        raw.tree_runs = [run.as_event(differences.get(run.name)) for run in runs]
        if observed := check_runs.observed_runs(self.repo):
            from git_provenance.recording.observed_runs import add_observed_runs  # on demand: it needs an agent's hooks

            add_observed_runs(raw, self.timeline, observed)
        return raw

    def _slice_in_hand(self, uncommitted: Collection[str]) -> Slice:
        """The session, unscrubbed, as if its uncommitted edits were the next commit."""
        start = self._index_after_commits(uncommitted)
        earlier, own = self.events[:start], self.events[start:]
        since_commit, credit = set(own), self.timeline.credit
        left_over = set(credit.lines.values()) - set(credit.spent)
        edits = [e for e in self.edits if e.path in uncommitted and (e in since_commit or e in left_over)]
        first = min((self.events.index(edit) for edit in edits[:1]), default=start)
        cut = max(0, min(first, start) - _EVENTS_BACK)
        outline = set(slice_cutter.outline(earlier[:cut]))
        earlier[:cut] = [event for event in earlier[:cut] if event.kind in _ALWAYS_READ or event in outline]
        credited = {edit: len(edit.added) + len(edit.removed) for edit in edits}
        written = "\n".join(line for edit in edits for line in (edit.path, *edit.added))
        vocabulary = frozenset(re.findall(r"[a-z_]\w{3,}", written.lower()))
        return Slice(earlier, own, [], credited, frozenset(uncommitted), sum(credited.values()), vocabulary)

    def _index_after_commits(self, uncommitted: Collection[str]) -> int:
        """Where the events begin that no commit has taken in."""
        committed = set(self.timeline.events[: self.timeline.start])
        start = sum(event in committed for event in self.events)
        edits = [edit for edit in self.edits if edit not in committed]
        head = self.repo.head() if edits and not uncommitted else None
        if head and head.committed >= int(edits[-1].time or 0):  # someone committed them and left no record
            return max(start, sum((event.time or 0) < head.committed + 1 for event in self.events))
        return start


def work_tree_checkpoint(repo: Repo, session_id: str = "") -> Checkpoint:
    """A checkpoint of the work tree alone."""
    seen = snapshot.take(repo)
    return {
        "checkpoint": checkpoints.FORMAT,
        "branch": checkpoints.branch_of(repo),
        "session": session_id,
        "head": seen.base,
        "work_tree": dict(sorted(seen.differences.items(), key=lambda item: item[0] in seen.untracked)[:_MAX_FILES]),
    }


def _observed_end(event: Event) -> float:
    """When a hook saw the command end. In Cursor's transcript only prompts have a time, and only to the minute."""
    return (event.ended or 0) if event.stored_checks is not None else 0


def _quotes(conversation: Conversation, layers: Collection[str]) -> Checkpoint:
    """Each needs the same layers as in sharing/withheld_layers.py."""
    clean = conversation.slice
    found: Checkpoint = {"interrupted": work_in_hand.is_mid_turn(clean.own)}
    found["awaits_answer"] = work_in_hand.awaits_answer(conversation)
    if "intent" in layers:
        found |= work_in_hand.goal_and_plan(conversation) | work_in_hand.todo_progress(clean)
    if "reasoning" in layers:
        found["caveats"] = caveats(conversation)
        shown = [*found["caveats"], *([found["goal"]] if "goal" in found else [])]
        found["reasoning"] = reasoning(conversation, shown)
        found["last_words"] = work_in_hand.last_words(clean)
    if "intent" in layers and "reasoning" in layers:
        found["review_points"] = open_review_points(conversation)
    if "process" in layers and "verification" in layers:
        found["last_command"] = work_in_hand.last_command(clean)
    return found
