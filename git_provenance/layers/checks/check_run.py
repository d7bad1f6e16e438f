"""One run of one check."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["test", "lint", "typecheck", "build"]
Result = Literal["passed", "failed", "unknown"]


@dataclass(frozen=True)
class Call:
    """A program and its arguments, with the wrappers taken off."""

    program: str  # "go test", or a task runner such as "make"
    args: tuple[str, ...] = ()
    cwd: str = ""
    env: tuple[str, ...] = ()
    task: str = ""  # set when the project, not the command line, says what runs
    place: tuple[str, ...] = ()  # the container or workspace member that it ran in


@dataclass(frozen=True)
class Reach:
    """What `covers` needs to know about a run."""

    call: Call
    echoed: Call | None = None  # the one command that a task said it was running
    formats: frozenset[str] = frozenset()  # the runners whose output it showed
    good: frozenset[str] = frozenset()  # packages or files that it showed passing
    bad: frozenset[str] = frozenset()
    whole: bool = True  # none of its output is missing


@dataclass(frozen=True)
class Run:
    kind: Kind
    command: str  # this check alone, as typed
    cwd: str
    result: Result
    counts: dict[str, int] = field(default_factory=dict)
    evidence: str = ""  # the runner's summary line, the exit code, or why the result is unknown
    failing: tuple[str, ...] = ()
    reach: Reach | None = field(default=None, repr=False, compare=False)
