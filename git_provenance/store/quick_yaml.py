"""Reads a document in one pass if it uses no more of YAML than our own notes do."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import yaml

from git_provenance.core import plain_yaml

_DEPTH, _DIGITS = 16, 18
_RESOLVER: Any = yaml.resolver.Resolver()


def load(text: str) -> Any:
    """As `plain_yaml.load`, which has the last word on anything unusual and explains every error."""
    try:
        return _read(text)
    except (ValueError, yaml.YAMLError):
        return plain_yaml.load(text)


def _read(text: str) -> Any:
    if not yaml.__with_libyaml__:
        raise ValueError
    items: list[Any] = []  # of the innermost collection; keys and values take turns
    outer: list[list[Any]] = []
    events: Iterator[Any] = iter(yaml.CSafeLoader(text).get_event, None)
    for event in events:
        kind: Any = event.__class__
        if kind is yaml.ScalarEvent and event.tag is event.anchor is None:
            items.append(event.value if event.style else _unquoted(event.value))
        elif kind in (yaml.MappingStartEvent, yaml.SequenceStartEvent):
            if event.tag or event.anchor or len(outer) > _DEPTH:
                raise ValueError
            outer.append(items)
            items = []
        elif kind in (yaml.MappingEndEvent, yaml.SequenceEndEvent):
            outer[-1].append(_mapping(items) if kind is yaml.MappingEndEvent else items)
            items = outer.pop()
        elif isinstance(event, yaml.NodeEvent):
            raise ValueError
    [document] = items
    return document


def _mapping(items: list[Any]) -> dict[str, Any]:
    keys = items[::2]
    if set(map(type, keys)) - {str} or len(set(keys)) < len(keys):
        raise ValueError
    return dict(zip(keys, items[1::2], strict=True))


@lru_cache(maxsize=4096)
def _unquoted(text: str) -> object:
    if text in ("true", "false"):
        return text == "true"
    if text.isascii() and text.isdigit() and len(text) <= _DIGITS and (text == "0" or text[0] != "0"):
        return int(text)
    if _RESOLVER.resolve(yaml.ScalarNode, text, (True, False)) != _RESOLVER.DEFAULT_SCALAR_TAG:
        raise ValueError
    return text
