"""Chooses among likely reasons, so that each adds something to those before it."""

from __future__ import annotations

import heapq
from collections.abc import Mapping, Sequence

from git_provenance.core.text import shorten
from git_provenance.layers.passages.passage import PASSAGE_LENGTH, Passage, joined

WORTH_SHOWING = 0.45  # the chance that a passage is a reason, and one not given yet
_WORTH_JOINING = 0.2
_MOST_REASONS, _RIVALS = 6, 40
# How likely two reasons are to make the same point, as counted in the labelled commits: this much for the share of
# words that they have in common, and more if one follows the other or stands near it.
_BY_WORDS, _IF_NEXT, _IF_NEAR = 1.2, 0.5, 0.15


def best_passages(chances: Mapping[Passage, float], shown: Sequence[str]) -> list[list[Passage]]:
    """The likeliest first. Each comes with any neighbour that is quoted with it."""
    rivals = heapq.nlargest(_RIVALS, chances, key=chances.__getitem__)
    worth = {each: chances[each] for each in rivals if not any(each.sentence[:60].rstrip(":：") in t for t in shown)}
    chosen: list[list[Passage]] = []
    while worth and len(chosen) < _MOST_REASONS:
        best = max(worth, key=worth.__getitem__)
        if worth[best] < WORTH_SHOWING:
            break
        quoted = _with_neighbours(best, worth)
        chosen.append(quoted)
        worth = {
            other: value * (1 - max(_same_point(each, other) for each in quoted))
            for other, value in worth.items()
            if other not in quoted
        }
    return chosen


def quote_of(passages: Sequence[Passage]) -> str:
    return shorten(joined(passages).rstrip(":："), PASSAGE_LENGTH)


def _with_neighbours(passage: Passage, worth: Mapping[Passage, float]) -> list[Passage]:
    """A reason often takes two sentences: a fact, and what follows from it. A lead-in brings its list."""
    quoted = [passage, *filter(None, [passage.context])]
    neighbours = [
        other
        for other, value in worth.items()
        if other.block is passage.block and abs(other.number - passage.number) == 1 and value > _WORTH_JOINING
    ]
    for other in [*passage.list_items, *sorted(neighbours, key=worth.__getitem__, reverse=True)]:
        if other not in quoted and len(joined([*quoted, other])) <= PASSAGE_LENGTH:
            quoted.append(other)
    return quoted


def _same_point(one: Passage, other: Passage) -> float:
    shared = len(one.words & other.words) / max(4, min(len(one.words), len(other.words)))
    distance = abs(one.number - other.number) if one.event is other.event else None
    nearness = 0 if distance is None or distance > 3 else _IF_NEXT if distance == 1 else _IF_NEAR
    return min(1, _BY_WORDS * shared + nearness)
