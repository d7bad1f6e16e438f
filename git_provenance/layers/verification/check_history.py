"""The checks that ran on a slice's work, in order."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from git_provenance.core.session import Event, Slice, is_inside
from git_provenance.core.shell_lines import steps
from git_provenance.git.commit_args import git_call
from git_provenance.layers.checks import Run, covers, runs_in

Custom = Mapping[str, Sequence[str]]
_MOVE_THE_TREE = ("checkout", "switch", "pull", "merge", "rebase", "reset", "cherry-pick", "revert", "stash", "am")


@dataclass(frozen=True, eq=False)
class Ran:
    position: int  # of its event
    event: Event
    run: Run


@dataclass
class History:
    events: list[Event]
    ran: list[Ran]

    @property
    def tests(self) -> list[Ran]:
        return [each for each in self.ran if each.run.kind == "test"]


def history(piece: Slice, custom: Custom, start: Sequence[Event] | None = None) -> History:
    """From the start of the work to the end of the agent's turn: it may well test after it has committed."""
    moved = next((n for n, event in enumerate(piece.closing) if _moves_the_tree(event)), len(piece.closing))
    after = piece.closing[:moved] + [event for event in piece.closing[moved:] if event.kind != "command"]
    events = _with_tree_runs([*(piece.work if start is None else start), *after], piece.tree_runs)
    return History(events, list(_runs(events, piece, custom)))


def unresolved(ran: Sequence[Ran]) -> list[Ran]:
    """The failures that no later run of the same or a wider check has cleared."""
    standing: list[Ran] = []
    for each in ran:
        if each.run.result == "passed":
            standing = [failure for failure in standing if not _repeats(each, failure)]
        elif each.run.result == "failed":
            standing.append(each)
    return standing


def _repeats(later: Ran, failure: Ran) -> bool:
    """A run of named tests is also repeated by any run that shows each of them passing."""
    names = {name.partition("/")[0] for name in failure.run.failing}
    picked = bool(names) and all(re.search(rf"{re.escape(name)}(?!\w)", failure.run.command) for name in names)
    shown = (
        re.search(rf"PASS: {re.escape(n)} |{re.escape(n)} (?:PASSED|\.\.\. ok)", later.event.output) for n in names
    )
    return covers(later.run, failure.run) or (picked and later.run.cwd == failure.run.cwd and all(shown))


def checks_in(event: Event, custom: Custom) -> list[Run]:
    """For `git provenance run`, the user may have named the kind, or the output may show a test runner."""
    if event.differing is None:
        return runs_in(event, custom)
    if event.name:
        return runs_in(event, {event.name: [event.text]})
    return runs_in(event, custom) or [r for r in runs_in(event, {"test": [event.text]}) if r.reach and r.reach.formats]


def _with_tree_runs(events: list[Event], tree_runs: Sequence[Event]) -> list[Event]:
    for run in tree_runs:
        place = next((n for n, event in enumerate(events) if (event.time or 0) > (run.time or 0)), len(events))
        calls = (e for e in reversed(events[:place]) if e.kind == "command" and "provenance run" in e.text)
        call = next(calls, None)
        if call and (call.ended is None or call.ended >= (run.time or 0)):  # the agent's: one run, told twice
            run = replace(run, at=call.at, source=call.source)
            events[events.index(call)] = replace(call, name="told")
        events.insert(place, run)
    return events


def _runs(events: Sequence[Event], piece: Slice, custom: Custom) -> Iterator[Ran]:
    """Not those in another repository, and not those made while the work was stashed."""
    stashed = False
    for position, event in enumerate(events):
        if event.kind != "command" or event.outcome == "failed":
            stashed &= not event.is_edit
            continue
        moves = list(_stash_moves(event))
        if event not in piece.checks:
            piece.checks[event] = checks_in(event, custom)
        for run in piece.checks[event]:
            where = event.text.find(run.command)
            aside = next((away for at, away in reversed(moves) if at < where or (where < 0 and away)), stashed)
            told = event.name == "told" and re.search(
                rf"provenance run\b[^;&|\n]*{re.escape(run.command[-20:])}", event.text
            )
            if (
                (directory := _directory(run, piece.root)) is not None
                and not told
                and not (aside and event.differing is None)
            ):
                yield Ran(position, event, replace(run, cwd=directory))
        stashed = moves[-1][1] if moves else stashed


def _moves_the_tree(event: Event) -> bool:
    calls = (git_call(step.words) for step in steps(event.text)) if event.kind == "command" else ()
    return any(call and call.subcommand in _MOVE_THE_TREE for call in calls)


def _stash_moves(event: Event) -> Iterator[tuple[int, bool]]:
    """Where in the line the work is stashed (True) or brought back (False)."""
    at = 0
    for step in steps(event.text) if "stash" in event.text else ():
        if (call := git_call(step.words)) and call.subcommand == "stash":
            at = event.text.find("stash", at) + 1
            action = next((arg for arg in call.args[:1] if not arg.startswith("-")), "push")
            if action in ("push", "save", "pop", "apply") and not {"-k", "--keep-index"} & set(call.args):
                yield at, action in ("push", "save")


def _directory(run: Run, root: str) -> str | None:
    """Where in the repository it ran, or None if that was somewhere else."""
    if run.cwd.startswith(("~", "$")):
        return None
    directory = posixpath.relpath(posixpath.join(root, run.cwd), root)
    if is_inside(directory):
        return "" if directory == "." else directory
    # From above the repository, a command has to name it.
    named = re.search(rf"[\s/=]{re.escape(posixpath.basename(root))}(?:[\s/]|$)", run.command)
    return directory if named and set(directory.split("/")) == {".."} else None
