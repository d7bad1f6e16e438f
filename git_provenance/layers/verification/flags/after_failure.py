"""Runs the rules that need a failing run as their evidence."""

from __future__ import annotations

from git_provenance.core.record import Check, Flag
from git_provenance.core.session import Slice
from git_provenance.layers.verification.check_history import History
from git_provenance.layers.verification.flags.change_under_review import ChangeUnderReview
from git_provenance.layers.verification.flags.changed_tests import changed_tests
from git_provenance.layers.verification.flags.expected_values import updated_snapshots
from git_provenance.layers.verification.flags.failure_windows import find_failures, last_part
from git_provenance.layers.verification.flags.flag_entries import merge_findings
from git_provenance.layers.verification.flags.narrowed_runs import narrowed_runs
from git_provenance.layers.verification.flags.silenced_checks import loosened_settings, suppression_comments
from git_provenance.layers.verification.flags.special_cases import special_cases

_RULES = (changed_tests, updated_snapshots, special_cases, suppression_comments, loosened_settings)


def flags_after_failure(history: History, raw: Slice, inherited: list[Check]) -> list[Flag]:
    change = ChangeUnderReview(history, raw, find_failures(history, raw, inherited))
    findings = [finding for rule in _RULES for finding in rule(change)]
    named = {last_part(each.test) for each in findings}
    findings += [each for each in narrowed_runs(history, change) if last_part(each.test) not in named]
    return merge_findings(each for each in findings if not change.requests.allows(each.kind, last_part(each.test)))
