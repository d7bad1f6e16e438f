"""Says whether one run ran at least what another did."""

from __future__ import annotations

import posixpath
from dataclasses import replace

from git_provenance.layers.checks.check_commands import task_words
from git_provenance.layers.checks.check_run import Call, CheckRun, Reach
from git_provenance.layers.checks.selected_tests import Selection, holds, selection, within
from git_provenance.layers.checks.tools import TOOLS, Tool
from git_provenance.layers.checks.wrapper_programs import join

_SUITE = {"test", "tests", "run", "runtests", "spec", "check", "cov", "coverage", "verbose", "sh", "py"}
_FULL = {"ci", "all", "full"}


def covers(later: CheckRun, earlier: CheckRun) -> bool:
    """Whether `later` ran at least what `earlier` ran. In doubt, it did not."""
    new, old = later.reach, earlier.reach
    if later.kind != earlier.kind:
        return False
    if new is None or old is None:
        return (later.command, later.cwd) == (earlier.command, earlier.cwd)
    if new.call.place != old.call.place:
        return False
    if new.call == old.call:
        return True
    if new.deselected and "-m" in old.call.args and "-m" not in new.call.args:
        return False  # pytest's settings leave out some marks, maybe the ones that were asked for
    if _same_task(new.call, old.call):
        tool = _tool(new if new.formats or new.echoed else old)._replace(recursive=True)
        return holds(selection(new.call, tool), selection(old.call, tool), tool)

    tool = _tool(new)
    if _runner(new) and _runner(old):
        if tool != _tool(old):
            return False
    elif not new.formats & (old.formats or set(_tool(old).formats.split())):
        return False
    wide, narrow = (selection(_runner(reach) or reach.call, tool) for reach in (new, old))
    if new.call.task:
        wide = _credited(new, wide, narrow)
    if _runner(new) and _runner(old) and _one_project(new.call, old.call, wide) and holds(wide, narrow, tool):
        return True
    if wide.names or wide.narrows or wide.other != narrow.other or not narrow.widens <= wide.widens:
        return False
    return not _may_be_wider(old, new) and (_lists_as_passing(new, old, wide) or _whole_suite(new, old, wide))


def _runner(reach: Reach) -> Call | None:
    """The direct call behind a run, if it is known."""
    return reach.echoed if reach.call.task else reach.call


def _tool(reach: Reach) -> Tool:
    if call := _runner(reach):
        return TOOLS[call.program]
    return next((tool for tool in TOOLS.values() if reach.formats & set(tool.formats.split())), Tool("test"))


def _same_task(new: Call, old: Call) -> bool:
    if not (new.task and old.task) or (new.program, new.cwd) != (old.program, old.cwd):
        return False
    every_session = new.program in ("tox", "nox") and new.task == "all" and old.task.startswith("py")
    return every_session or set(old.task.split()) <= set(new.task.split())


def _credited(task: Reach, wide: Selection, narrow: Selection) -> Selection:
    """A task's selection, with the options that it can be trusted to share with a direct run."""
    if task.echoed:  # the project's own choice of further build tags only adds tests
        added = {option for option in wide.other - narrow.other if option.startswith("-tags=")}
        return replace(wide, other=wide.other - added)
    # Its options are unknown, so only its name can vouch: "test:ci" for any, "test-race" for -race.
    words = set(task_words(task.call.task))
    vouched = {o for o in narrow.other | narrow.widens if _FULL & words or set(task_words(o)[-1:]) & words}
    vouched = {option for option in vouched if option.startswith(("-tags=", "-race=", "--workspace="))}
    return replace(wide, other=wide.other | (narrow.other & vouched), widens=wide.widens | (narrow.widens & vouched))


def _one_project(new: Call, old: Call, wide: Selection) -> bool:
    """A directory below may be a project of its own, which a run from above passes over."""
    named = bool(wide.targets) and all(within(target, old.cwd) for target in wide.targets)
    return named or within(new.cwd, old.cwd)


def _is_suite(call: Call) -> bool:
    return set(task_words(posixpath.basename(call.task))) <= _SUITE | _FULL


def _may_be_wider(old: Reach, new: Reach) -> bool:
    """`test:ci` or `test:integration` may pass options that `test` does not, without printing them."""
    was_full, is_full = (bool(_FULL & set(task_words(reach.call.task))) for reach in (old, new))
    return _runner(old) is None and (was_full or not _is_suite(old.call)) and not is_full


def _everything(call: Call, wide: Selection) -> bool:
    return set(wide.targets) <= {call.cwd, join(call.cwd, "...")}


def _lists_as_passing(new: Reach, old: Reach, wide: Selection) -> bool:
    """Whether the output names every package or file that failed as passing, and is no narrower."""
    by_import_path = "go" in new.formats  # these names mean the same from any directory
    if not old.bad or not old.bad <= new.good or not (by_import_path or new.call.cwd == old.call.cwd):
        return False
    if new.whole and not old.good <= new.good:
        return False
    unaimed = bool(new.call.task) and not new.call.args and _is_suite(new.call)
    if unaimed or (_everything(new.call, wide) and (wide.targets or not by_import_path)):
        return True
    return by_import_path and old.whole and new.whole


def _whole_suite(new: Reach, old: Reach, wide: Selection) -> bool:
    """A plain `make test` and the bare runner that it shows are taken for the same run."""
    if (_runner(new) and _runner(old)) or new.call.cwd != old.call.cwd or not _everything(new.call, wide):
        return False
    if old.bad and new.good and new.whole:  # it lists what passed, and the failures are not all there
        return False
    if not wide.targets and not _tool(new).recursive and _runner(new):
        return False
    return _is_suite(new.call) and _is_suite(old.call)
