"""Reads the model's answer, which is untrusted: all that counts is which of the offered sentences it names."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from git_provenance.core.errors import ProvenanceError
from git_provenance.layers.passages import KINDS
from git_provenance.layers.passages.passage import Passage

_KEYS = "goal|summary|reasons|caveats"
_MOST_TRIES, _MOST_ITEMS = 20, 50


class Picks(NamedTuple):
    goal: Passage | None
    summary: str  # not scrubbed yet
    reasons: list[tuple[Passage, str]]  # each with its kind
    caveats: list[Passage]

    def among(self, candidates: Sequence[Passage]) -> Picks:
        """The same picks in a later cut of the slice. A sentence that no longer reads as it did is left out."""

        def key(passage: Passage) -> tuple[str, int, str, str]:
            return passage.event.source, passage.event.at, passage.event.kind, passage.text

        now = {key(passage): passage for passage in candidates}
        return Picks(
            now.get(key(self.goal)) if self.goal else None,
            self.summary,
            [(now[key(passage)], kind) for passage, kind in self.reasons if key(passage) in now],
            [now[key(passage)] for passage in self.caveats if key(passage) in now],
        )


def read_answer(printed: str, candidates: Sequence[Passage]) -> Picks:
    answer = _last_object_in(printed)
    named: list[Passage | None] = []

    def sentence(number: object) -> Passage | None:
        if isinstance(number, str) and re.fullmatch("[0-9]{1,6}", number):
            number = int(number)
        passage = candidates[number - 1] if type(number) is int and 0 < number <= len(candidates) else None
        if number is not None:
            named.append(passage)
        return passage

    goal, reasons = sentence(answer.get("goal")), []
    for item in _items(answer.get("reasons")):
        number, kind = (item.get("sentence"), item.get("kind")) if isinstance(item, dict) else (item, None)
        if passage := sentence(number):
            reasons.append((passage, kind if kind in KINDS else "decision"))
    caveats = list(filter(None, map(sentence, _items(answer.get("caveats")))))
    if named and not any(named):  # unlike an answer that chooses nothing, this must not displace what the rules chose
        raise ProvenanceError("the summarizer named no sentence of those that it was offered.")
    summary = answer.get("summary")
    return Picks(goal, summary if isinstance(summary, str) else "", reasons, caveats)


def _last_object_in(printed: str) -> dict[str, Any]:
    """Models put words, code fences and drafts before their JSON."""
    for start in reversed(list(re.finditer(rf'\{{\s*"(?:{_KEYS})"', printed))[-_MOST_TRIES:]):
        with suppress(ValueError, RecursionError):
            answer: dict[str, Any] = json.JSONDecoder().raw_decode(printed, start.start())[0]
            return answer
    raise ProvenanceError("the summarizer's answer is not the JSON that it was asked for.")


def _items(value: object) -> list[Any]:
    return value[:_MOST_ITEMS] if isinstance(value, list) else []
