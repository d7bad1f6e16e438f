"""Reasoning: the sentences that say why, quoted whole and best first."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import cast

from git_provenance.core.record import Reason, cite
from git_provenance.core.session import Event, Slice
from git_provenance.core.text import shorten
from git_provenance.layers.cues import DIAGNOSIS, ROUTINE
from git_provenance.layers.intent import GOAL_LENGTH, goal_of
from git_provenance.layers.prompts import PLAN, gist, is_trivial, spoken
from git_provenance.layers.prose import Block, blocks, content_words
from git_provenance.layers.reasoning.commit_topic import Topic
from git_provenance.layers.reasoning.message_weights import overtaken, standing
from git_provenance.layers.reasoning.offered_options import Option, options, taken
from git_provenance.layers.reasoning.passage_scores import judge, judge_user
from git_provenance.layers.reasoning.passages import LENGTH, passages

MAX_REASONS = 10
_BUDGET = 1800  # characters, for all the reasons
_READ = 60_000  # characters of conversation; beyond that, the messages that stand lowest are not read
_WORTH_KEEPING = 1.8
_CROWDING = 0.06  # the longer the list, the more it takes to get on it
_ECHO, _REPEAT = 0.6, 2.5
_SAME = 0.75  # two passages that share this much of their words say the same
_RIVALS = 80


@dataclass(eq=False)
class _Candidate:
    text: str
    kind: str
    score: float
    event: Event

    @cached_property
    def words(self) -> frozenset[str]:
        return content_words(self.text)


def reasoning(piece: Slice, without: Container[Event] = ()) -> list[Reason]:
    goal = goal_of(piece)
    shown = gist(goal.text, GOAL_LENGTH).replace("**", "") if goal else ""
    candidates = [candidate for candidate in _all(piece, goal, without) if candidate.text != shown]
    # What the goal already puts on the screen is repeated only if no other reason was given.
    chosen = _choose([candidate for candidate in candidates if candidate.text.strip("…") not in shown])
    return [_reason(candidate) for candidate in chosen or _choose(candidates)[:1]]


def _choose(candidates: list[_Candidate]) -> list[_Candidate]:
    """The best, then each time the one that adds most to those before it."""
    rivals = sorted(candidates, key=lambda candidate: -candidate.score)[:_RIVALS]
    # A point that is made again in another message is one that mattered, and that still held.
    echoes, repeats = dict.fromkeys(rivals, 0.0), dict.fromkeys(rivals, 0.0)
    for one, two in combinations(rivals, 2):
        if one.event is not two.event and not one.words.isdisjoint(two.words):
            shared = _overlap(one, two)
            echoes[one], echoes[two] = max(echoes[one], shared), max(echoes[two], shared)

    def worth(candidate: _Candidate) -> float:
        return candidate.score + _ECHO * echoes[candidate] - _REPEAT * max(0, repeats[candidate] - 0.25)

    chosen: list[_Candidate] = []
    room = _BUDGET
    while rivals and len(chosen) < MAX_REASONS:
        best = max(rivals, key=worth)
        if worth(best) < _WORTH_KEEPING + _CROWDING * len(chosen):
            break
        chosen.append(best)
        room -= len(best.text)
        for other in rivals:
            repeats[other] = max(repeats[other], _overlap(best, other))
        rivals = [other for other in rivals if repeats[other] < _SAME and len(other.text) <= room]
    return chosen


def _overlap(one: _Candidate, other: _Candidate) -> float:
    if one.text in other.text or other.text in one.text:
        return 1
    return len(one.words & other.words) / max(4, min(len(one.words), len(other.words)))


def _reason(candidate: _Candidate) -> Reason:
    by = "user" if _by_user(candidate.event) else "agent"
    return cast(
        Reason, {"kind": candidate.kind, "text": candidate.text, "by": by, "how": "quoted"} | cite(candidate.event)
    )


def _by_user(event: Event) -> bool:
    return event.kind == "prompt" and not PLAN.match(event.text)  # a plan comes as a prompt, but an agent wrote it


def _all(piece: Slice, goal: Event | None, without: Container[Event]) -> Iterator[_Candidate]:
    places, doubtful = standing(piece, goal), overtaken(piece)
    topic = Topic(piece, places)
    routine_task = bool(goal and ROUTINE.search(goal.text[:100]))
    for event, answer, sums_up in _worth_reading(places):
        if event in without:
            continue
        if _by_user(event):
            said = _said_by_user(event)
        else:
            parts = blocks(event.text)
            said = _said_by_agent(topic.news(parts) if sums_up else parts, answer, routine_task=routine_task)
        for text, kind, score in said:
            if score > 0 and len(content_words(text)) >= (2 if kind == "constraint" else 4):
                score += places[event] + topic.closeness(text) + _substance(text)
                score -= 2.5 * bool(event in doubtful and DIAGNOSIS.search(text))
                yield _Candidate(shorten(text, LENGTH), kind, score, event)


def _worth_reading(places: dict[Event, float]) -> Iterator[tuple[Event, str, bool]]:
    """Each message, the user's next words, and whether it closes its turn."""
    latest_first, answer, closes = [], "", True
    for event in reversed(places):
        latest_first.append((event, answer, closes and event.kind == "message"))
        closes = event.kind == "prompt"
        answer = event.text if closes else answer
    unread = _READ
    for entry in sorted(latest_first, key=lambda entry: -places[entry[0]]):
        if unread > 0:
            yield entry
        unread -= min(len(entry[0].text), _READ // 4)


def _substance(text: str) -> float:
    """A sentence that says more is worth more, until it takes the room of two."""
    return 0.08 * (min(14, len(content_words(text))) - 10) - max(0, len(text) - 170) / 150


def _said_by_user(event: Event) -> Iterator[tuple[str, str, float]]:
    if not is_trivial(event.text):
        for passage in passages(blocks(spoken(event.text))):
            yield passage.text, *judge_user(passage)


def _said_by_agent(parts: Sequence[Block], answer: str, *, routine_task: bool) -> Iterator[tuple[str, str, float]]:
    offered = options(parts)
    on_offer = {block for option in offered for block in option.blocks}  # not what was done, but what might be
    rest = [block for block in parts if block not in on_offer]
    if offered and (choice := taken(offered, answer, "\n".join(block.text for block in rest))):
        yield from (_verdict_on(option, choice) for option in offered)
    for passage in passages(rest):
        yield passage.text, *judge(passage, routine_task=routine_task)


def _verdict_on(option: Option, choice: Option) -> tuple[str, str, float]:
    if option is choice:
        return option.title, "decision", 0 if option.title.endswith("`") else 2.8
    return option.with_drawback, "rejected", 3.4 if option.drawback else 2.2
