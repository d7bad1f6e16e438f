"""Makes a new record the next revision of the one that its commit already has."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import cast

from git_provenance.core import evidence_gate
from git_provenance.core.record import PICKED, Intent, Quote, Reason, Record, Verification, known_part, without_empty
from git_provenance.layers.verification.staleness import STALE_KEYS
from git_provenance.store.quotes import QUOTING_KEYS


def as_next_revision(record: Record, existing: Sequence[Record], scrub: Callable[[Record], Record]) -> Record:
    """Unchanged if none of the existing records is of the same session."""
    for old in existing:
        known = known_part(old)
        if "session" in known and known["session"].get("id") == record["session"].get("id"):
            unknown = {key: value for key, value in old.items() if key not in Record.__annotations__}
            record = cast(Record, {**record, **unknown, "id": old["id"], "revision": old["revision"] + 1})
            known = scrub(known)
            summary = record.get("summary") or known.get("summary", {})  # a newly declared goal, or else the old one
            _keep_edits(record, known)
            record["summary"] = summary
            _keep_status(record, known)
    return record


def with_indispensable(picked: Sequence[Reason], others: Sequence[Reason], required: Collection[str]) -> list[Reason]:
    """A model's picks, and those of the rules that it must not displace.

    These are the answers to the gate's required questions, and the approaches that edits show to have been backed out.
    """
    quoted = [reason for reason in others if reason.get("how") == "quoted"]
    needed = evidence_gate.reasons_needed(others, required) if required else []
    reasons = list(picked)
    for kept in (reason for reason in quoted if reason.get("files") or reason in needed):
        same = (n for n, reason in enumerate(reasons) if reason.get("text", "") in kept.get("text", ""))
        place = next(same, len(reasons))
        reasons[place : place + 1] = [kept]
    return reasons


def _keep_edits(record: Record, old: Record) -> None:
    """What a person or a model added stays, and what a person took out stays out."""
    reasons, old_reasons = record.get("reasoning", []), old.get("reasoning", [])
    if not old.get("edited"):
        if "picked" in old:
            _keep_picks(record, old)
        added = [reason for reason in old_reasons if reason.get("how") not in ("quoted", PICKED)]
        record["reasoning"] = added + record.get("reasoning", [])
        return
    record |= cast(Record, {"edited": True} | {key: old.get(key) for key in (*QUOTING_KEYS, "picked")})
    record["reasoning"] = old_reasons + [reason for reason in reasons if reason.get("how") == "declared"]
    record.get("process", {})["subagents"] = old.get("process", {}).get("subagents", [])
    if layer := record.get("verification"):
        old_layer = old.get("verification", {})
        layer["claims"], layer["reviews"] = old_layer.get("claims", []), old_layer.get("reviews", [])
        layer["unjudged_claims"] = old_layer.get("unjudged_claims", [])


def _keep_picks(record: Record, old: Record) -> None:
    """The model's choice stands for the lines that it read, and the rules' choice for those that came after."""
    record["picked"], through = old["picked"], old["picked"].get("through", 0)

    def is_later(quote: Quote) -> bool:
        return "in" not in quote and quote.get("at", 0) > through

    if "intent" in record and (goal := old.get("intent", {}).get("goal", {})).get("how") == PICKED:
        prompts = [prompt for prompt in old["intent"].get("prompts", []) if not is_later(prompt)]
        prompts += filter(is_later, _prompts_and_goal(record["intent"]))
        record["intent"] = {"goal": goal, "prompts": prompts}
    if "reasoning" in record:
        reasons = record["reasoning"]
        declared = [reason for reason in reasons if reason.get("how") == "declared"]
        chosen = [reason for reason in old.get("reasoning", []) if reason.get("how") in (PICKED, "quoted")]
        chosen = [reason for reason in chosen if not is_later(reason)] + list(filter(is_later, reasons))
        record["reasoning"] = declared + with_indispensable(chosen, reasons, record.get("gate", {}).get("required", []))
        caveats = [caveat for caveat in old.get("caveats", []) if not is_later(caveat)]
        record["caveats"] = caveats + list(filter(is_later, record.get("caveats", [])))


def _prompts_and_goal(intent: Intent) -> list[Quote]:
    """The user's words in it, in the order in which they were said."""
    goal = [intent["goal"]] if "goal" in intent and "by" not in intent["goal"] else []
    return sorted([*goal, *intent.get("prompts", [])], key=lambda quote: quote.get("at", 0))


def _keep_status(record: Record, old: Record) -> None:
    """Whether the tests saw this tree was plainest when it was committed: file times do not last."""
    layer, old_layer = record.get("verification"), old.get("verification", {})
    same_tree = old.get("captured", {}).get("tree") == record["captured"]["tree"]
    if layer and same_tree and "status" in old_layer and without_empty(layer["checks"]) == old_layer.get("checks"):
        settled = {key: old_layer.get(key) for key in ("status", *STALE_KEYS)}
        record["verification"] = cast(Verification, {**layer, **settled})
