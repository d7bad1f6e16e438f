"""Cuts the unscrubbed slice behind a record, with all that the repository adds to what the transcript says."""

from __future__ import annotations

from git_provenance.core.session import Slice
from git_provenance.matching import slice_cutter
from git_provenance.matching.session_secrets import move_bookmark, scrubber_for
from git_provenance.matching.weakened_tests import weakened_test_files
from git_provenance.recording.record_inputs import RecordInputs
from git_provenance.scrub.session_scrubber import SessionScrubber


def cut_slice(inputs: RecordInputs) -> tuple[Slice, SessionScrubber]:
    """The part of the session that stands behind the change, and a scrubber that knows the session's secrets."""
    if match := inputs.match:
        scrubber, raw = scrubber_for(match.timeline, inputs.policy), slice_cutter.cut_slice(match)
        move_bookmark(match.timeline, raw, inputs.policy)
    else:
        scrubber = SessionScrubber([], inputs.policy, str(inputs.repo.top))
        raw = Slice([], [], [], {}, frozenset(inputs.change.files), root=str(inputs.repo.top))
    raw.tree, raw.weakened = inputs.change.tree, weakened_test_files(inputs.change)
    raw.tree_runs = [run.as_event(differences) for run, differences in inputs.runs]
    raw.no_verify |= inputs.no_verify
    raw.relative_paths = scrubber.relative_paths
    if inputs.facts:
        inputs.facts.restore(raw, scrubber.text)
    return raw, scrubber
