"""A shell line as a tree of chains, pipelines and commands, with `bash -c` opened up."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import groupby

from git_provenance.core import shell_lines
from git_provenance.layers.verification.checks.check_commands import CheckCommand, recognise_check
from git_provenance.layers.verification.checks.check_run import CustomChecks
from git_provenance.layers.verification.checks.wrapper_programs import Unwrapped, inline_script, join_path, unwrap

MAX_STEPS = 300  # longer lines are passed over, because some of the work on a line is quadratic
_MAX_SHELLS = 4
_MAX_FUNCTION = 50  # commands; functions that call each other would otherwise multiply


class Node:
    """A simple command, or a bracket, block or inline script with the nodes in it."""

    def __init__(
        self, step: shell_lines.Step, body: Sequence[Node] = (), *, pipefail: bool = False, errexit: bool = False
    ) -> None:
        self.step = step  # the last one, for a bracket
        self.body = list(body)
        self.pipefail, self.errexit = pipefail, errexit
        self.command = Unwrapped([], [], "")
        self.check: CheckCommand | None = None
        self.pipes: list[shell_lines.Step] = []  # what its output goes through
        self.writes: list[str] = []  # where its output ends up, if not on the screen
        self.appends = False
        self.detached = False  # started with `&`

        # Filled in from the output.
        self.shows_run = False  # it printed something that no other node would
        self.shows_failure = False
        self.shows_success = False
        self.ran: bool | None = None
        self.code: int | None = None

    @property
    def is_bracket(self) -> bool:
        return bool(self.body) and self.step is self.body[-1].step

    def leaves(self) -> Iterator[Node]:
        if not self.body:
            yield self
        for node in self.body:
            yield from node.leaves()


Pipeline = list[Node]
Chain = list[Pipeline]  # joined by `&&` and `||`


def parse_command_tree(line: str, cwd: str, custom: CustomChecks) -> Node:
    root = Node(shell_lines.Step(), _parse_script(line, Unwrapped([], [], cwd), custom, 0))
    _route_output(root)
    return root


def chains(nodes: list[Node]) -> list[Chain]:
    result: list[Chain] = []
    operator = ";"
    for node in nodes:
        if operator == "|":
            result[-1][-1].append(node)
        elif operator in ("&&", "||"):
            result[-1].append([node])
        else:
            result.append([[node]])
        operator = node.step.then
    return result


def _parse_script(line: str, outer: Unwrapped, custom: CustomChecks, depth: int) -> list[Node]:
    if len(shell_lines.steps(line)) > MAX_STEPS:
        return []
    nodes, env = [], list(outer.env)
    pipefail, errexit = _shell_options(outer.words[:-1], False, False)
    for step in shell_lines.steps(line):
        command = unwrap(step.words, env + step.env, join_path(outer.cwd, step.cwd))
        command = command._replace(place=outer.place + command.place, timed=outer.timed or command.timed)
        node = Node(step, pipefail=pipefail, errexit=errexit)
        node.command = command
        if step.program == "set":
            pipefail, errexit = _shell_options(step.words, pipefail, errexit)
        elif step.program == "export":
            env = (env + step.words[1:])[-50:]
        elif (script := inline_script(command.words)) is not None:
            node.body = _parse_script(script, command, custom, depth + 1) if depth < _MAX_SHELLS else []
        else:
            node.check = recognise_check(command, custom)
        nodes.append(node)
    return _nest_brackets(nodes, 0, {})


def _shell_options(words: Sequence[str], pipefail: bool, errexit: bool) -> tuple[bool, bool]:
    on = True
    for word in words[1:]:
        if word[:1] in ("-", "+") and word[1:].isalpha():
            on = word[0] == "-"
            errexit = on if "e" in word else errexit
        elif word == "pipefail":
            pipefail = on
    return pipefail, errexit


def _nest_brackets(nodes: list[Node], depth: int, functions: dict[str, Node]) -> list[Node]:
    """Also moves each function's body from its definition, where it does not run, to its calls."""
    nested: list[Node] = []
    for bracket, members in groupby(nodes, lambda node: node.step.inside[depth : depth + 1]):
        inner = list(members)
        if not bracket:
            nested += [_with_function_body(node, functions) for node in inner]
            continue
        body = _nest_brackets(inner, depth + 1, functions)
        node = Node(inner[-1].step, body, pipefail=inner[0].pipefail, errexit=inner[0].errexit)
        if nested and nested[-1].step.defines_function:
            functions[nested.pop().step.words[-1]] = node
            node = Node(shell_lines.Step(then=node.step.then))
        nested.append(node)
    return nested


def _with_function_body(call: Node, functions: dict[str, Node]) -> Node:
    function = functions.get(call.step.words[0]) if call.step.words else None
    if function and not call.step.defines_function and len(list(function.leaves())) <= _MAX_FUNCTION:
        call.check, call.body = None, [deepcopy(function)]
        for leaf in call.leaves():
            leaf.step.guarded |= call.step.guarded
    return call


def _route_output(parent: Node) -> None:
    """Tell each node where its output goes."""
    for chain in chains(parent.body):
        closing = chain[-1][-1]
        own_operator = closing.step is not parent.step
        detached = parent.detached or closing.step.background or (own_operator and closing.step.then == "&")
        for pipeline in chain:
            for at, node in enumerate(pipeline):
                rest = pipeline[at:][:20]
                node.pipes = [after.step for after in rest[1:]] + parent.pipes
                writer = next((one.step for one in rest if one.step.writes and not one.is_bracket), None)
                if writer is None:
                    node.writes, node.appends = parent.writes, parent.appends
                else:
                    node.writes, node.appends = writer.writes, writer.appends
                node.detached = detached
                _route_output(node)
