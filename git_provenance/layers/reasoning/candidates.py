"""Collects the passages of a slice that may be reasons, each with a score."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from functools import cached_property

from git_provenance.core.session import Event, Slice
from git_provenance.core.text import shorten
from git_provenance.layers.cues import DIAGNOSIS, ROUTINE
from git_provenance.layers.markdown_blocks import Block, blocks
from git_provenance.layers.prompts import is_trivial, without_pasted
from git_provenance.layers.reasoning.commit_topic import Topic
from git_provenance.layers.reasoning.message_weights import message_weights, overtaken_messages
from git_provenance.layers.reasoning.offered_options import Option, chosen_option, offered_options
from git_provenance.layers.reasoning.passage_scores import score_agent_passage, score_user_passage
from git_provenance.layers.reasoning.passages import PASSAGE_LENGTH, passages
from git_provenance.layers.sentences import content_words

_MAX_READ = 60_000  # characters of conversation; beyond that, the messages of least weight are not read


class Candidate:
    def __init__(self, text: str, kind: str, score: float, event: Event) -> None:
        self.text, self.kind, self.score, self.event = text, kind, score, event

    @cached_property
    def words(self) -> frozenset[str]:
        return content_words(self.text)


def is_by_user(event: Event) -> bool:
    return event.kind == "prompt" and event.name != "plan"  # a plan comes as a prompt, but an agent wrote it


def find_candidates(slice_: Slice, goal: Event | None, without: Container[Event]) -> Iterator[Candidate]:
    weights, doubtful = message_weights(slice_, goal), overtaken_messages(slice_)
    topic = Topic(slice_, weights)
    routine_task = bool(goal and ROUTINE.search(goal.text[:100]))
    for event, answer, sums_up in _messages_to_read(weights):
        if event in without:
            continue
        if is_by_user(event):
            said = _said_by_user(event)
        else:
            parts = blocks(event.text)
            said = _said_by_agent(topic.without_retold(parts) if sums_up else parts, answer, routine_task=routine_task)
        for text, kind, score in said:
            if score > 0 and len(content_words(text)) >= (2 if kind == "constraint" else 4):
                score += weights[event] + topic.closeness(text) + _substance_bonus(text)
                score -= 2.5 * bool(event in doubtful and DIAGNOSIS.search(text))
                yield Candidate(shorten(text, PASSAGE_LENGTH), kind, score, event)


def _messages_to_read(weights: dict[Event, float]) -> Iterator[tuple[Event, str, bool]]:
    """Each message, the user's next words, and whether it closes its turn."""
    latest_first, answer, closes = [], "", True
    for event in reversed(weights):
        latest_first.append((event, answer, closes and event.kind == "message"))
        closes = event.kind == "prompt"
        answer = event.text if closes else answer
    unread = _MAX_READ
    for entry in sorted(latest_first, key=lambda entry: -weights[entry[0]]):
        if unread > 0:
            yield entry
        unread -= min(len(entry[0].text), _MAX_READ // 4)


def _substance_bonus(text: str) -> float:
    """A sentence that says more is worth more, until it takes the room of two."""
    return 0.08 * (min(14, len(content_words(text))) - 10) - max(0, len(text) - 170) / 150


def _said_by_user(event: Event) -> Iterator[tuple[str, str, float]]:
    if not is_trivial(event.text):
        for passage in passages(blocks(without_pasted(event.text))):
            yield passage.text, *score_user_passage(passage)


def _said_by_agent(parts: Sequence[Block], answer: str, *, routine_task: bool) -> Iterator[tuple[str, str, float]]:
    offered = offered_options(parts)
    on_offer = {block for option in offered for block in option.blocks}  # not what was done, but what might be
    rest = [block for block in parts if block not in on_offer]
    if offered and (choice := chosen_option(offered, answer, "\n".join(block.text for block in rest))):
        yield from (_score_option(option, choice) for option in offered)
    for passage in passages(rest):
        yield passage.text, *score_agent_passage(passage, routine_task=routine_task)


def _score_option(option: Option, choice: Option) -> tuple[str, str, float]:
    if option is choice:
        return option.title, "decision", 0 if option.title.endswith("`") else 2.8
    return option.with_drawback, "rejected", 3.4 if option.drawback else 2.2
