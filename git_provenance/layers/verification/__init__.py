"""Verification: what the tools' own output says about the committed code."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from git_provenance.core.record import Check, Flag, Verification, cite
from git_provenance.core.session import Event, Slice
from git_provenance.core.text import shorten
from git_provenance.layers import staleness
from git_provenance.layers.checks import covers, runs_in
from git_provenance.layers.verification.check_history import Custom, History, Ran, checks_in, history, unresolved
from git_provenance.layers.verification.claims import claims
from git_provenance.layers.verification.reviews import reviews

_CHECKS = 12


def verification(piece: Slice, custom: Custom) -> Verification:
    past = history(piece, custom)
    status, why = _status(past, piece)
    return {
        "status": status,
        "checks": listed_checks(past.ran, piece.tree),
        **why,
        "flags": _flags(past, piece),
        "claims": claims(piece, history(piece, custom, piece.earlier + piece.own)),
        "reviews": reviews(piece.work + piece.closing),
    }


def with_later_run(old: Verification, event: Event, tree: str, custom: Custom) -> Verification:
    """A stored layer, after a check has run on the very tree that was committed."""
    new, checks = dict(old), list(old.get("checks", []))
    for run in checks_in(event, custom):
        check = _check([Ran(0, event, run)], set(), tree)
        check.pop("cleared", None)
        for number, earlier in enumerate(checks):
            if earlier.get("result") == "failed" and run.result == "passed":
                again = Event("command", 0, cwd=earlier.get("directory", ""), text=earlier.get("command", ""))
                if any(covers(run, each) for each in runs_in(replace(again, outcome="pending"), custom)):
                    checks[number] = {**earlier, "cleared": True}
        for same in [c for c in checks if (c.get("command"), c.get("directory", "")) == (check["command"], run.cwd)]:
            checks.remove(same)
            check["runs"] += same.get("runs", 1)
            if same.get("failed_runs"):
                check["failed_runs"] = check.get("failed_runs", 0) + same["failed_runs"]
        checks.append(check)
        if run.kind == "test" and run.result != "unknown":
            standing = any(
                c.get("kind") == "test" and c.get("result") == "failed" and not c.get("cleared") for c in checks
            )
            new = {key: value for key, value in new.items() if key not in staleness.KEYS}
            new["status"] = "failed" if standing else "passed"
        elif run.kind == "test" and new.get("status", "none") == "none":
            new["status"] = "unknown"
    return cast(Verification, new | {"checks": checks})


def _status(past: History, piece: Slice) -> tuple[str, Verification]:
    tests = past.tests
    passes = [each for each in tests if each.run.result == "passed"]
    # A pass on exactly the committed tree stays good, whatever was tried and put back afterwards.
    best = next((each for each in reversed(passes) if each.event.differing == []), passes[-1] if passes else None)
    why = staleness.after(passes[: passes.index(best) + 1], past.events, piece) if best else {}
    failures = unresolved(tests)
    # As in `pytest && git commit`, which is still running while git's hooks do.
    running = tests[-1] if tests and tests[-1].event.outcome == "pending" else None
    if running and all(covers(running.run, each.run) for each in failures) and (failures or why):
        return "unknown", {}
    if failures:
        return "failed", why
    if why or not tests:
        return "stale" if why else "none", why
    unread = tests[tests.index(passes[-1]) + 1 :] if passes else []
    is_last_word = best and all(covers(best.run, each.run) for each in unread) and not _gap_after(best, past, piece)
    return "passed" if is_last_word else "unknown", {}


def _gap_after(ran: Ran, past: History, piece: Slice) -> bool:
    """A line that could not be read may have been a failing run."""
    return piece.gap > max((event.at for event in past.events[: ran.position + 1] if not event.source), default=0)


def _flags(past: History, piece: Slice) -> list[Flag]:
    flags: list[Flag] = [{"kind": "no-verify"}] if piece.no_verify else []
    failure = next((each for each in past.tests if each.run.result == "failed"), None)
    for kind, paths in piece.weakened.items() if failure else ():
        edits = {path: [e for e in past.events if e.touches(path)] for path in paths}
        later = set(past.events[failure.position :]) if failure else set()
        # If the session did not edit the file, someone else did, and we cannot tell when.
        if suspect := [path for path in paths if not edits[path] or edits[path][-1] in later]:
            flags.append(
                {"kind": kind, "files": suspect[:20], **(cite(edits[suspect[0]][-1]) if edits[suspect[0]] else {})}
            )
    return flags


def listed_checks(ran: Sequence[Ran], tree: str) -> list[Check]:
    groups: dict[tuple[str, str, str], list[Ran]] = {}
    for each in ran:
        key = (each.run.kind, each.run.command, each.run.cwd)
        groups[key] = groups.pop(key, [])  # so that they end up in the order of their last runs
        groups[key].append(each)
    standing = set(unresolved(ran))
    telling = standing | set({each.run.kind: each for each in ran}.values())
    kept = sorted(groups, key=lambda key: not telling.isdisjoint(groups[key]))[-_CHECKS:]
    return [_check(group, standing, tree) for key, group in groups.items() if key in kept]


def _check(group: list[Ran], standing: set[Ran], tree: str) -> Check:
    run, event = group[-1].run, group[-1].event
    check: Check = {"kind": run.kind, "command": shorten(run.command, 200), "directory": run.cwd}
    check |= {"result": run.result, "counts": dict(run.counts), "runs": len(group)}
    if failed := sum(each.run.result == "failed" for each in group):
        check["failed_runs"] = failed
    if run.result == "failed" and group[-1] not in standing:
        check["cleared"] = True
    check |= {"failing": [shorten(name, 160) for name in run.failing[:10]], "evidence": shorten(run.evidence, 160)}
    if event.differing == []:
        check["tree"] = tree
    return {**check, **cite(event)} if event.at else check
