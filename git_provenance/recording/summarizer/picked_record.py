"""Puts a model's picks into a record, in place of those that the rules made."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TypeVar, cast

from git_provenance.core.record import PICKED, Quote, Reason, Record, known_part, quote, without_empty
from git_provenance.core.settings import Settings
from git_provenance.core.text import one_line, shorten
from git_provenance.layers.intent import intent_with
from git_provenance.layers.intent.goal import Goal
from git_provenance.layers.reasoning import as_reason
from git_provenance.layers.verification.claim_sentences import claims_in
from git_provenance.recording.record_revision import with_indispensable
from git_provenance.recording.summarizer.model_answer import Picks
from git_provenance.recording.summarizer.offered_slice import OfferedSlice
from git_provenance.recording.summarizer.request_text import MOST_CAVEATS, MOST_REASONS

_Q = TypeVar("_Q", bound=Quote)
_SUMMARY_LENGTH = 200
_LONGEST_SCRUBBED = 4000  # characters of a summary; a longer one is no sentence


def with_picks(record: Record, picks: Picks, offered: OfferedSlice, policy: Settings, through: int) -> Record:
    """The record's next revision. `through` is the last line of the transcript that the model was given."""
    old, new = known_part(record), Record()
    shown: list[Quote] = []
    if "intent" in policy.layers:
        if picks.goal:
            new["intent"] = intent_with(Goal.of([picks.goal]), offered.slice)
            new["intent"]["goal"]["how"] = PICKED
            shown.append(new["intent"]["goal"])
        if old.get("summary", {}).get("how") != "declared":
            text = _summary_line(picks.summary, offered)
            new["summary"] = {"text": text, "how": "summarised"} if text else {}
    if "reasoning" in policy.layers:
        admitted = [quote(each.text, each.event) for each in picks.caveats if each.speaker != "user"]
        new["caveats"] = _new_points(admitted, shown)[:MOST_CAVEATS]
        required = {*policy.gate, *old.get("gate", {}).get("required", [])}
        new["reasoning"] = _reasons(picks, old.get("reasoning", []), [*shown, *new["caveats"]], required)
    clean = offered.dropped.cut_record(without_empty(offered.scrubber.strings(new)))
    kept = {key: value for key, value in record.items() if key not in new}
    return cast(Record, {**kept, **clean, "picked": {"through": through}, "revision": record["revision"] + 1})


def _summary_line(text: str, offered: OfferedSlice) -> str:
    """Scrubbed before and after it is made one line, which can join a secret. Only a run may say that tests pass."""
    if len(text) > _LONGEST_SCRUBBED:
        return ""
    line = offered.clean(one_line(offered.clean(text)))
    return "" if any(claims_in(line)) else shorten(line, _SUMMARY_LENGTH)


def _reasons(picks: Picks, old: Sequence[Reason], shown: Sequence[Quote], required: Collection[str]) -> list[Reason]:
    declared = [reason for reason in old if reason.get("how") == "declared"]
    picked = [as_reason(passage, kind) | {"how": PICKED} for passage, kind in picks.reasons]
    picked = _new_points(picked, [*shown, *declared])[:MOST_REASONS]
    return declared + with_indispensable(picked, old, required)


def _new_points(quotes: Sequence[_Q], shown: Sequence[Quote]) -> list[_Q]:
    """A sentence may be offered alone, and again with the next one that points back to it."""
    texts = [each.get("text", "") for each in shown]
    new: list[_Q] = []
    for each in quotes:
        if not any(each["text"] in text for text in texts):
            new = [other for other in new if other["text"] not in each["text"]] + [each]
            texts.append(each["text"])
    return new
