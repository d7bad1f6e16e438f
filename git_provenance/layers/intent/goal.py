"""Picks the prompt that states a commit's goal."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from git_provenance.core.session import Event, Slice
from git_provenance.layers.prompts import HEAD, is_question, is_reply, is_trivial, stands_alone
from git_provenance.layers.sentences import content_words

_OWN_TASK = 50  # a prompt with this many content words is more than an answer, whatever it follows


def goal_of(slice_: Slice) -> Event | None:
    """The prompt that led to the first committed edit, or the one that began the discussion that it ends."""
    events, boundary = slice_.earlier + slice_.own, len(slice_.earlier)
    prompts = [n for n, event in enumerate(events) if is_substantial(event)]
    own = [n for n in prompts if n >= boundary]
    # Earlier edits set the goal only if they are most of the commit.
    mostly_earlier = 2 * sum(slice_.credited.get(event, 0) for event in slice_.earlier) > slice_.size
    start = 0 if mostly_earlier else boundary
    first_edit = next((n for n in range(start, len(events)) if events[n] in slice_.credited), 0)
    before = [n for n in prompts if n < first_edit]
    if not before:
        fallback = own[:1] or prompts[-1:]
        return events[fallback[0]] if fallback else None
    return _opening_prompt(events, before, slice_)


def _opening_prompt(events: Sequence[Event], prompts: Sequence[int], slice_: Slice) -> Event:
    """Goes back from the last of the prompts, for as long as each only follows up on the one before."""
    boundary = len(slice_.earlier)
    chosen = events[prompts[-1]]
    subject = content_words(" ".join(slice_.vocabulary)) if len(prompts) > 1 else frozenset()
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


def is_substantial(event: Event) -> bool:
    return event.kind == "prompt" and not is_trivial(event.text)


def _responds(prompt: Event, turn: Sequence[Event]) -> bool:
    """Whether the prompt answers the agent's question, or comes in mid-turn to correct it."""
    words = content_words(prompt.text[:HEAD])
    if prompt.name == "plan" or prompt.text.startswith("/") or len(words) >= _OWN_TASK:
        return False
    last = next(event for event in reversed(turn) if event.kind not in ("usage", "context"))
    if last.kind != "message" or prompt.name == "queued":
        return last.outcome == "failed" or prompt.name == "queued"
    takes_it_up = is_reply(prompt.text) or len(words & content_words(last.text[-HEAD:])) >= 3
    return takes_it_up and _ends_in_question(last.text)


def _ends_in_question(message: str) -> bool:
    """A list of answers to choose from may follow the question."""
    prose = [line for line in message[-HEAD:].split("\n") if line.strip() and line[0] not in "-123456789 |"]
    return any("?" in line or "？" in line for line in prose[-2:])
