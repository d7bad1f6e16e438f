"""The layers of a record, as far as the team's policy has them switched on. The others are not worked out."""

from __future__ import annotations

from git_provenance.core.record import Record
from git_provenance.core.session import Slice
from git_provenance.layers.passages import Conversation
from git_provenance.layers.process import process
from git_provenance.layers.process.open_items import open_items
from git_provenance.layers.verification import verdict
from git_provenance.layers.verification.verdict import Verdict
from git_provenance.layers.why import pick_why
from git_provenance.recording.record_inputs import RecordInputs
from git_provenance.scrub.session_scrubber import SessionScrubber


def judge_checks(raw: Slice, inputs: RecordInputs) -> Verdict | None:
    is_wanted = "verification" in inputs.policy.layers and (inputs.match or raw.tree_runs)
    return verdict.judge_checks(raw, inputs.policy.checks) if is_wanted else None


def scrub(raw: Slice, judged: Verdict | None, scrubber: SessionScrubber) -> tuple[Slice, Record]:
    """The scrubbed slice, and the verification layer. The slice goes first, as scrubbing can reveal more secrets."""
    clean = scrubber.slice(raw)
    return clean, {"verification": judged.scrubbed(scrubber)} if judged else {}


def pick_goal_and_reasons(clean: Slice, inputs: RecordInputs) -> Record:
    wanted, layers = inputs.policy.layers, Record()
    why = pick_why(Conversation(clean, inputs.message)) if {"intent", "reasoning"} & set(wanted) else Record()
    if "intent" in wanted:
        layers |= inputs.stated_goal
    if inputs.match and "intent" in wanted:
        layers |= {"intent": why["intent"], "open": open_items(clean)}
    if inputs.match and "process" in wanted:
        layers["process"] = process(clean)
    if "reasoning" in wanted:
        declared = [reason for decision in inputs.decisions for reason in decision.reasons()]
        layers |= {"reasoning": declared + why["reasoning"], "caveats": why["caveats"]}
    return layers
