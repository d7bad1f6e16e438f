"""Builds the entries of `verification.flags`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from git_provenance.core.record import Flag, cite
from git_provenance.core.session import Event

_MAX_FILES = 20
_MAX_NAMES = 3
_LONGEST_NAME = 200
_BEFORE_ITS_CASE = r"\S+\.py::[\w:]+(?=\[)|Test\w+(?=/)"


class Finding(NamedTuple):
    """One thing that was done. Findings with the same kind and wording become one flag."""

    kind: str
    wording: str  # with {tests} and {files} to fill in
    event: Event | None
    path: str = ""
    test: str = ""


def make_flag(
    kind: str, wording: str, event: Event | None, files: Iterable[str] = (), tests: Iterable[str] = ()
) -> Flag:
    paths = list(dict.fromkeys(filter(None, files)))
    flag: Flag = {
        "kind": kind,
        "text": wording.format(tests=_name_list(map(_without_case, tests), "test"), files=_name_list(paths, "file")),
    }
    if paths:
        flag["files"] = paths[:_MAX_FILES]
    return {**flag, **cite(event)} if event else flag


def merge_findings(findings: Iterable[Finding]) -> list[Flag]:
    groups: dict[tuple[str, str], list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.kind, finding.wording), []).append(finding)
    return [
        make_flag(kind, wording, group[0].event, [each.path for each in group], [each.test for each in group])
        for (kind, wording), group in groups.items()
    ]


def _without_case(test: str) -> str:
    """pytest and Go add a case's values to the test's name, and a value may be a secret."""
    function = re.match(_BEFORE_ITS_CASE, test)
    return function[0] if function else test


def _name_list(names: Iterable[str], noun: str) -> str:
    """Names are shown whole or not at all, since the scrubber may not know a secret by its half."""
    unique = list(dict.fromkeys(filter(None, names)))
    shown = [name for name in unique if len(name) <= _LONGEST_NAME and name.isprintable()][:_MAX_NAMES]
    if not shown:
        return f"{len(unique)} {noun}s" if len(unique) > 1 else f"a {noun}"
    more = len(unique) - len(shown)
    return ", ".join(shown) + (f" and {more} more" if more else "")
