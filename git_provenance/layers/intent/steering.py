"""Picks the prompts, other than the goal, with which the user steered the work."""

from __future__ import annotations

import re

from git_provenance.core.session import Event, Slice
from git_provenance.layers.prompts import is_request
from git_provenance.layers.sentences import content_words

_MAX_PROMPTS = 6
_ASKS_FOR_WORK = r"\b(?:(?:can|could|would|will|shall|should) (?:you|we)|(?:what|how) about|why not|please)\b"


def steering_prompts(slice_: Slice, goal: Event) -> list[Event]:
    """Those that led to the commit's edits. If there are too many, those that led to the most lines."""
    lines: dict[Event, int] = {}
    current: list[Event] = []  # the requests that the agent is working on
    has_begun = False
    for event in slice_.earlier + slice_.own:
        if is_request(event) and not _is_aside(event, slice_):
            if current and event.text.startswith(current[-1].text.rstrip(".")):  # typed again, or extended
                del lines[current.pop()]
            current = [event] if has_begun else [*current, event]
            has_begun, lines[event] = False, 0
        elif event.kind not in ("prompt", "usage", "context"):
            has_begun = True
            for prompt in current if event in slice_.credited else ():
                lines[prompt] += max(1, slice_.credited[event])
    if not slice_.credited:  # as in an exported chat: any later request may have
        own = slice_.own[slice_.own.index(goal) :] if goal in slice_.own else slice_.own
        lines = {event: 1 for event in own if event in lines and not event.text.endswith(("?", "？"))}
    steering = [
        prompt for prompt, count in lines.items() if count and not goal.text.startswith(prompt.text.rstrip("."))
    ]
    kept = set(sorted(steering, key=lambda prompt: -lines[prompt])[:_MAX_PROMPTS])
    return [prompt for prompt in steering if prompt in kept]


def _is_aside(prompt: Event, slice_: Slice) -> bool:
    """Whether it is a short question about nothing that the commit has, after which the work went on."""
    text = prompt.text.lower()
    is_short_question = (
        len(text) < 100 and text.endswith("?") and text.isascii() and not re.search(_ASKS_FOR_WORK, text)
    )
    return is_short_question and content_words(text).isdisjoint(content_words(" ".join(slice_.vocabulary)))
