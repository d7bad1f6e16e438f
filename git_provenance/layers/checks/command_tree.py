"""A shell line as a tree of chains, pipelines and commands, with `bash -c` opened up."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from git_provenance.core import shell_lines
from git_provenance.layers.checks.check_commands import Check, recognise
from git_provenance.layers.checks.check_run import CustomChecks
from git_provenance.layers.checks.wrapper_programs import Unwrapped, inline_script, join, unwrap

MAX_STEPS = 300  # longer lines are passed over, because some of the work on a line is quadratic
_MAX_SHELLS = 4


@dataclass(eq=False)
class Node:
    """A simple command, or a bracket, block or inline script with the nodes in it."""

    step: shell_lines.Step  # the last one, for a bracket
    body: list[Node] = field(default_factory=list)
    check: Check | None = None
    pipes: list[shell_lines.Step] = field(default_factory=list)  # what its output goes through
    writes: list[str] = field(default_factory=list)  # where it ends up, if not on the screen
    appends: bool = False
    detached: bool = False  # started with `&`
    pipefail: bool = False
    errexit: bool = False

    # Filled in from the output.
    shows_run: bool = False  # it printed something that only it would
    shows_failure: bool = False
    shows_success: bool = False
    ran: bool | None = None
    code: int | None = None

    @property
    def bracket(self) -> bool:
        return bool(self.body) and self.step is self.body[-1].step

    def leaves(self) -> Iterator[Node]:
        if not self.body:
            yield self
        for node in self.body:
            yield from node.leaves()


Pipeline = list[Node]
Chain = list[Pipeline]  # joined by `&&` and `||`


def parse(line: str, cwd: str, custom: CustomChecks) -> Node:
    root = Node(shell_lines.Step(), _script(line, Unwrapped([], [], cwd), custom, 0))
    _route(root)
    return root


def chains(nodes: list[Node]) -> list[Chain]:
    found: list[Chain] = []
    before = ";"
    for node in nodes:
        if before == "|":
            found[-1][-1].append(node)
        elif before in ("&&", "||"):
            found[-1].append([node])
        else:
            found.append([[node]])
        before = node.step.then
    return found


def _script(line: str, outer: Unwrapped, custom: CustomChecks, depth: int) -> list[Node]:
    if len(shell_lines.steps(line)) > MAX_STEPS:
        return []
    nodes, env = [], list(outer.env)
    pipefail, errexit = _options(outer.words[:-1], False, False)
    for step in shell_lines.steps(line):
        found = unwrap(step.words, env + step.env, join(outer.cwd, step.cwd))
        found.place, found.timed = outer.place + found.place, outer.timed or found.timed
        node = Node(step, pipefail=pipefail, errexit=errexit)
        if step.program == "set":
            pipefail, errexit = _options(step.words, pipefail, errexit)
        elif step.program == "export":
            env = (env + step.words[1:])[-50:]
        elif (script := inline_script(found.words)) is not None:
            node.body = _script(script, found, custom, depth + 1) if depth < _MAX_SHELLS else []
        else:
            node.check = recognise(found, custom)
        nodes.append(node)
    return _nest(nodes, 0)


def _options(words: Sequence[str], pipefail: bool, errexit: bool) -> tuple[bool, bool]:
    on = True
    for word in words[1:]:
        if word[:1] in ("-", "+") and word[1:].isalpha():
            on = word[0] == "-"
            errexit = on if "e" in word else errexit
        elif word == "pipefail":
            pipefail = on
    return pipefail, errexit


def _nest(nodes: list[Node], depth: int) -> list[Node]:
    nested: list[Node] = []
    for bracket, members in groupby(nodes, lambda node: node.step.inside[depth : depth + 1]):
        inner = list(members)
        if not bracket:
            nested += inner
        elif not (nested and _defines_function(nested[-1])):
            first = inner[0]
            body = _nest(inner, depth + 1)
            nested.append(Node(inner[-1].step, body, pipefail=first.pipefail, errexit=first.errexit))
    return nested


def _defines_function(node: Node) -> bool:
    """`name() { … }` parses as a word with nothing between it and a bracket. Its body does not run."""
    return not node.body and not node.step.then and len(node.step.words) == 1


def _route(parent: Node) -> None:
    """Tell each node where its output goes."""
    for chain in chains(parent.body):
        closing = chain[-1][-1]
        own_operator = closing.step is not parent.step
        detached = parent.detached or closing.step.background or (own_operator and closing.step.then == "&")
        for pipeline in chain:
            for at, node in enumerate(pipeline):
                rest = pipeline[at:][:20]
                node.pipes = [after.step for after in rest[1:]] + parent.pipes
                writer = next((one.step for one in rest if one.step.writes and not one.bracket), None)
                if writer is None:
                    node.writes, node.appends = parent.writes, parent.appends
                else:
                    node.writes, node.appends = writer.writes, writer.appends
                node.detached = detached
                _route(node)
