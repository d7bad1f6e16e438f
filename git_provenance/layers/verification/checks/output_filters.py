"""What pipes, redirections and the agent's own limits may have cut from a check's output."""

from __future__ import annotations

import re
from collections.abc import Sequence

from git_provenance.core.shell_lines import Step
from git_provenance.layers.verification.checks.command_tree import Node
from git_provenance.layers.verification.checks.output_reader import find_lines

_GREPS = ("grep", "egrep", "fgrep", "rg")
_READERS = ("cat", "tail", "head", "sed", "awk", "less", *_GREPS)
_TRUNCATED = (
    r".{0,20}(?:\d+ (?:lines|characters|chars|bytes|tokens) (?:truncated|omitted|hidden|cut)"
    r"|[Oo]utput (?:was )?truncated|omitted \d+ of \d+ lines|\[truncated\]|truncated \d+ ).*"
)
_PREVIEW = r"<persisted-output>|Output too large \(.*"


class Visibility:
    """How much of a check's output is there to read. Each text names what is to blame."""

    def __init__(self, *, mixed: bool, hidden: str = "") -> None:
        self.mixed = mixed  # output of an earlier run may be among it
        self.hidden = hidden  # none of it is there
        self.no_end = ""
        self.no_start = ""  # or no middle
        self.garbled = ""  # changed in a way that is not understood
        self.greps: list[Step] = []

    @property
    def cut_by(self) -> str:
        return self.hidden or self.no_end or self.garbled or ("grep" if self.greps else self.no_start)


def visibility_of(node: Node, leaves: Sequence[Node], text: str) -> Visibility:
    own = {path for one in leaves for path in one.writes}
    own.update(word for one in leaves if one.step.program == "tee" for word in one.step.words)
    view, pipes = Visibility(mixed=any(_reads_older_log(one.step, own) for one in leaves)), node.pipes
    if node.writes:
        later = leaves[leaves.index(node) + 1 :]
        readers = [one for one in later if _reads_file(one.step, node.writes[-1]) and not one.writes]
        if not readers:
            return Visibility(hidden="a redirection", mixed=view.mixed)
        reader = next((one for one in readers if one.step.program not in _GREPS), readers[0])
        pipes, view.mixed = [*pipes, reader.step, *reader.pipes], view.mixed or node.appends

    marks = find_lines(_TRUNCATED, text)
    if find_lines(_PREVIEW, text) or (marks and text[marks[-1].end() :].strip().count("\n") < 1):
        view.no_end = "the agent"
    elif marks:
        view.no_start = "the agent"
    for at, step in enumerate(pipes):
        # The lines on the screen tell whether a limit was reached only if nothing else removed any.
        alone = not marks and all(after.program in ("cat", "tee") for after in pipes[at + 1 :])
        _apply_filter(view, step, text, counted=alone)
    return view


def _reads_file(step: Step, path: str) -> bool:
    return step.program in _READERS and path != "/dev/null" and path in step.words[1:] + step.reads


def _reads_older_log(step: Step, own: set[str]) -> bool:
    return step.program in _READERS and any(
        re.search(r"\.(?:log|out|output)$|(?:out|log|result|test)[^/]*\.txt$", word[-255:]) and word not in own
        for word in step.words[1:] + step.reads
    )


def _apply_filter(view: Visibility, step: Step, text: str, counted: bool) -> None:
    program, options = step.program, " ".join(step.words[1:])
    if program in ("head", "tail"):
        size = re.search(r"(?:^| )(?:-n ?|--lines[= ]|-)(\d{1,9})\b", options)
        odd = re.search(r"(?:^| )(?:-c|--bytes|(?:-n ?)?\+|-n ?-)", options)
        lines = text.strip().count("\n") + 1 if text.strip() else 0
        # Agents trim blank lines from both ends, so output that is nearly as long as the limit may be cut.
        fits = not lines or lines + 2 < (int(size[1]) if size else 10)
        if odd or not (fits and counted):
            if program == "head":
                view.no_end = program
            else:
                view.no_start = program
    elif program in _GREPS:
        view.greps.append(step)
    elif not (program in ("cat", "tee", "less", "more") or (program == "sed" and "[0-9;]*" in options)):
        view.garbled = program


def lets_through(grep: Step, line: str) -> bool:
    """Whether `grep` is sure to print `line`."""
    flags, patterns, plain = "", list[str](), list[str]()
    words = iter(grep.words[1:])
    for word in words:
        if word in ("-e", "--regexp"):
            patterns.append(next(words, ""))
        elif word in ("-A", "-B", "-C"):
            next(words, "")
        elif word == "--":
            plain += words
        elif word.startswith("--"):
            if not word.startswith(("--colo", "--line-buffered", "--text")):
                return False
        elif word.startswith("-"):
            flags += word[1:]
        else:
            plain.append(word)
    if set(flags) - set("EFPivaABC0123456789"):
        return False
    matches = [_grep_matches(pattern, grep.program, flags, line) for pattern in patterns or plain[:1]]
    return all(one is False for one in matches) if "v" in flags else any(matches)


def _grep_matches(pattern: str, program: str, flags: str, line: str) -> bool | None:
    if "F" in flags or program == "fgrep":
        pattern = re.escape(pattern)
    elif program == "grep" and not set(flags) & set("EP"):  # in a basic pattern, escaping is the other way
        pattern = re.sub(r"(\\?)([|(){}+?])", lambda found: ("" if found[1] else "\\") + found[2], pattern)
    # The pattern is untrusted: refuse any that could backtrack for long, or that Python reads differently.
    if len(pattern) > 300 or len(re.findall(r"[*+?{]", pattern)) > 3 or pattern.count("(") > 3:
        return None
    if re.search(r"\)[*+{]|\[\[|\(\?|\[[^\]]*(?:--|&&|~~|\|\|)", pattern):
        return None
    try:
        return bool(re.search(pattern, line, re.I if "i" in flags else 0))
    except (re.error, OverflowError):
        return None
