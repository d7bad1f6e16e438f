"""Whether two versions of a file differ only in layout to which its language gives no meaning.

A language that is known neither here nor in `source_tokens` is taken to give meaning to all of it.
"""

from __future__ import annotations

import ast
import inspect
import json
import posixpath
import warnings
from collections.abc import Callable

from git_provenance.matching.source_tokens import syntax_of, tokens_of

_LARGEST = 500_000  # characters; parsing more would hold up the commit
_SHELL_SCRIPTS = (".sh", ".bash", ".zsh", ".bats")  # a carriage return is part of a word there


def is_reformatting(path: str, one: str, other: str) -> bool:
    if max(len(one), len(other)) > _LARGEST:
        return False
    if posixpath.basename(path).startswith(("tsconfig", "jsconfig")) and path.endswith(".json"):
        path += "c"  # these may have comments
    if parse := _PARSERS.get(posixpath.splitext(path)[1]):
        try:
            return parse(one.removeprefix("\ufeff")) == parse(other.removeprefix("\ufeff"))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return False
    if not (syntax := syntax_of(path)):
        return False
    if not path.endswith(_SHELL_SCRIPTS):
        one, other = (text.removeprefix("\ufeff").replace("\r\n", "\n") for text in (one, other))
    return tokens_of(one, syntax) == tokens_of(other, syntax)


def _python_tree(source: str) -> str:
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(source)
    for node in ast.walk(tree):
        # Formatters indent docstrings and trim their lines.
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str):
            lines = inspect.cleandoc(node.value.value).strip().split("\n")
            node.value.value = "\n".join(line.rstrip() for line in lines)
    return ast.dump(tree)


def _json_value(source: str) -> str:
    return json.dumps(json.loads(source))  # as text, since 1 == 1.0 == True


def _toml_value(source: str) -> str:
    import tomllib  # on demand: few commits reformat TOML

    return repr(tomllib.loads(source))


def _yaml_events(source: str) -> list[object]:
    """Quotes count where a version of YAML might read the bare word as something other than a string."""
    import yaml  # on demand: slow to load

    events: list[object] = []
    try:
        for event in yaml.parse(source, Loader=yaml.SafeLoader):
            value = getattr(event, "value", "")
            is_bare = isinstance(event, yaml.ScalarEvent) and not event.style
            is_text = value[:1].isalpha() and value.lower() not in "y n yes no on off true false null".split()
            names = (getattr(event, "anchor", None), getattr(event, "tag", None))
            events.append((type(event), names, value, is_bare and not is_text))
    except yaml.YAMLError as error:
        raise ValueError("not YAML") from error
    return events


_PARSERS: dict[str, Callable[[str], object]] = {
    ".py": _python_tree,
    ".pyi": _python_tree,
    ".json": _json_value,
    ".toml": _toml_value,
    ".yml": _yaml_events,
    ".yaml": _yaml_events,
}
