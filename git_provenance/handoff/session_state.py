"""A whole session, condensed to where its work stands now."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from git_provenance.core.record import Quote, quote, without_empty
from git_provenance.core.session import SHELL, Event, Session, Slice, is_inside
from git_provenance.core.text import shorten
from git_provenance.core.timestamps import format_time
from git_provenance.git import changes, settings_file, snapshot
from git_provenance.git.repository import Repo
from git_provenance.handoff import checkpoints, pointers, repository_drift
from git_provenance.handoff.checkpoints import Checkpoint
from git_provenance.layers.code_files import is_code
from git_provenance.layers.edit_index import EditIndex
from git_provenance.layers.intent.goal import Goal, find_goal
from git_provenance.layers.passages import Conversation
from git_provenance.layers.passages.passage import passages_in
from git_provenance.layers.prompts import gist, is_request, is_trivial
from git_provenance.layers.reasoning import reasoning
from git_provenance.layers.verification.check_history import History
from git_provenance.layers.verification.verdict import judge_checks
from git_provenance.matching import slice_cutter
from git_provenance.matching.session_secrets import scrubber_for
from git_provenance.matching.timeline import Timeline
from git_provenance.matching.timeline_builder import build_timeline
from git_provenance.recording.second_thoughts import follow_announced_purges
from git_provenance.store import check_runs, decisions, purged_sessions
from git_provenance.store.purged_sessions import is_purged

_MAX_ITEMS = 20
_MAX_FILES = 2000  # a file past these seems to have changed since; with more, a shared checkpoint grows too large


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
        return max((event.time or 0 for event in self.events), default=0)

    def worked_since(self, when: float) -> bool:
        """Whether the session has been given another task since then, and has begun it."""
        prompts = (event for event in self.events if event.kind == "prompt" and (event.time or 0) > when)
        first = next((prompt.time for prompt in prompts if not is_trivial(prompt.text)), None)
        return first is not None and any((edit.time or 0) > first for edit in self.edits)

    def checkpoint(self) -> Checkpoint:
        repo, policy = self.repo, settings_file.load_settings(self.repo)
        scrubber = scrubber_for(self.timeline, policy)
        checkpoint = work_tree_checkpoint(repo, self.session.id)
        dirty = list(checkpoint["work_tree"])
        raw = self._as_slice(scrubber.relative_paths)
        verdict = judge_checks(raw, policy.checks) if "verification" in policy.layers else None
        clean = scrubber.slice(raw)
        conversation = Conversation(clean)
        checkpoint |= {"agent": {"name": self.session.agent}, "at": format_time(self.last_active)}
        if "intent" in policy.layers:
            checkpoint |= _goal_and_progress(conversation)
        if verdict:
            checkpoint["checks"] = verdict.scrubbed(scrubber)["checks"]
            checkpoint |= self._changes_since_tests(verdict.history, raw, dirty)
        if "reasoning" in policy.layers:
            checkpoint["reasoning"] = reasoning(conversation, [checkpoint["goal"]] if "goal" in checkpoint else [])
        checkpoint["purges"] = len(purged_sessions.spans(repo.state, self.session.id))
        skills = dict.fromkeys(event.name for event in clean.own if event.kind == "skill")
        checkpoint["skills"] = list(skills)[:_MAX_ITEMS]
        checkpoint["uncommitted"] = list(filter(EditIndex(self.events).touching, dirty))
        checkpoint["pointers"] = pointers.of_session(repo, self.events, scrubber.text)
        return checkpoints.without_dropped_quotes(repo, without_empty(scrubber.strings(checkpoint)))

    def _changes_since_tests(self, history: History, raw: Slice, dirty: Sequence[str]) -> Checkpoint:
        """The code that the session has edited since its last readable test run, and what others have changed."""
        last = next((each for each in reversed(history.tests) if each.run.result != "unknown"), None)
        later = [event for event in history.events[last.position + 1 if last else 0 :] if event.is_edit]
        untested = {event.path for event in later if event in raw.credited}
        untested.update(filter(EditIndex(later).touching, dirty))
        ended = (last.event.ended or last.event.time) if last else None
        changed = repository_drift.changed_after_run(self.timeline, ended, dirty) - untested if ended else set()
        code = sorted(filter(is_code, untested))
        return {
            "untested": code[:_MAX_FILES],
            "unlisted": {"untested": len(code) - _MAX_FILES} if len(code) > _MAX_FILES else {},
            "changed": sorted(filter(is_code, changed))[:_MAX_FILES],
        }

    def _as_slice(self, relative_paths: Callable[[str], str]) -> Slice:
        """The whole session, unscrubbed, as if all its edits were one commit."""
        credited = {edit: len(edit.added) + len(edit.removed) for edit in self.edits}
        written = "\n".join(line for edit in self.edits for line in (edit.path, *edit.added))
        began = min((event.time for event in self.events if event.time), default=0)
        runs = [run for run in check_runs.stored_runs(self.repo) if run.started >= began]
        return Slice(
            [],
            self.events,
            [],
            credited,
            committed=frozenset(edit.path for edit in self.edits),
            size=sum(credited.values()),
            vocabulary=frozenset(re.findall(r"[a-z_]\w{3,}", written.lower())),
            tree_runs=[run.as_event(list(run.differences) or ["."]) for run in runs],
            root=self.timeline.workspace.root,
            relative_paths=relative_paths,
        )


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


def _goal_and_progress(conversation: Conversation) -> Checkpoint:
    events, progress = conversation.slice.own, Checkpoint()
    goal, task = find_goal(conversation), _task_in_hand(conversation.slice)
    if goal:
        progress["goal"] = quote(goal.text, goal.event)
    if task and not (goal and task is goal.event):
        progress["subtask"] = quote(gist(task.text, 300), task)
    progress["interrupted"] = not _is_answered(events)
    if plans := [event for event in events if event.kind == "plan" and event.outcome == "done"]:
        progress["plan"] = _quote_plan(plans[-1])
    if lists := [event.todos for event in events if event.kind == "todos" and event.outcome != "failed"]:
        texts = [(shorten(" ".join(todo.text.split()), 200), todo.done) for todo in lists[-1]]
        progress["done"] = [text for text, done in texts if done][-_MAX_ITEMS:]
        progress["open"] = [text for text, done in texts if not done][:_MAX_ITEMS]
    return progress


def _task_in_hand(clean: Slice) -> Event | None:
    """The prompt that the agent has not answered yet, or else the one that its last edits were for."""
    events = clean.own
    prompts = [number for number, event in enumerate(events) if event.kind == "prompt"]
    edits = [number for number, event in enumerate(events) if event in clean.credited]
    if not (prompts and edits):
        return None
    if prompts[-1] > edits[-1] and not _is_answered(events) and not is_trivial(events[prompts[-1]].text):
        return events[prompts[-1]]
    return next(filter(is_request, reversed(events[: edits[-1]])), None)


def _is_answered(events: Sequence[Event]) -> bool:
    """Whether the agent had the last word, rather than stopping in mid-turn."""
    said = [event for event in events if event.kind not in ("usage", "context", "thinking", "summary")]
    return bool(said) and said[-1].kind == "message"


def _quote_plan(event: Event) -> Quote:
    """Its title and first sentence."""
    passages = passages_in(event)
    opening = [*passages[:1], *[passage for passage in passages[1:] if passage.block.kind != "heading"][:1]]
    return quote(Goal.of(opening).text if opening else "", event)
