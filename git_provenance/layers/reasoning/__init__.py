"""Reasoning: the sentences that say why, quoted whole and best first."""

from __future__ import annotations

from collections.abc import Container, Sequence
from itertools import combinations

from git_provenance.core.record import Reason, cite
from git_provenance.core.session import Event, Slice
from git_provenance.layers.intent import GOAL_LENGTH
from git_provenance.layers.intent.goal import goal_of
from git_provenance.layers.prompts import gist
from git_provenance.layers.reasoning.candidates import Candidate, find_candidates, is_by_user

MAX_REASONS = 10
_BUDGET = 1800  # characters, for all the reasons
_WORTH_KEEPING = 1.8
_CROWDING = 0.06  # the longer the list, the more it takes to get on it
_ECHO_BONUS, _REPEAT_PENALTY = 0.6, 2.5
_SAME = 0.75  # two passages that share this much of their words say the same
_MAX_RIVALS = 80


def reasoning(slice_: Slice, without: Container[Event] = ()) -> list[Reason]:
    goal = goal_of(slice_)
    shown = gist(goal.text, GOAL_LENGTH).replace("**", "") if goal else ""
    candidates = [candidate for candidate in find_candidates(slice_, goal, without) if candidate.text != shown]
    # What the goal already puts on the screen is repeated only if no other reason was given.
    chosen = _choose_best([candidate for candidate in candidates if candidate.text.strip("…") not in shown])
    return [_as_reason(candidate) for candidate in chosen or _choose_best(candidates)[:1]]


def _choose_best(candidates: list[Candidate]) -> list[Candidate]:
    """The best, then each time the one that adds most to those before it."""
    rivals = sorted(candidates, key=lambda candidate: -candidate.score)[:_MAX_RIVALS]
    # A point that is made again in another message is one that mattered, and that still held.
    echoes, repeats = dict.fromkeys(rivals, 0.0), dict.fromkeys(rivals, 0.0)
    for one, two in combinations(rivals, 2):
        if one.event is not two.event and not one.words.isdisjoint(two.words):
            shared = _overlap(one, two)
            echoes[one], echoes[two] = max(echoes[one], shared), max(echoes[two], shared)

    def worth(candidate: Candidate) -> float:
        return candidate.score + _ECHO_BONUS * echoes[candidate] - _REPEAT_PENALTY * max(0, repeats[candidate] - 0.25)

    chosen: list[Candidate] = []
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


def _overlap(one: Candidate, other: Candidate) -> float:
    if one.text in other.text or other.text in one.text:
        return 1
    return len(one.words & other.words) / max(4, min(len(one.words), len(other.words)))


def _as_reason(candidate: Candidate) -> Reason:
    by = "user" if is_by_user(candidate.event) else "agent"
    reason: Reason = {"kind": candidate.kind, "text": candidate.text, "by": by, "how": "quoted"}
    return {**reason, **cite(candidate.event)}


def best_reasons(reasons: Sequence[Reason]) -> list[Reason]:
    """Declared, then summarised, then quoted. What someone took the trouble to declare is never dropped."""
    order = {"declared": 0, "summarised": 1}
    unique: dict[str, Reason] = {}
    for reason in sorted(reasons, key=lambda reason: order.get(reason.get("how", ""), 2)):
        unique.setdefault(reason.get("text", ""), reason)
    ranked = unique.values()
    return [reason for number, reason in enumerate(ranked) if number < MAX_REASONS or reason.get("how") == "declared"]
