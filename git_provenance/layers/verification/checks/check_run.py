"""One run of one check."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

Kind = Literal["test", "lint", "typecheck", "build"]
Result = Literal["passed", "failed", "unknown"]
CustomChecks = Mapping[str, Sequence[str]]  # the project's own commands, by kind

UNCONFIRMED = "exit code 0, but no passing test is shown"


class Call(NamedTuple):
    """A program and its arguments, with the wrappers taken off."""

    program: str  # "go test", or a task runner such as "make"
    args: tuple[str, ...] = ()
    cwd: str = ""
    env: tuple[str, ...] = ()
    task: str = ""  # set when the project, not the command line, says what runs
    place: tuple[str, ...] = ()  # the container or workspace member that it ran in


class Reach(NamedTuple):
    """What a run tested, for comparing it with another."""

    call: Call
    echoed: Call | None  # the one command that a task said it was running
    formats: frozenset[str]  # the runners whose output it showed
    good: frozenset[str]  # packages or files that it showed passing
    bad: frozenset[str]  # and failing
    passed_tests: frozenset[str]  # single tests that it showed passing
    whole: bool  # none of its output is missing
    deselected: bool  # pytest says that it left tests out
    member_directory: str = ""  # where the output says that it ran, for a member of a workspace


class Quotes(NamedTuple):
    """The strings of a run that a record shows."""

    command: str
    cwd: str
    evidence: str
    failing: list[str]


class CheckRun(NamedTuple):
    kind: Kind
    command: str  # this check alone, as typed
    cwd: str
    result: Result
    counts: dict[str, int]
    evidence: str  # the runner's summary line, the exit code, or why the result is unknown
    failing: tuple[str, ...]
    reach: Reach | None
    scrubbed: Quotes | None = None  # for a run that was stored, whose raw event is gone

    @property
    def is_unconfirmed(self) -> bool:
        """It returned 0 and shows no failure, but nothing shows that it ran tests either."""
        return self.evidence == UNCONFIRMED

    @property
    def identity(self) -> tuple[str, str, str]:
        """The same for all runs of one command."""
        return self.kind, self.command, self.cwd
