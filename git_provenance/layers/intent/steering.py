"""Picks the prompts with which the user steered the work after stating its goal."""

from __future__ import annotations

from git_provenance.core.session import Event, Slice
from git_provenance.layers.cues import CONSTRAINT
from git_provenance.layers.intent.goal import is_substantial
from git_provenance.layers.prompts import HEAD, is_question, stands_alone

_MAX_PROMPTS = 6


def steering_prompts(slice_: Slice, goal: Event) -> list[Event]:
    """Later prompts that changed the work. If there are too many, those that led to the most lines."""
    events = slice_.earlier + slice_.own
    start = max(events.index(goal) + 1, len(events) - len(slice_.work))
    lines: dict[Event, int] = {}
    current = None
    for event in events[start:]:
        if is_substantial(event):
            if current and event.text.startswith(current.text.rstrip(".")):  # typed again, or extended
                del lines[current]
            current, lines[event] = event, 0
        elif current:
            lines[current] += slice_.credited.get(event, 0)
    earlier = set(slice_.earlier)
    steering = [
        prompt
        for prompt, count in lines.items()
        if not goal.text.startswith(prompt.text.rstrip("."))
        and (count or (prompt not in earlier and _steers(prompt.text, edits_known=bool(slice_.credited))))
    ]
    kept = set(sorted(steering, key=lambda prompt: -lines[prompt])[:_MAX_PROMPTS])
    return [prompt for prompt in steering if prompt in kept]


def _steers(prompt: str, *, edits_known: bool) -> bool:
    """Whether a prompt that no committed edit follows still bears on the change."""
    if CONSTRAINT.search(prompt[:HEAD]):
        return True
    return not (is_question(prompt) or prompt.startswith("/")) and (not edits_known or stands_alone(prompt))
