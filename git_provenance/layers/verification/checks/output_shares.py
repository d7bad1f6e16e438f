"""Shares one line's output among the checks that it ran."""

from __future__ import annotations

import re
from typing import NamedTuple

from git_provenance.layers.verification.checks.check_commands import CheckCommand
from git_provenance.layers.verification.checks.command_tree import Node
from git_provenance.layers.verification.checks.output_reader import Reading, find_lines, read_output
from git_provenance.layers.verification.checks.table_entries import Format
from git_provenance.layers.verification.checks.tools import TEST_FORMATS
from git_provenance.layers.verification.checks.unfamiliar_summaries import (
    UNFAMILIAR,
    failure_among_logs,
    read_unfamiliar,
    summaries_in,
)

_GO_PACKAGE = r"(?:ok|FAIL|\?) +\S+ +[\d(\[].*(?:\nFAIL$)?"


class Share(NamedTuple):
    text: str
    reading: Reading
    own: bool = True  # no other check of the line could have printed it
    rivals: int = 1  # how many checks could have, this one among them


def share_output(nodes: list[Node], text: str, *, quoting: bool) -> dict[Node, Share]:
    """`quoting` says that the line also prints text which may quote a summary."""
    readings: dict[tuple[Format, ...], Reading] = {}
    shares = {}
    for node in nodes:
        _promote_to_test(node, nodes, text, quoting)
        formats = _formats(node)
        if formats not in readings:
            readings[formats] = read_output(formats, text)
        shares[node] = Share(text, readings[formats])
    if not quoting:
        _add_unfamiliar_summaries(shares, text)
    shown = {node: share.reading.formats for node, share in shares.items()}
    for node in nodes:
        rivals = [other for other in nodes if any(form in shown[node] for form in shown[other])]
        if len(rivals) > 1:
            shared = shares[node]._replace(own=False, rivals=len(rivals))
            shares[node] = _own_part(node, rivals, shown[node], text) or shared
    return shares


def _add_unfamiliar_summaries(shares: dict[Node, Share], text: str) -> None:
    """Turns to summaries of any shape where the known formats say nothing, or a task may have run other tests."""
    tests = {node: node.check for node in shares if node.check and node.check.kind == "test"}
    known = [shares[node].reading for node in tests]
    if not tests or any(reading.failure for reading in known):
        return
    if any(reading.success for reading in known):
        for node in (node for node, check in tests.items() if check.call.task):
            shares[node].reading.failure = failure_among_logs(text)
        return
    unfamiliar = read_unfamiliar(text)
    if unfamiliar.failure or (unfamiliar.formats and not any(reading.formats for reading in known)):
        unfamiliar.problem = max(reading.problem for reading in known)
        unfamiliar.misuse = max(reading.misuse for reading in known)
        shares.update(dict.fromkeys(tests, Share(text, unfamiliar)))


def _formats(node: Node) -> tuple[Format, ...]:
    return node.check.formats if node.check else ()


def _promote_to_test(node: Node, nodes: list[Node], text: str, quoting: bool) -> None:
    """`mvn package` or `make check` is a test run if tests show up that no other command accounts for."""
    check = node.check
    if check and check.may_test and not any(one.check and one.check.kind == "test" for one in nodes):
        testing = check._replace(kind="test")
        reading = read_output(testing.formats, text)
        shows_tests = reading.success or reading.failing or reading.counts or reading.bad
        if shows_tests or (not quoting and _sums_up_tests(check, text)):
            node.check = testing._replace(tentative=False)


def _sums_up_tests(check: CheckCommand, text: str) -> bool:
    """Linters count passes too, so either the script's name or the summary must speak of tests."""
    return any(check.tentative or re.search(r"(?i)test|spec", line) for line, _ in summaries_in(text))


def _own_part(node: Node, rivals: list[Node], shown: list[Format], text: str) -> Share | None:
    """The node's part of the output, if each of the rivals closed with one summary."""
    ends = sorted({match.end() - 1 for form in shown for match in find_lines(_closing_line(form), text)})
    at = rivals.index(node)
    parts = [text[start:end] for start, end in zip([0, *ends], [*ends[:-1], None], strict=False)]
    if not ends or any(rival.step.guarded for rival in rivals):
        return None
    if len(ends) < len(rivals):  # fine only if a failure stopped an `&&` chain
        chained = all(rival.step.then == "&&" for rival in rivals[:-1])
        if not (chained and read_output(shown, parts[-1]).failure):
            return None
    elif len(ends) > len(rivals):
        return None
    part = parts[at] if at < len(parts) else ""
    # Some runners list their failures after the summary, which would put them in the next run's part.
    formats = [form._replace(failure="") if form.summary else form for form in _formats(node)]
    whole, plain = read_output(_formats(node), part), read_output(formats, part)
    trailing = any(form.failures_after_summary for form in shown)
    return Share(part, plain if trailing and at and plain.success else whole)


def _closing_line(form: Format) -> str:
    if form.name == "go":
        return _GO_PACKAGE
    is_test = form in TEST_FORMATS or form is UNFAMILIAR
    return form.summary if is_test else "|".join(filter(None, (form.success, form.failure)))
