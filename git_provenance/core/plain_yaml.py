"""YAML limited to what JSON can hold, safe to load from anyone and stable under git's own note editing."""

from __future__ import annotations

import json
import math
import re
from contextlib import suppress
from typing import Any

import yaml

_MAX_DEPTH = 32
_TOO_DEEP = f"nested more than {_MAX_DEPTH} levels deep"
_NOT_PLAIN = "it holds something other than text, numbers, lists and mappings"
_LONGEST_NUMBER = 500  # characters; the time to read `1:2:3:…` in base 60 grows with their square
_TAG = "tag:yaml.org,2002:"
_TEXT_TAGS = (f"{_TAG}str", f"{_TAG}timestamp", f"{_TAG}value")  # a date stays text, and so does a lone `=`
_NUMBER_TAGS = (f"{_TAG}int", f"{_TAG}float")
_NO_TAG = (None, "!")
_Loader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_Dumper: Any = getattr(yaml, "CSafeDumper", yaml.SafeDumper)


def load(text: str) -> Any:
    """One document. Raises ValueError, with a message that does not quote the text."""
    try:
        return _read_document(_Loader(text))
    except yaml.MarkedYAMLError as error:
        raise ValueError(_explain_error(error, text)) from None
    except yaml.reader.ReaderError:
        raise ValueError("it holds a control character, or mixes encodings") from None
    except (yaml.YAMLError, TypeError, LookupError):
        raise ValueError(_NOT_PLAIN) from None


def _read_document(loader: Any) -> Any:
    """Builds the value from the parser's events, so that an alias or deep nesting is refused before it costs."""
    loader.get_event()  # the start of the stream
    if isinstance(loader.get_event(), yaml.StreamEndEvent):
        return None
    document = _read_value(loader, loader.get_event(), depth=0)
    loader.get_event()  # the end of the document
    following = loader.get_event()
    if not isinstance(following, yaml.StreamEndEvent):
        raise _error_at(following, "`---` starts a second document, and only one is allowed")
    return document


def _read_value(loader: Any, event: Any, depth: int) -> Any:
    if isinstance(event, yaml.ScalarEvent):
        return _read_scalar(loader, event)
    if isinstance(event, yaml.AliasEvent):  # a few hundred bytes of them expand to gigabytes
        raise ValueError("YAML aliases (*name) are not allowed")
    if depth >= _MAX_DEPTH:
        raise ValueError(_TOO_DEEP)
    is_list = isinstance(event, yaml.SequenceStartEvent)
    if event.tag not in _NO_TAG and event.tag != _TAG + ("seq" if is_list else "map"):
        raise _error_at(event, _NOT_PLAIN)
    return _read_list(loader, depth + 1) if is_list else _read_mapping(loader, depth + 1)


def _read_list(loader: Any, depth: int) -> list[Any]:
    items = []
    while not isinstance(event := loader.get_event(), yaml.SequenceEndEvent):
        items.append(_read_value(loader, event, depth))
    return items


def _read_mapping(loader: Any, depth: int) -> dict[str, Any]:
    mapping = {}
    while not isinstance(event := loader.get_event(), yaml.MappingEndEvent):
        key = _read_value(loader, event, depth)
        if isinstance(key, list | dict):
            raise _error_at(event, "a list or a mapping cannot be a key")
        if not isinstance(key, str):
            key = json.dumps(key)  # JSON's keys are text
        if key in mapping:  # the first value would be dropped in silence
            raise _error_at(event, f"the key {event.value!r} appears twice")
        mapping[key] = _read_value(loader, loader.get_event(), depth)
    return mapping


def _read_scalar(loader: Any, event: Any) -> Any:
    tag = loader.resolve(yaml.ScalarNode, event.value, event.implicit) if event.tag in _NO_TAG else event.tag
    if tag in _TEXT_TAGS:
        return event.value
    node = yaml.ScalarNode(tag, event.value, event.start_mark, event.end_mark)
    if tag in _NUMBER_TAGS:
        return _read_number(loader, node)
    value = loader.construct_object(node, deep=True)
    if value is not None and not isinstance(value, bool):
        raise _error_at(event, _NOT_PLAIN)
    return value


def _read_number(loader: Any, node: yaml.ScalarNode) -> Any:
    with suppress(ValueError, OverflowError):  # their messages quote the number
        number = loader.construct_object(node) if len(node.value) <= _LONGEST_NUMBER else math.inf
        if abs(number) < math.inf:  # `isfinite` overflows on a long integer
            return number
    raise _error_at(node, "a number that is malformed or too large")


def _error_at(event_or_node: Any, problem: str) -> ValueError:
    return ValueError(f"line {event_or_node.start_mark.line + 1}: {problem}")


def _explain_error(error: yaml.MarkedYAMLError, text: str) -> str:
    if not (mark := error.problem_mark):
        return str(error.problem)
    line = "".join(text.splitlines()[mark.line : mark.line + 1])
    if line.lstrip(" ").startswith("\t"):
        return f"line {mark.line + 1}: YAML is indented with spaces, not tabs"
    if "nesting depth" in str(error.problem):  # libyaml reads ahead, and has a higher limit of its own
        return _TOO_DEEP
    if line.startswith("```"):
        return f"line {mark.line + 1}: a Markdown code fence is not YAML"
    hint = "; a backslash stays as it is only in single quotes" if "escape" in str(error.problem) else ""
    return f"line {mark.line + 1}: {error.problem}{hint}"


class _PlainDumper(_Dumper):  # type: ignore[misc]
    def ignore_aliases(self, data: object) -> bool:
        return True


def _represent_text(dumper: Any, text: str) -> Any:
    # Escapes survive `git notes edit`, which strips blank lines and trailing spaces from block scalars.
    return dumper.represent_scalar(f"{_TAG}str", text, style=None if text.isprintable() else '"')


_PlainDumper.add_representer(str, _represent_text)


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
