"""One matched session to its record: cut, scrub, condense."""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import cast

from git_provenance.agents.transcript import LONG
from git_provenance.core.captured import Captured, CommitFacts
from git_provenance.core.errors import ProvenanceError
from git_provenance.core.record import (
    FORMAT,
    LAYERS,
    Reason,
    Record,
    SessionInfo,
    Verification,
    known_part,
    record_id,
    without_empty,
)
from git_provenance.core.session import Session, Slice, format_time
from git_provenance.core.settings import Settings
from git_provenance.git.changes import Change
from git_provenance.git.repository import Repo
from git_provenance.layers import staleness
from git_provenance.layers.intent import intent
from git_provenance.layers.process import open_items, process
from git_provenance.layers.reasoning import ITEMS, reasoning
from git_provenance.layers.verification import verification
from git_provenance.matching import line_ranges, slice_cutter
from git_provenance.matching.session_match import Match
from git_provenance.matching.timeline import Timeline
from git_provenance.matching.weakened_tests import weakened
from git_provenance.recording import slice_rows
from git_provenance.scrub.session_scrubber import SessionScrubber
from git_provenance.store.declared import Decision, TreeRun

_last_gate: list[tuple[Session, object, SessionScrubber]] = []


@dataclass
class RecordInputs:
    """What goes into a record besides the session."""

    repo: Repo
    change: Change
    policy: Settings
    existing: Sequence[Record] = ()  # the commit's records so far
    decisions: Sequence[Decision] = ()
    runs: Sequence[tuple[TreeRun, list[str]]] = field(default_factory=list)
    facts: CommitFacts | None = None  # from when the commit was made, if this is a later pass
    no_verify: bool = False


def condense(match: Match, given: RecordInputs) -> Captured:
    timeline = match.timeline
    gate = gate_for(timeline, given.policy)
    raw = _with_given(slice_cutter.cut(match), given)
    _move_bookmark(timeline, raw, gate)
    piece = gate.slice(raw)
    if given.facts:
        given.facts.restore(piece)
    record = _header(timeline.session.id, given) | _agent(match, piece) | _layers(piece, given)
    record = _finish(record, given, gate)
    record["lines"] = without_empty(line_ranges.of_credit(given.change, match.credit, gate.text))
    if gate.redactions:
        record["redactions"] = gate.redactions
    # While its own commit call is running, the agent has yet to say its last word.
    facts = CommitFacts.of(piece) if timeline.call and not slice_cutter.turn_is_over(timeline) else None
    return Captured(record, slice_rows.rows(piece, record), facts, gate.text)


def gate_for(timeline: Timeline, policy: Settings) -> SessionScrubber:
    """One run often needs a session twice: to complete the last commit's record, and then for the work since."""
    wanted = (timeline.workspace, policy.secrets, policy.state)
    for session, made_for, gate in _last_gate:
        if session is timeline.session and made_for == wanted:
            gate.recount()
            return gate
    gate = SessionScrubber(timeline.events, policy, timeline.workspace.root, timeline.workspace.nested)
    _last_gate[:] = [(timeline.session, wanted, gate)]
    return gate


def declared_only(given: RecordInputs) -> Captured:
    """The record of a commit that no session belongs to, but for which `decide` or `run` was used."""
    gate = SessionScrubber([], given.policy, str(given.repo.top))
    piece = gate.slice(
        _with_given(Slice([], [], [], {}, frozenset(given.change.files), root=str(given.repo.top)), given)
    )
    layers = _layers(piece, given)
    record = _header("", given) | {"session": {"matched_by": "declared"}, "reasoning": layers.get("reasoning", [])}
    if piece.tree_runs and "verification" in layers:
        record["verification"] = layers["verification"]
    return Captured(_finish(record, given, gate), [], None, gate.text)


def _move_bookmark(timeline: Timeline, raw: Slice, gate: SessionScrubber) -> None:
    is_new = timeline.change.tree and not timeline.change.commit  # a preview writes nothing
    with suppress(OSError, LookupError, ProvenanceError):  # as when the transcript has been cut short meanwhile
        if is_new and (path := timeline.session.files.get("")) and path.stat().st_size > LONG:
            from git_provenance.matching import bookmark_update

            bookmark_update.advance(timeline, raw, gate.lessons())


def _with_given(piece: Slice, given: RecordInputs) -> Slice:
    piece.tree, piece.weakened = given.change.tree, weakened(given.change)
    piece.tree_runs = [run.as_event(differing) for run, differing in given.runs]
    piece.no_verify |= given.no_verify
    return piece


def _layers(piece: Slice, given: RecordInputs) -> Record:
    policy = given.policy
    layers: Record = {
        "intent": intent(piece),
        "process": process(piece),
        "reasoning": [reason for decision in given.decisions for reason in decision.reasons()] + reasoning(piece),
        "verification": verification(piece, policy.checks),
        "open": open_items(piece) if "intent" in policy.layers else [],
        "gate": {"required": list(policy.gate)},
    }
    return cast(Record, {name: layer for name, layer in layers.items() if name in policy.layers or name not in LAYERS})


def _header(session_id: str, given: RecordInputs) -> Record:
    change = given.change
    return {
        "provenance": FORMAT,
        "id": record_id(session_id, change.tree, change.parents),
        "revision": 1,
        "captured": {
            "at": format_time(int(time.time())),
            "commit": change.commit.id if change.commit else "",
            "tree": change.tree,
            "patch_id": change.patch_id(given.repo),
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


def _finish(record: Record, given: RecordInputs, gate: SessionScrubber) -> Record:
    """Scrubbed once more, and made the next revision of the session's existing record if there is one."""
    record = gate.strings(record)
    for old in given.existing:
        known = known_part(old)
        if "session" in known and known["session"].get("id") == record["session"].get("id"):
            unknown = {key: value for key, value in old.items() if key not in Record.__annotations__}
            record = cast(Record, {**record, **unknown, "id": old["id"], "revision": old["revision"] + 1})
            _keep_settled(record, gate.strings(known))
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
