"""Names what makes a pass misleading. A false accusation is worse than a miss, so every rule is silent in doubt.

A flag's text is scrubbed only as a finished string. It is therefore made of test names, paths and our own words, and
never of a line of code or output, where a cut could leave half a secret.
"""

from __future__ import annotations

from git_provenance.core.record import Check, Flag
from git_provenance.core.session import Slice
from git_provenance.layers.verification.check_history import History
from git_provenance.layers.verification.flags.retried_runs import reported_retries, second_tries
from git_provenance.layers.verification.flags.skipped_hooks import is_refused_commit, skipped_hooks
from git_provenance.layers.verification.flags.unrelated_runs import unrelated_runs


def find_flags(history: History, raw: Slice) -> list[Flag]:
    flags = [*skipped_hooks(history, raw), *unrelated_runs(history, raw)]
    flags += second_tries(history, raw) or reported_retries(history)
    inherited = _failed_checks_of_parent(raw)
    is_refused = any(map(is_refused_commit, history.events))
    if inherited or any(each.run.result == "failed" for each in history.runs) or is_refused:
        # The rules that follow a failure need the tables of languages, which most commits are spared.
        from git_provenance.layers.verification.flags.after_failure import flags_after_failure

        flags += flags_after_failure(history, raw, inherited)
    return flags


def _failed_checks_of_parent(raw: Slice) -> list[Check]:
    """The failures that the previous commit left open. A commit that only adds files cannot have hidden one."""
    if not any(file.old_blob for file in raw.diff.values()):
        return []
    checks = [check for record in raw.parent_records() for check in record.get("verification", {}).get("checks", [])]
    return [check for check in checks if check.get("result") == "failed" and not check.get("cleared")]
