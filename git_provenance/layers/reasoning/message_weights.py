"""Which of a slice's messages are about this commit, and how much each one's place counts for."""

from __future__ import annotations

from collections.abc import Sequence

from git_provenance.core.session import Event, Slice
from git_provenance.layers.phrases import any_phrase

_WEIGHT = {"prompt": 0.3, "plan": 0.3, "message": 0.0, "thinking": -1.4}  # thinking wanders, and takes things back
_REAL_SHARE = 0.2  # fewer of the commit's lines than this come from an earlier turn by chance
_DIAGNOSES = any_phrase(
    r"the (?:\w+ )?(?:issue|problem|bug|cause) (?:is|was) ; (?:see|found) (?:it|the (?:issue|problem|bug))"
)


def message_weights(slice_: Slice, goal: Event | None) -> dict[Event, float]:
    turns = _turns_of_the_work(slice_, goal)
    worked = [any(event in slice_.credited for event in turn) for turn in turns]
    earlier = set(slice_.earlier)
    weights = {}
    for number, turn in enumerate(turns):
        if worked[number] or not any(worked):
            place = 0.0
        elif any(event.changes_code for event in turn):
            place = -0.8  # its edits did not last, or went into another commit
        elif True in worked[number:]:
            place = -0.2 * min(worked[number:].index(True), 4)  # the longer a discussion goes on, the more it revises
        else:
            place = -0.7
        for position, event in enumerate(turn):
            if event.kind in _WEIGHT:
                own_words = event.kind == "prompt" and event not in earlier
                weights[event] = _WEIGHT[event.kind] + max(place, -0.4 if own_words else place)
                weights[event] += _bonus_within_turn(turn, position, slice_)
    return weights


def overtaken_messages(slice_: Slice) -> set[Event]:
    """Messages whose diagnosis gave way to another before any committed edit followed from it."""
    overtaken: set[Event] = set()
    pending: set[Event] = set()
    for event in slice_.own:
        if event in slice_.credited:
            pending = set()
        elif event.kind in ("message", "thinking") and not event.subagent and _DIAGNOSES.search(event.text[:2000]):
            if event.kind == "message":
                overtaken |= pending
                pending = set()
            pending.add(event)
    return overtaken


def _bonus_within_turn(turn: Sequence[Event], position: int, slice_: Slice) -> float:
    """Reasons are given just before an edit, and when the turn is summed up."""
    if any(event in slice_.credited for event in turn[position + 1 : position + 3]):
        return 0.7
    return 0.5 if position == len(turn) - 1 and turn[position].kind == "message" else 0


def _turns_of_the_work(slice_: Slice, goal: Event | None) -> list[list[Event]]:
    """The main conversation from where this commit's work began, cut at each prompt."""
    lines = sum(slice_.credited.values())
    reaches_back = sum(slice_.credited.get(event, 0) for event in slice_.earlier) > _REAL_SHARE * lines
    events = slice_.events
    start = len(slice_.earlier) + len(slice_.leftover)
    if reaches_back:
        start = len(slice_.earlier) + len(slice_.own) - len(slice_.work)
    elif not any(event.kind == "prompt" for event in slice_.own):
        start = len(slice_.earlier)  # one turn made several commits
    ahead = events[events.index(goal) : start] if goal else []
    # Between an earlier goal and this work, keep the discussion, but not the work on other commits.
    ahead = ahead[: next((n for n, event in enumerate(ahead) if event.changes_code), len(ahead))]
    turns: list[list[Event]] = [[]]
    for event in ahead + events[start:]:
        if event.kind == "prompt" and event.name != "queued":
            turns.append([])
        if event in slice_.credited or (event.kind not in ("usage", "context", "todos") and not event.subagent):
            turns[-1].append(event)
    return turns
