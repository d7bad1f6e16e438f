"""Tells a count of output tokens that cannot be true: some agents store only the count at the start of a stream."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from git_provenance.core.session import SHELL, Event

_LONGEST_TOKEN = 8  # characters, on average over a text
_SLACK = 30  # tokens; a transcript may hold a little that the model did not write


def uncounted_output(events: Sequence[Event]) -> int:
    """How many output tokens the counts lack at the least, or 0 if they may be true."""
    streams: dict[tuple[str, str], list[Event]] = defaultdict(list)
    for event in events:
        streams[event.source, event.subagent].append(event)
    lacking = sum(shortfall for stream in streams.values() for shortfall in _shortfalls(stream))
    return lacking if lacking > _SLACK else 0


def _shortfalls(stream: list[Event]) -> Iterator[int]:
    """Some agents log an answer's count before it and some after, so the answer must exceed both to prove anything."""
    counted, written = None, 0
    for event in stream:
        if event.tokens:
            if counted is not None:
                yield max(0, written - max(counted, event.tokens.output))
            counted, written = event.tokens.output, 0
        else:
            written += _fewest_tokens_written(event)
    if counted is not None:
        yield max(0, written - counted)


def _fewest_tokens_written(event: Event) -> int:
    """Reasoning and plans do not count, since the stored text may not be what this answer held."""
    if event.kind == "edit" and event.name != SHELL:
        # An edit's lines are whole and may repeat one replacement, where the call held only what changed.
        return max(0, _fewest_tokens("\n".join(set(event.added))) - _fewest_tokens("\n".join(event.removed)))
    return _fewest_tokens(event.text) if event.kind in ("message", "command", "subagent", "tool") else 0


def _fewest_tokens(text: str) -> int:
    words = text.split()
    return max(len(words), sum(map(len, words)) // _LONGEST_TOKEN)
