"""Intent: the user's own words for this commit, and how they steered it afterwards."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from git_provenance.core.record import Intent, quote
from git_provenance.core.session import Event, Slice
from git_provenance.layers.cues import CONSTRAINT
from git_provenance.layers.prompts import HEAD, PLAN, gist, is_question, is_reply, is_trivial, stands_alone
from git_provenance.layers.prose import content_words

GOAL_LENGTH = 480
_PROMPT_LENGTH, _PROMPTS = 200, 6
_OWN_TASK = 50  # a prompt with this many content words is more than an answer, whatever it follows


def intent(piece: Slice) -> Intent:
    if not (goal := goal_of(piece)):
        return {}
    return {
        "goal": quote(gist(goal.text, GOAL_LENGTH), goal),
        "prompts": [quote(gist(event.text, _PROMPT_LENGTH), event) for event in _steering(piece, goal)],
    }


def goal_of(piece: Slice) -> Event | None:
    """The prompt that led to the first committed edit, or the one that began the discussion that it ends."""
    events, boundary = piece.earlier + piece.own, len(piece.earlier)
    real = [n for n, event in enumerate(events) if _is_real(event)]
    own = [n for n in real if n >= boundary]
    # Earlier edits set the goal only if they are most of the commit.
    mostly_earlier = 2 * sum(piece.credited.get(event, 0) for event in piece.earlier) > piece.size
    first_edit = next(
        (n for n in range(0 if mostly_earlier else boundary, len(events)) if events[n] in piece.credited), 0
    )
    if not (before := [n for n in real if n < first_edit]):
        return events[own[0]] if own else events[real[-1]] if real else None
    return _opener(events, before, piece)


def _opener(events: Sequence[Event], prompts: Sequence[int], piece: Slice) -> Event:
    """Goes back from the last of the prompts, for as long as each only follows up on the one before."""
    boundary = len(piece.earlier)
    chosen = events[prompts[-1]]
    subject = content_words(" ".join(piece.vocabulary)) if len(prompts) > 1 else frozenset()
    for current, previous in pairwise(reversed(prompts)):
        text, between = events[current].text, events[previous:current]
        same_work = (previous >= boundary or current < boundary) and not any(event.changes_code for event in between)
        follows_up = not stands_alone(text) or (current >= boundary and _responds(events[current], between))
        if not (is_reply(chosen.text) or (same_work and follows_up)):
            break
        subject |= content_words(text[:HEAD])
        earlier = events[previous].text
        words = content_words(earlier[:HEAD])
        on_subject = len(words & subject) >= 2 and not (is_question(earlier) and len(words) <= 3)
        if is_reply(chosen.text) or (on_subject and not is_reply(earlier)):
            chosen = events[previous]
    return chosen


def _is_real(event: Event) -> bool:
    return event.kind == "prompt" and not is_trivial(event.text)


def _responds(prompt: Event, turn: Sequence[Event]) -> bool:
    """It answers the agent's question, or comes in mid-turn to correct it."""
    words = content_words(prompt.text[:HEAD])
    if PLAN.match(prompt.text) or prompt.text.startswith("/") or len(words) >= _OWN_TASK:
        return False
    last = next(event for event in reversed(turn) if event.kind not in ("usage", "context"))
    if last.kind != "message" or prompt.name == "queued":
        return last.outcome == "failed" or prompt.name == "queued"
    takes_it_up = is_reply(prompt.text) or len(words & content_words(last.text[-HEAD:])) >= 3
    return takes_it_up and _ends_in_question(last.text)


def _ends_in_question(message: str) -> bool:
    """Perhaps with a list of answers to choose from after it."""
    prose = [line for line in message[-HEAD:].split("\n") if line.strip() and line[0] not in "-123456789 |"]
    return any("?" in line or "？" in line for line in prose[-2:])


def _steering(piece: Slice, goal: Event) -> list[Event]:
    """Later prompts that changed the work. If there are too many, those that led to the most lines."""
    events = piece.earlier + piece.own
    start = max(events.index(goal) + 1, len(events) - len(piece.work))
    lines: dict[Event, int] = {}
    current = None
    for event in events[start:]:
        if _is_real(event):
            if current and event.text.startswith(current.text.rstrip(".")):  # typed again, or extended
                del lines[current]
            current, lines[event] = event, 0
        elif current:
            lines[current] += piece.credited.get(event, 0)
    earlier = set(piece.earlier)
    steering = [
        prompt
        for prompt, count in lines.items()
        if not goal.text.startswith(prompt.text.rstrip("."))
        and (count or (prompt not in earlier and _steers(prompt.text, edits_known=bool(piece.credited))))
    ]
    kept = set(sorted(steering, key=lambda prompt: -lines[prompt])[:_PROMPTS])
    return [prompt for prompt in steering if prompt in kept]


def _steers(prompt: str, *, edits_known: bool) -> bool:
    """Whether a prompt that no committed edit follows still bears on the change."""
    if CONSTRAINT.search(prompt[:HEAD]):
        return True
    return not (is_question(prompt) or prompt.startswith("/")) and (not edits_known or stands_alone(prompt))
