"""Tests that an earlier commit left failing, and that no run has covered since."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from git_provenance.core.record import OpenFailure, Record, is_standing_failure
from git_provenance.core.session import Event, Slice
from git_provenance.layers.verification.check_history import PastRun, history_of, standing_failures
from git_provenance.layers.verification.check_list import as_open_failure
from git_provenance.layers.verification.checks import check_runs_in, covers
from git_provenance.layers.verification.checks.check_run import CheckRun, CustomChecks, Reach
from git_provenance.layers.verification.run_scope import scope_of

_MAX_FAILURES = 5
_MAX_COMMITS = 10  # a command that nobody runs any more must not be held against a branch for ever
_MOVES_TREE = r"\bgit (?:checkout|switch) (?!-[bc] )|\bgit (?:pull|merge|rebase|reset|revert)\b"


def left_by_parent(
    parents: Sequence[Record], runs: Sequence[CheckRun], raw: Slice, custom: CustomChecks
) -> list[OpenFailure]:
    """What the parent's records leave open and this commit's `runs` do not settle."""
    earlier = {each.run.identity: each.run for each in _earlier_failures(raw, custom)} if runs else {}
    kept: dict[object, OpenFailure] = {}
    for failure in _left_by(parents):
        if failure.get("commits", 0) > _MAX_COMMITS or _is_removed(failure, raw):
            continue
        original = earlier.get(("test", failure.get("command", ""), failure.get("directory", "")))
        if not any(settles(run, failure, custom) or (original and _settles_run(run, original)) for run in runs):
            kept[_identity(failure)] = failure
    return list(kept.values())[-_MAX_FAILURES:]


def left_in_session(runs: Sequence[CheckRun], raw: Slice, custom: CustomChecks) -> list[PastRun]:
    """The same from the session's earlier events, for a commit that follows one with no record."""
    kept = {}
    for each in _earlier_failures(raw, custom):
        later = (event for event in raw.earlier + raw.own if event.kind == "command" and event.at > each.event.at)
        has_moved = any(re.search(_MOVES_TREE, event.text) for event in later)
        if not has_moved and not any(_settles_run(run, each.run) for run in runs):
            kept[each.run.identity] = each
    return list(kept.values())[-_MAX_FAILURES:]


def settles(run: CheckRun, failure: OpenFailure, custom: CustomChecks) -> bool:
    """Whether the run gives the failing tests a newer result. If that is a failure, it stands in for the old one."""
    command, directory = failure.get("command", ""), failure.get("directory", "")
    shown = run.scrubbed or run
    if run.kind == "test" and run.result != "unknown" and (shown.command, shown.cwd) == (command, directory):
        return True
    event = Event("command", 0, cwd=directory, text=command, output=failure.get("evidence", ""), exit_code=1)
    names, counts = tuple(failure.get("failing", [])), failure.get("counts", {})
    for failed in check_runs_in(event, custom):
        # One line of its output is not enough to say which files failed.
        reach = failed.reach and failed.reach._replace(bad=frozenset(), good=frozenset())
        if _settles_run(run, failed._replace(kind="test", failing=names, counts=counts, reach=reach)):
            return True
    return False


def _settles_run(run: CheckRun, failed: CheckRun) -> bool:
    if run.kind != "test" or run.result == "unknown":
        return False
    if covers(run, failed):
        return True
    if not (run.reach and failed.reach and _may_be_same_runner(run.reach, failed.reach)):
        return False
    # A record keeps too little of a run for `covers`, so any pass of the whole suite around it counts.
    if run.result == "passed" and scope_of(run) == "suite" and run.cwd in ("", failed.cwd):
        return True
    if failed.reach.whole and failed.reach.bad and failed.reach.bad <= run.reach.good and scope_of(run) != "names":
        return True
    has_all_names = len(failed.failing) >= max(1, failed.counts.get("failed", 0))
    return has_all_names and all(_has_run_test(run, name) for name in failed.failing)


def _earlier_failures(raw: Slice, custom: CustomChecks) -> list[PastRun]:
    """The session's failures that still stood when the work on this commit began."""
    earlier = set(raw.earlier) - set(raw.work)
    history = history_of(raw, custom, with_earlier=True)
    failures = standing_failures([each for each in history.tests if each.event in earlier])
    return [each for each in failures if _shows_failing_tests(each.run.failing, each.run.counts)]


def _left_by(parents: Sequence[Record]) -> Iterator[OpenFailure]:
    layers = [record["verification"] for record in parents if "verification" in record]
    still_open = [{_identity(failure) for failure in layer.get("open_failures", [])} for layer in layers]
    for layer in layers:
        for failure in layer.get("open_failures", []):
            if all(_identity(failure) in each for each in still_open):  # or another session's run settled it
                yield failure | {"commits": failure.get("commits", 0) + 1}
        if layer.get("status") == "failed":
            for check in filter(is_standing_failure, layer.get("checks", [])):
                if _shows_failing_tests(check.get("failing", []), check.get("counts", {})):
                    yield as_open_failure(check)


def _shows_failing_tests(names: Sequence[str], counts: Mapping[str, int]) -> bool:
    """An exit code alone may come of a slip in the command, which no later run would repeat."""
    return bool(names or counts.get("failed") or counts.get("errors"))


def _identity(failure: OpenFailure) -> object:
    return failure.get("directory", ""), tuple(failure.get("failing") or [failure.get("command", "")])


def _may_be_same_runner(run: Reach, failed: Reach) -> bool:
    if run.call.program == failed.call.program and not run.call.task:
        return True
    return bool(run.formats & failed.formats if failed.formats else run.call.task or failed.call.task)


def _has_run_test(run: CheckRun, name: str) -> bool:
    if not run.reach:
        return False
    if name in run.failing or name.partition("/")[0] in run.reach.passed_tests or name in run.reach.passed_tests:
        return True
    if run.result != "passed":
        return False
    if re.search(rf"(?<!\w){re.escape(name.rpartition('::')[2])}(?!\w)", run.command) and scope_of(run) == "names":
        return not re.search(r"\bnot |deselect|skip|exclude", run.command)
    path = _file_of(name)
    only_this_file = run._replace(reach=run.reach._replace(call=run.reach.call._replace(args=(path,)), echoed=None))
    return bool(path) and covers(run, only_this_file)


def _is_removed(failure: OpenFailure, raw: Slice) -> bool:
    """Whether the commit deletes the file of every failing test, so that nothing can run them again."""
    directory = failure.get("directory", "")
    paths = {f"{directory}/{_file_of(name)}".lstrip("/") for name in failure.get("failing", [])}
    return bool(paths) and all(path in raw.committed and not raw.text_after(path) for path in paths)


def _file_of(name: str) -> str:
    """Empty if the runner does not begin a test's name with its file."""
    path = re.match(r"[\w./-]+\.[a-z]{1,4}(?=$|[: ])", name)
    return path[0] if path else ""
