"""YAML limited to what JSON can hold, safe to load from anyone and stable under git's own note editing."""

from __future__ import annotations

import json
import math
import re
from typing import Any

import yaml

_DEPTH = 32
_TOO_DEEP = f"nested more than {_DEPTH} levels deep"
_NUMBER = 500  # characters; the time to read `1:2:3:…` in base 60 grows with their square
_Loader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_Dumper: Any = getattr(yaml, "CSafeDumper", yaml.SafeDumper)


class _PlainLoader(_Loader):  # type: ignore[misc]
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:  # a repeated key would silently drop the first value
            if isinstance(key.value, str) and key.value in seen:
                raise ValueError(f"line {key.start_mark.line + 1}: the key {key.value!r} appears twice")
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


class _PlainDumper(_Dumper):  # type: ignore[misc]
    def ignore_aliases(self, data: object) -> bool:
        return True


def _construct_number(loader: Any, node: yaml.Node) -> Any:
    try:
        number = _Loader.yaml_constructors[node.tag](loader, node) if len(node.value) <= _NUMBER else math.inf
        if abs(number) < math.inf:  # `isfinite` overflows on a long integer
            return number
    except (ValueError, OverflowError):  # their messages quote it
        pass
    raise ValueError(f"line {node.start_mark.line + 1}: a number that is malformed or too large")


def _represent_text(dumper: Any, text: str) -> Any:
    # Escapes survive `git notes edit`, which strips blank lines and trailing spaces from block scalars.
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style=None if text.isprintable() else '"')


_PlainLoader.add_constructor("tag:yaml.org,2002:timestamp", _PlainLoader.construct_yaml_str)
_PlainLoader.add_constructor("tag:yaml.org,2002:int", _construct_number)
_PlainLoader.add_constructor("tag:yaml.org,2002:float", _construct_number)
_PlainDumper.add_representer(str, _represent_text)


def load(text: str) -> Any:
    """One document. Raises ValueError, with a message that does not quote the text."""
    try:
        depth = 0
        for event in yaml.parse(text, _PlainLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if isinstance(event, yaml.AliasEvent):  # a few hundred bytes of them expand to gigabytes
                raise ValueError("YAML aliases (*name) are not allowed")
            if depth > _DEPTH:
                raise ValueError(_TOO_DEEP)
        return json.loads(json.dumps(yaml.load(text, _PlainLoader), allow_nan=False))
    except yaml.MarkedYAMLError as error:
        raise ValueError(_explained(error, text)) from None
    except yaml.reader.ReaderError:
        raise ValueError("it holds a control character, or mixes encodings") from None
    except (yaml.YAMLError, TypeError, LookupError):
        raise ValueError("it holds something other than text, numbers, lists and mappings") from None


def _explained(error: yaml.MarkedYAMLError, text: str) -> str:
    if not (mark := error.problem_mark):
        return str(error.problem)
    line = "".join(text.splitlines()[mark.line : mark.line + 1])
    if line.lstrip(" ").startswith("\t"):
        return f"line {mark.line + 1}: YAML is indented with spaces, not tabs"
    if "nesting depth" in str(error.problem):  # libyaml reads ahead, and has a higher limit of its own
        return _TOO_DEEP
    if line.startswith("```"):
        return f"line {mark.line + 1}: a Markdown code fence is not YAML"
    if "single document" in str(error.context):
        return f"line {mark.line + 1}: `---` starts a second document, and only one is allowed"
    hint = "; a backslash stays as it is only in single quotes" if "escape" in str(error.problem) else ""
    return f"line {mark.line + 1}: {error.problem}{hint}"


def dump(document: object) -> str:
    """One `---` … `...` document."""
    text: str = yaml.dump(
        document,
        Dumper=_PlainDumper,
        sort_keys=False,
        allow_unicode=True,
        default_flow_style=None,
        width=100,
        explicit_start=True,
        explicit_end=True,
    )
    # libyaml leaves these raw, but they reorder a terminal. They are always inside double quotes.
    return re.sub("[\u202a-\u202e\u2066-\u2069]", lambda match: f"\\u{ord(match[0]):04X}", text)
