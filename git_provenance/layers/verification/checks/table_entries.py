"""The fields of an entry in runners.py and linters.py. Lists of words are strings, split on spaces."""

from collections.abc import Sequence
from typing import NamedTuple

from git_provenance.layers.verification.checks.check_run import Kind


class Format(NamedTuple):
    """What a tool prints. Patterns match from the start of a line without colour or tabs, and of bounded length."""

    name: str
    summary: str = ""  # totals; counted by the named groups if it has any, or else by its words
    labels_first: bool = False  # "Failed: 2" and not "2 failed"
    each: tuple[tuple[str, str], ...] = ()  # a count's name, and lines to count; the highest wins
    success: str = ""  # shows a pass, with no count
    failure: str = ""  # shows a failure, and that this tool ran
    problem: str = ""  # shows a failure in a shape that other tools print too
    nothing: str = ""  # no test ran
    misuse: str = ""  # it was called wrongly
    failing: str = ""  # the last group that matched names a failing test
    failing_if_cut: str = ""  # the same, for output that has lost all of those lines
    good: str = ""  # the same for a package or file that passed
    bad: str = ""
    alarms: tuple[str, ...] = ()  # a filter must let these through, or it could hide a failure
    final: str = ""  # speaks for the whole run, whatever else is cut
    needs: str = ""  # comes before the summary and can contradict it, so it must not be cut
    tail_safe: bool = True  # a run that failed anywhere says so at its end
    whole_summary: str = ""  # if not, this shows that a tail is long enough to hold any failure
    muffled_by: str = ""  # with arguments that match this, it keeps failures from the end of its output
    fallback: bool = False  # weak signs, whose pass counts only where no other format left a mark
    summed_by: str = ""  # a runner that wraps this one, and whose totals include these
    silent: bool = False  # prints nothing when all is well
    totals_per_module: bool = False  # it prints several summaries, so a cut loses some of the counts
    failures_after_summary: bool = False  # it lists its failures below the summary


class Tool(NamedTuple):
    """A program that is a check."""

    kind: Kind
    commands: Sequence[str] = ()  # each a program, with up to two words of subcommand
    formats: Sequence[Format] = ()
    aliases: str = ""  # other names of the first command's program
    known_as: str = ""  # the words by which tasks and agents name a test runner: `make rspec`, "rspec passes"
    idle: str = ""  # with any of these words it checks nothing
    only_with: str = ""  # without one of these words it writes and does not check
    idle_codes: tuple[int, ...] = ()  # exit codes for "no tests" and "called wrongly"
    unsure_with: str = ""  # with arguments that match this, it reports a pass even if no test ran
    project: str = ""  # options whose value is in the project that it checks
    # The rest say how options change what a run covers. A trailing "=" marks one that takes a value.
    # An option in no list must be the same in both runs.
    neutral: str = ""
    modes: str = ""  # words that only say how to run, and select nothing
    names: str = ""  # selects tests by name
    narrows: str = ""  # leaves tests out
    widens: str = ""  # adds tests, or checks them harder
    other: str = ""
    by_name: bool = False  # its plain arguments are parts of test names, not paths
    recursive: bool = True  # a directory stands for everything under it
    default_target: str = ""  # the directory that it runs when it is given none
    dotted_targets: bool = False  # "tests.test_cart" stands for tests/test_cart.py
    long_options_with_one_dash: bool = False  # so "-n4" is not "-n 4"

    @property
    def format_names(self) -> set[str]:
        return {form.name for form in self.formats}
