"""One matched session to its record: cut, scrub, condense."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from git_provenance.core import clock
from git_provenance.core.captured import Captured, CommitFacts
from git_provenance.core.record import (
    FORMAT,
    Reason,
    Record,
    SessionInfo,
    Verification,
    known_part,
    record_id,
    without_empty,
)
from git_provenance.core.session import Slice, format_time
from git_provenance.layers import staleness
from git_provenance.layers.intent import intent
from git_provenance.layers.process import open_items, process
from git_provenance.layers.reasoning import ITEMS, reasoning
from git_provenance.layers.verification import verification
from git_provenance.matching import line_ranges, slice_cutter
from git_provenance.matching.session_match import Match
from git_provenance.matching.session_secrets import remember_progress, scrubber_for
from git_provenance.matching.weakened_tests import weakened
from git_provenance.recording import slice_rows
from git_provenance.recording.record_inputs import RecordInputs
from git_provenance.scrub.session_scrubber import SessionScrubber

_SETTLED_AT_COMMIT = ("captured", "lines", "gate", "cut")


def cut_slice(inputs: RecordInputs) -> tuple[Slice, SessionScrubber]:
    """The part of the session that stands behind the change, unscrubbed, and a scrubber that knows its secrets."""
    if match := inputs.match:
        scrubber, piece = scrubber_for(match.timeline, inputs.policy), slice_cutter.cut(match)
        remember_progress(match.timeline, piece, inputs.policy)
    else:
        scrubber = SessionScrubber([], inputs.policy, str(inputs.repo.top))
        piece = Slice([], [], [], {}, frozenset(inputs.change.files), root=str(inputs.repo.top))
    piece.tree, piece.weakened = inputs.change.tree, weakened(inputs.change)
    piece.tree_runs = [run.as_event(differing) for run, differing in inputs.runs]
    piece.no_verify |= inputs.no_verify
    return piece, scrubber


def judge_checks(piece: Slice, inputs: RecordInputs) -> Verification:
    if inputs.facts:
        inputs.facts.restore(piece)
    return verification(piece, inputs.policy.checks)


def pick_goal_and_reasons(piece: Slice, inputs: RecordInputs) -> Record:
    return {
        "intent": intent(piece),
        "process": process(piece),
        "reasoning": [reason for decision in inputs.decisions for reason in decision.reasons()] + reasoning(piece),
    }


def build_record(
    inputs: RecordInputs, piece: Slice, story: Record, verdict: Verification, scrubber: SessionScrubber
) -> Captured:
    policy, match = inputs.policy, inputs.match
    layers = cast(Record, {k: v for k, v in (story | {"verification": verdict}).items() if k in policy.layers})
    if not match:
        record = _header("", inputs) | {"session": {"matched_by": "declared"}, "reasoning": layers.get("reasoning", [])}
        if piece.tree_runs and "verification" in layers:
            record["verification"] = verdict
        return Captured(_finish(record, inputs, scrubber), [], None, scrubber.text)
    timeline = match.timeline
    layers |= {"open": open_items(piece) if "intent" in policy.layers else [], "gate": {"required": list(policy.gate)}}
    record = _finish(_header(timeline.session.id, inputs) | _agent(match, piece) | layers, inputs, scrubber)
    record["lines"] = without_empty(line_ranges.of_credit(inputs.change, match.credit, scrubber.text))
    if scrubber.redactions:
        record["redactions"] = scrubber.redactions
    if inputs.facts:  # a later pass changes nothing that was settled at the commit
        for old in inputs.existing:
            record |= cast(Record, {key: value for key, value in old.items() if key in _SETTLED_AT_COMMIT})
    # While its own commit call is running, the agent has yet to say its last word.
    facts = CommitFacts.of(piece) if timeline.call and not slice_cutter.turn_is_over(timeline) else None
    return Captured(record, slice_rows.rows(piece, record), facts, scrubber.text)


def _header(session_id: str, inputs: RecordInputs) -> Record:
    change = inputs.change
    return {
        "provenance": FORMAT,
        "id": record_id(session_id, change.tree, change.parents),
        "revision": 1,
        "captured": {
            "at": format_time(int(clock.now())),
            "commit": change.commit.id if change.commit else "",
            "tree": change.tree,
            "patch_id": change.patch_id(inputs.repo),
        },
    }


def _agent(match: Match, piece: Slice) -> Record:
    session = match.timeline.session
    usage = [event for event in piece.own if event.kind == "usage" and event.name]
    usage = usage or [event for event in piece.earlier if event.kind == "usage" and event.name][-1:]
    models = list(dict.fromkeys(event.name for event in sorted(usage, key=lambda event: bool(event.subagent))))
    return {"agent": {"name": session.agent, "version": session.version, "models": models[:8]}, "session": _span(match)}


def _span(match: Match) -> SessionInfo:
    timeline = match.timeline
    so_far = timeline.events[: timeline.end]
    own = so_far[timeline.start :]
    last = max((event.at for event in so_far if not event.source), default=0)
    times = [event.time for event in own or so_far[-1:] if event.time]
    return {
        "id": timeline.session.id,
        "matched_by": match.matched_by,
        "first": min((event.at for event in own if not event.source), default=last),
        "last": last,
        "started": format_time(min(times)) if times else "",
        "ended": format_time(max(times)) if times else "",
    }


def _finish(record: Record, inputs: RecordInputs, scrubber: SessionScrubber) -> Record:
    """Scrubbed once more, and made the next revision of the session's existing record if there is one."""
    record = scrubber.strings(record)
    for old in inputs.existing:
        known = known_part(old)
        if "session" in known and known["session"].get("id") == record["session"].get("id"):
            unknown = {key: value for key, value in old.items() if key not in Record.__annotations__}
            record = cast(Record, {**record, **unknown, "id": old["id"], "revision": old["revision"] + 1})
            _keep_settled(record, scrubber.strings(known))
    record["reasoning"] = best_reasons(record.get("reasoning", []))
    return cast(Record, without_empty(record))


def _keep_settled(record: Record, old: Record) -> None:
    """What a person or a model added stays, what a person took out stays out, and a verdict is not redrawn."""
    reasons, layer, before = record.get("reasoning", []), record.get("verification"), old.get("verification", {})
    if old.get("edited"):
        declared = [reason for reason in reasons if reason.get("how") == "declared"]
        record |= {"edited": True, "intent": old.get("intent", {}), "open": old.get("open", [])}
        record["reasoning"] = old.get("reasoning", []) + declared
        record.get("process", {})["subagents"] = old.get("process", {}).get("subagents", [])
        if layer:
            layer |= {"claims": before.get("claims", []), "reviews": before.get("reviews", [])}
    else:
        record["reasoning"] = [reason for reason in old.get("reasoning", []) if reason.get("how") != "quoted"] + reasons
    # Whether the tests saw this tree was plainest when it was committed: file times do not last.
    same_tree = old.get("captured", {}).get("tree") == record["captured"]["tree"]
    if layer and same_tree and "status" in before and without_empty(layer["checks"]) == before.get("checks"):
        settled = {key: before.get(key) for key in ("status", *staleness.KEYS)}
        record["verification"] = cast(Verification, {**layer, **settled})


def best_reasons(reasons: Sequence[Reason]) -> list[Reason]:
    """Declared, then summarised, then quoted. What someone took the trouble to declare is never dropped."""
    order = {"declared": 0, "summarised": 1}
    unique: dict[str, Reason] = {}
    for reason in sorted(reasons, key=lambda reason: order.get(reason.get("how", ""), 2)):
        unique.setdefault(reason.get("text", ""), reason)
    ranked = unique.values()
    return [reason for number, reason in enumerate(ranked) if number < ITEMS or reason.get("how") == "declared"]
