"""The one way from a change to its records. Commits, `attach`, `backfill`, `preview` and repairs all take it."""

from __future__ import annotations

from git_provenance.git.changes import Change
from git_provenance.git.repository import Repo
from git_provenance.recording.destinations import Destination
from git_provenance.recording.record_inputs import gather_inputs
from git_provenance.recording.second_thoughts import without_dropped_quotes
from git_provenance.recording.session_choice import Request, find_sessions, match_sessions
from git_provenance.store.drafts import Draft


def record_change(repo: Repo, change: Change, request: Request, destination: Destination) -> Draft:
    """Find and read, match, judge the checks, scrub, pick the goal and reasons, add trailers, store."""
    sessions = find_sessions(repo, change, request)
    choice = match_sessions(repo, change, request, sessions)

    made, searched = [], []
    for inputs in gather_inputs(repo, change, request, choice):
        # These load a third of our code, which a hand-made commit is spared.
        from git_provenance.recording import raw_slice, record_builder, record_layers

        raw, scrubber = raw_slice.cut_slice(inputs)
        if inputs.match and change.tree:  # a preview has no tree, and changes nothing
            searched.append((inputs.match.timeline.session, scrubber))
        verdict = record_layers.judge_checks(raw, inputs)
        clean, verification = record_layers.scrub(raw, verdict, scrubber)
        why = record_layers.pick_goal_and_reasons(clean, inputs)
        built = record_builder.build_record(inputs, raw, clean, why | verification, scrubber)
        made.append(without_dropped_quotes(repo, built, inputs.match.timeline.session if inputs.match else None))

    draft = choice.as_draft(repo, change, made)
    for session, scrubber in searched:
        if scrubber.secrets:
            from git_provenance.recording import late_secrets  # on demand: most sessions show no secret

            late_secrets.remove_if_new(repo, late_secrets.RevealedSecrets(session, scrubber), draft.captured)
    destination.add_trailers(draft)
    destination.store(draft)
    return draft
