"""Updates a stored verification layer after a check has run on the very tree that was committed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from git_provenance.core.record import Check, Verification, is_standing_failure
from git_provenance.core.session import Event
from git_provenance.layers.verification.check_list import check_entry
from git_provenance.layers.verification.checks import check_runs_in, covers
from git_provenance.layers.verification.checks.check_run import CheckRun, CustomChecks
from git_provenance.layers.verification.open_failures import settles
from git_provenance.layers.verification.run_scope import scope_of
from git_provenance.layers.verification.staleness import STALE_KEYS
from git_provenance.layers.verification.stored_checks import load_checks


def with_later_run(layer: Verification, tree_runs: Sequence[Event], tree: str, custom: CustomChecks) -> Verification:
    """The last of `tree_runs` is the new one. The others tell apart entries whose commands scrub to the same text."""
    *earlier_runs, new_runs = load_checks(tree_runs, custom)
    last_runs = {run.identity: run for runs in earlier_runs for run in runs}
    for run in new_runs:
        layer = layer | {"checks": _add_run(layer.get("checks", []), run, list(last_runs.values()), tree, custom)}
        if run.kind == "test" and run.result != "unknown":
            layer = _with_result(layer, run, custom)
        elif run.kind == "test" and layer.get("status", "none") == "none":
            layer["status"] = "unknown"
    return layer


def _with_result(layer: Verification, run: CheckRun, custom: CustomChecks) -> Verification:
    """The layer's checks already include the run."""
    updated = cast(Verification, {key: value for key, value in layer.items() if key not in STALE_KEYS})
    updated["open_failures"] = [each for each in layer.get("open_failures", []) if not settles(run, each, custom)]
    if any(map(is_standing_failure, layer["checks"])):
        updated["status"] = "failed"
    elif updated["open_failures"]:
        updated["status"] = "unknown"
    else:
        updated["status"] = "passed"
        if scope_of(run) == "suite":  # as before the commit, a real run overtakes an empty claim
            updated["claims"] = [claim for claim in layer.get("claims", []) if claim.get("backed")]
    return updated


def _add_run(
    checks: Sequence[Check], run: CheckRun, earlier: Sequence[CheckRun], tree: str, custom: CustomChecks
) -> list[Check]:
    entry, others = _entry(run) | Check(tree=tree), []
    for check in checks:
        stored = [each for each in earlier if _is_entry_for(check, each)]
        if stored:
            is_same = all(each.identity == run.identity for each in stored)
        else:
            is_same = _shown(check) == _shown(entry) and "[REDACTED" not in "".join(_shown(check))
        if is_same:
            entry["runs"] += check.get("runs", 1)
            if check.get("failed_runs"):
                entry["failed_runs"] = entry.get("failed_runs", 0) + check["failed_runs"]
        elif _has_failed(check) and run.result == "passed" and _clears(run, check, stored, custom):
            others.append(check | Check(cleared=True))
        else:
            others.append(check)
    return [*others, entry]


def _clears(passed: CheckRun, check: Check, stored: Sequence[CheckRun], custom: CustomChecks) -> bool:
    if stored:
        return all(covers(passed, failure) for failure in stored)
    command = Event("command", 0, cwd=check.get("directory", ""), text=check.get("command", ""), outcome="pending")
    return any(covers(passed, failure) for failure in check_runs_in(command, custom))


def _entry(stored: CheckRun) -> Check:
    assert stored.scrubbed is not None
    return check_entry([stored], stored.scrubbed)


def _is_entry_for(check: Check, stored: CheckRun) -> bool:
    """Only an entry that `run` made names a tree."""
    return "tree" in check and check.get("result") == stored.result and _shown(check) == _shown(_entry(stored))


def _shown(check: Check) -> tuple[str, str]:
    return check.get("command", ""), check.get("directory", "")


def _has_failed(check: Check) -> bool:
    return check.get("result") == "failed" or is_standing_failure(check)
