"""Gives the commands of a slice what the agent's hooks observed of them: their trees, and their verdicts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from git_provenance.core.session import Event, Slice
from git_provenance.layers.verification.stored_checks import is_scrubbed_form
from git_provenance.matching import tree_runs
from git_provenance.matching.timeline import Timeline
from git_provenance.store.check_runs import ObservedRun


def add_observed_runs(raw: Slice, timeline: Timeline, stored: Sequence[ObservedRun]) -> None:
    """Only the session's own count, so an observed run alone never gives a commit a record."""
    sessions = {timeline.session.id, *(event.subagent for event in timeline.events if event.subagent)}
    own = [run for run in stored if run.session in sessions]
    in_slice = set(raw.events)
    pairs = [(run, call) for run, call in _with_calls(own, timeline.events, raw) if not call or call in in_slice]
    relevant = tree_runs.runs_for(timeline.repo, timeline.change, [run for run, _ in pairs], [timeline])
    differences = {run.name: paths for run, paths in relevant}
    for run, call in pairs:
        tree_differences = differences.get(run.name) if run.is_tied else None
        if call:
            _complete_call(call, run, tree_differences)
        elif run.name in differences:  # the transcript lags, so only the tree can say what a pass is worth
            event = run.as_event(tree_differences)
            event.stored_checks = [each for each in run.checks or () if run.is_tied or each["result"] != "passed"]
            raw.tree_runs.append(event)


def _with_calls(
    runs: Sequence[ObservedRun], events: Sequence[Event], raw: Slice
) -> Iterator[tuple[ObservedRun, Event | None]]:
    """A run's call is the first with its command, from where the transcript then stood, that no earlier run has."""
    calls = {event: raw.relative_paths(event.text) for event in events if event.kind == "command"}
    for run in runs:
        candidates = (call for call, text in calls.items() if _may_be_call_of(call, text, run))
        if call := next(candidates, None):
            del calls[call]
        yield run, call


def _may_be_call_of(call: Event, text: str, run: ObservedRun) -> bool:
    is_earlier = (call.source == run.source and call.at < run.line) or (call.ended or run.started) < run.started
    is_later = call.at > run.line and (call.time or 0) > run.ended
    is_others = call.source != run.source and call.source != run.session and bool(run.line)
    return not (is_earlier or is_later or is_others) and is_scrubbed_form(run.command, text)


def _complete_call(call: Event, run: ObservedRun, tree_differences: list[str] | None) -> None:
    """A result in the transcript stays, since the transcript may have more of the output than the hook had."""
    if call.outcome == "pending":
        call.stored_checks, call.exit_code, call.ended = run.checks, run.exit_code, run.ended
        call.outcome = "interrupted" if run.interrupted else "done"
    call.tree_differences = tree_differences
    if run.started and not (run.is_tied or run.edits_first):
        # So that a file which was saved while the line ran does not count as tested.
        call.time, call.ended = call.time and min(call.time, run.started), run.started
