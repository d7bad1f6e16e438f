"""A whole session, condensed to where its work stands now."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from git_provenance.core.record import Quote, quote, without_empty
from git_provenance.core.session import SHELL, Event, Session, Slice, format_time, is_inside, parse_time
from git_provenance.core.settings import Settings
from git_provenance.core.text import shorten
from git_provenance.git import changes, settings_file, snapshot
from git_provenance.git.repository import Repo
from git_provenance.handoff import checkpoints, pointers, repository_drift
from git_provenance.handoff.checkpoints import Checkpoint
from git_provenance.layers.intent import GOAL_LENGTH, goal_of
from git_provenance.layers.prompts import gist, is_trivial
from git_provenance.layers.reasoning import reasoning
from git_provenance.layers.staleness import is_code
from git_provenance.layers.verification import listed_checks
from git_provenance.layers.verification.check_history import history
from git_provenance.matching import slice_cutter
from git_provenance.matching.session_secrets import scrubber_for
from git_provenance.matching.timeline import Timeline
from git_provenance.matching.timeline_builder import build_timeline
from git_provenance.store import check_runs, decisions, purged_sessions
from git_provenance.store.purged_sessions import is_purged

_ITEMS, _FILES = 20, 200


class SessionState:
    def __init__(self, repo: Repo, session: Session) -> None:
        self.repo, self.session = repo, session
        self.timeline: Timeline = build_timeline(repo, session, changes.uncommitted(repo))
        self.events = [] if is_purged(repo.state, session.id) else slice_cutter.about_this_repository(self.timeline)
        self.edits = [e for e in self.events if e.is_edit and is_inside(e.path) and (e.added or e.name != SHELL)]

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
        """Whether it has been given another task since then, and has begun it."""
        asked = (e.time for e in self.events if e.kind == "prompt" and (e.time or 0) > when and not is_trivial(e.text))
        first = next(asked, None)
        return first is not None and any((edit.time or 0) > first for edit in self.edits)

    def checkpoint(self, after: Checkpoint | None = None) -> Checkpoint:
        """Messages that gave no reason to the checkpoint that it comes `after` are not weighed again."""
        repo, policy = self.repo, settings_file.load_settings(self.repo)
        gate = scrubber_for(self.timeline, policy)
        base = empty(repo, self.session.id)
        piece = gate.slice(self._whole())
        found = base | {"agent": {"name": self.session.agent}, "at": format_time(self.last_active)}
        found |= _asked(piece) if "intent" in policy.layers else {}
        found |= self._checked(piece, policy, list(base["work_tree"])) if "verification" in policy.layers else {}
        found["reasoning"] = reasoning(piece, _settled(piece, after or {})) if "reasoning" in policy.layers else []
        found["purges"] = len(purged_sessions.spans(repo.state, self.session.id))
        found["skills"] = list(dict.fromkeys(e.name for e in piece.own if e.kind == "skill"))[:_ITEMS]
        found["uncommitted"] = [path for path in base["work_tree"] if any(e.touches(path) for e in self.events)]
        found["pointers"] = pointers.of_session(repo, self.events, gate.text)
        return cast(Checkpoint, without_empty(gate.strings(found)))

    def _checked(self, piece: Slice, policy: Settings, dirty: Sequence[str]) -> Checkpoint:
        past = history(piece, policy.checks)
        runs = [each for each in past.tests if each.run.result != "unknown"]
        later = [event for event in past.events[runs[-1].position + 1 if runs else 0 :] if event.is_edit]
        untested = {event.path for event in later if event in piece.credited}
        untested |= {path for path in dirty if any(event.touches(path) for event in later)}
        ended = (runs[-1].event.ended or runs[-1].event.time) if runs else None
        changed = repository_drift.after_run(self.timeline, ended, dirty) - untested if ended else set()
        return {
            "checks": listed_checks(past.ran, piece.tree),
            "untested": sorted(filter(is_code, untested))[:_FILES],
            "changed": sorted(filter(is_code, changed))[:_FILES],
        }

    def _whole(self) -> Slice:
        credited = {edit: len(edit.added) + len(edit.removed) for edit in self.edits}
        piece = Slice([], self.events, [], credited, frozenset(edit.path for edit in self.edits))
        text = "\n".join(line for edit in self.edits for line in (edit.path, *edit.added))
        piece.size, piece.vocabulary = sum(credited.values()), frozenset(re.findall(r"[a-z_]\w{3,}", text.lower()))
        piece.root = self.timeline.workspace.root
        began = min((event.time for event in self.events if event.time), default=0)
        piece.tree_runs = [
            run.as_event(list(run.differences) or ["."]) for run in check_runs.listed(self.repo) if run.started >= began
        ]
        return piece


def empty(repo: Repo, session_id: str = "") -> Checkpoint:
    """A checkpoint of the work tree alone."""
    seen = snapshot.take(repo)
    return {
        "checkpoint": checkpoints.FORMAT,
        "branch": checkpoints.branch_of(repo),
        "session": session_id,
        "head": seen.base,
        "work_tree": dict(sorted(seen.differences.items(), key=lambda item: item[0] in seen.untracked)[:_FILES]),
    }


def _settled(piece: Slice, old: Checkpoint) -> set[Event]:
    """What was said after the last edit that it saw is left open, since it may yet lead to one."""
    saved = parse_time(old.get("at")) or 0
    until = max((when for edit in piece.credited if (when := edit.time or 0) <= saved), default=0)
    cited = {(reason.get("in", ""), reason.get("at")) for reason in old.get("reasoning", [])}
    return {e for e in piece.own if (e.time or until) < until and (e.source, e.at) not in cited} if cited else set()


def _asked(piece: Slice) -> Checkpoint:
    events, found = piece.own, Checkpoint()
    goal = goal_of(piece)
    if goal:
        found["goal"] = quote(gist(goal.text, GOAL_LENGTH), goal)
    if (task := _task_in_hand(piece)) and task is not goal:
        found["subtask"] = quote(gist(task.text, 300), task)
    found["interrupted"] = not _is_answered(events)
    if plans := [event for event in events if event.kind == "plan" and event.outcome == "done"]:
        found["plan"] = _plan(plans[-1])
    if lists := [event.todos for event in events if event.kind == "todos" and event.outcome != "failed"]:
        texts = [(shorten(" ".join(todo.text.split()), 200), todo.done) for todo in lists[-1]]
        found["done"] = [text for text, done in texts if done][-_ITEMS:]
        found["open"] = [text for text, done in texts if not done][:_ITEMS]
    return found


def _task_in_hand(piece: Slice) -> Event | None:
    """One that it has not answered yet, or else the one that its last edits were for."""
    events = piece.own
    prompts = [number for number, event in enumerate(events) if event.kind == "prompt"]
    edits = [number for number, event in enumerate(events) if event in piece.credited]
    if not (prompts and edits):
        return None
    if prompts[-1] > edits[-1] and not _is_answered(events) and not is_trivial(events[prompts[-1]].text):
        return events[prompts[-1]]
    turn = max((number for number in prompts if number < edits[-1]), default=0)
    start = max((number + 1 for number in edits if number < turn), default=0)
    credited = {events[number]: piece.credited[events[number]] for number in edits if number > turn}
    return goal_of(replace(piece, earlier=events[:start], own=events[start:], credited=credited))


def _is_answered(events: Sequence[Event]) -> bool:
    """Whether the agent had the last word, rather than stopping in mid-turn."""
    said = [event for event in events if event.kind not in ("usage", "context", "thinking", "summary")]
    return bool(said) and said[-1].kind == "message"


def _plan(event: Event) -> Quote:
    return quote(gist(f"Implement the following plan:\n{event.text}", 300), event)
