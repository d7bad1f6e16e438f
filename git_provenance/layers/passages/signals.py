"""All that is known of each passage, as named numbers. `benchmarks/fit_weights.py` learns what each is worth."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from git_provenance.layers.passages.listed_items import Item
from git_provenance.layers.passages.passage import Passage
from git_provenance.layers.passages.place_signals import Places
from git_provenance.layers.passages.topic_signals import Topic
from git_provenance.layers.passages.wording_signals import shape_marks, word_marks

Signals = dict[str, float]  # a name is its group, a colon and the rest


def signals_of(passages: Sequence[Passage], places: Places, topic: Topic, items: Iterable[Item]) -> Iterator[Signals]:
    """For each passage in turn."""
    listed = {passage: item for item in items for passage in item.passages}
    for event, group in groupby(passages, lambda passage: passage.event):
        own = list(group)
        speaker = "plan" if own[0].speaker == "summary" else own[0].speaker  # both are an agent's account of the task
        shared = _marked("place", speaker, ["any", *places.marks(event)])
        shared |= _measured(speaker, topic.amounts_of_event(event))
        shared["topic:length of talk"] = math.log(len(passages)) / 4
        for passage in own:
            shape = shape_marks(passage, is_last=passage is own[-1])
            if item := listed.get(passage):
                choice = f"listed, taken {item.taken}"
                shape += [choice, f"{choice}, title {passage is item.passages[0]}, choice {item.is_alternative}"]
            signals = _marked("shape", speaker, shape) | _measured(speaker, topic.amounts(passage))
            yield shared | signals | dict.fromkeys(word_marks(passage), 1.0)


def _marked(group: str, speaker: str, marks: Sequence[str]) -> Signals:
    """Each mark counts once for anyone, and once more for this speaker."""
    return {f"{group}:{who}{mark}": 1.0 for who in ("", f"{speaker}, ") for mark in marks}


def _measured(speaker: str, amounts: Mapping[str, float]) -> Signals:
    signals = {}
    for name, amount in amounts.items():
        if amount:
            signals[f"topic:{name}"] = signals[f"topic:{speaker}, {name}"] = float(amount)
            signals[f"topic:{name}, root"] = math.sqrt(amount)  # the first shared word tells more than the next
    return signals
