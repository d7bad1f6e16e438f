"""A file as a session's edits left it, and whether another version of it means the same."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Sequence

from git_provenance.core.session import Event

_INDENTATION_MATTERS = r"(?:\.(?:pyi?|ya?ml|mk|hs|nim|coffee|sass|pug|fsx?)|[Mm]akefile)$"


def replay_edits(content: str, edits: Sequence[Event]) -> str | None:
    """The content after the edits. None if one does not apply, as when something else changed the file."""
    content = content.replace("\r\n", "\n")
    for edit in edits:
        if not edit.replacements:
            return None
        for old, new, everywhere in edit.replacements:
            old, new = old.replace("\r\n", "\n"), new.replace("\r\n", "\n")
            if not old and (edit.replaces_file or everywhere or not content):
                content = new
            elif old and (everywhere or content.count(old) == 1) and old in content:
                content = content.replace(old, new)
            else:
                return None
    return content


def is_equivalent(path: str, one: str, other: str) -> bool:
    """Whether two versions of a file are the same but for what a formatter does."""
    if one == other:
        return True
    if (
        path.endswith((".py", ".pyi"))
        and (first := _python_syntax_tree(one))
        and (second := _python_syntax_tree(other))
    ):
        return first == second
    if re.search(_INDENTATION_MATTERS, path):
        return _lines(one) == _lines(other)
    return without_formatting(one) == without_formatting(other)


def without_formatting(text: str) -> str:
    """Without white space, the style of quotes, and commas that only close a list."""
    return re.sub(r",(?=[)\]}]|$)", "", "".join(text.split()).lstrip("\ufeff").replace("'", '"'))


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.split("\n") if line.strip()]


def _python_syntax_tree(source: str) -> str | None:
    if len(source) > 500_000:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.dump(ast.parse(source))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
