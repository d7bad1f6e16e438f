"""`narrowed`: tests failed, and the run that passed afterwards left them out."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence

from git_provenance.layers.verification.check_history import History, PastRun, standing_failures
from git_provenance.layers.verification.checks.selected_tests import Selection, selection_of
from git_provenance.layers.verification.checks.tools import TOOLS
from git_provenance.layers.verification.flags.change_under_review import ChangeUnderReview
from git_provenance.layers.verification.flags.flag_entries import Finding

_EXCLUDES = (
    r"(?i)-(?:deselect|ignore[\w-]*|skip|exclude[\w-]*|testPathIgnorePatterns|grep-invert)[= ]\S+|\bnot [^'\"]+|!\S+"
)
_MAX_NAMES = 200


def narrowed_runs(history: History, change: ChangeUnderReview) -> Iterator[Finding]:
    if not history.tests or history.tests[-1].run.result != "passed":
        return
    for failure in standing_failures(history.tests)[-5:]:
        passes = [each for each in history.tests if each.position > failure.position and each.run.result == "passed"]
        names = failure.run.failing[:_MAX_NAMES]
        if not (passes and names and all(_leaves_out(each, failure, names) for each in passes)):
            continue
        if _excludes_by_name(passes[-1], failure, names) or _is_near_the_change(failure, change):
            wording = "The last passing run left out {tests}, which had failed"
            yield from (Finding("narrowed", wording, passes[-1].event, test=name) for name in names)


def _leaves_out(passed: PastRun, failure: PastRun, names: Sequence[str]) -> bool:
    """Whether the same runner was plainly aimed away from the failing tests."""
    new, old = passed.run.reach, failure.run.reach
    if not (new and old) or not (new.formats & old.formats or new.call.program == old.call.program):
        return False
    if _excludes_by_name(passed, failure, names):
        return True
    call = new.echoed if new.call.task else new.call
    if not call or call.program not in TOOLS:
        return False
    selection = selection_of(call, TOOLS[call.program])
    places = " ".join([*names, *old.bad]).lower()
    if old.bad and selection.targets and not any(_names_a_place(each, places, call.cwd) for each in selection.targets):
        return True
    return _filters_out(selection, places)


def _excludes_by_name(passed: PastRun, failure: PastRun, names: Sequence[str]) -> bool:
    places = " ".join([*names, *(failure.run.reach.bad if failure.run.reach else ())]).lower()
    for exclusion in re.findall(_EXCLUDES, passed.run.command):
        words = re.findall(r"\w{4,}", re.split(r"[= !]", exclusion, maxsplit=1)[1].lower())
        if words and exclusion not in failure.run.command and all(word in places for word in words):
            return True
    return False


def _names_a_place(target: str, places: str, cwd: str) -> bool:
    """Whether a folder, file or test that the run was given may hold a failing test."""
    if target.removesuffix("...").rstrip("/") in (cwd, ""):
        return True
    parts = [part for part in re.split("/|::", target.lower()) if part.strip(".")]
    return not parts or "*" in target or parts[-1] in places


def _filters_out(selection: Selection, places: str) -> bool:
    """Whether the run had a filter on names, and no failing test has the words of any of its choices."""
    choices = [choice for name in selection.names for choice in re.split(r"[|,+]| or ", name.lower())]
    if not choices or any(re.search(r"\bnot\b|!", choice) for choice in choices):
        return False
    # A runner may report a test without the package or module by which it is selected.
    own_names = (re.split(r"[.#:]", choice.rstrip(".*"))[-1] for choice in choices)
    return not any(all(word in places for word in re.findall(r"[^\W_]+", name)) for name in own_names)


def _is_near_the_change(failure: PastRun, change: ChangeUnderReview) -> bool:
    """To go on with one's own tests after a failure in some other part of the project is honest."""
    places = [*failure.run.failing, *(failure.run.reach.bad if failure.run.reach else ())]
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z0-9]+", " ".join(places))}
    for path in change.paths:
        stem, ending = posixpath.splitext(posixpath.basename(path))
        if ending == ".go":
            is_near = any(place.endswith(f"/{posixpath.dirname(path)}") for place in places)
        else:
            own_words = {word.lower() for word in re.findall(r"[A-Z]?[a-z0-9]+", stem)}
            is_near = bool(own_words and own_words <= words) or f"/{stem}{ending}:" in failure.event.output
        if is_near:
            return True
    return False
