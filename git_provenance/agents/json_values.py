"""No transcript format is a stable API, so any value may have any type. These read one as what we expect."""

from __future__ import annotations

import json
from itertools import chain
from typing import Any

Json = dict[str, Any]
DEPTH_LIMIT = 200  # of JSON; Python cannot print or compare what is nested much deeper
_CONTAINERS = (dict, list)


def json_or_none(source: str) -> Any:
    try:
        return parse_json(source)
    except RecursionError:
        return None


def parse_json(source: str) -> Any:
    """None if it is not JSON. Raises RecursionError if it is nested too deeply."""
    try:
        value = json.loads(source)
    except ValueError:
        return None
    if len(source) > 2 * DEPTH_LIMIT and _is_too_deep(value, source):
        raise RecursionError
    return value


def _is_too_deep(value: object, source: str) -> bool:
    if source.count("{") + source.count("[") <= DEPTH_LIMIT:
        return False
    level: list[Any] = [value] if isinstance(value, _CONTAINERS) else []
    for _ in range(DEPTH_LIMIT):
        children = chain.from_iterable(each.values() if type(each) is dict else each for each in level)
        if not (level := [child for child in children if type(child) in _CONTAINERS]):
            return False
    return True


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def as_dict(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def as_dicts(value: object) -> list[Json]:
    return [item for item in as_list(value) if isinstance(item, dict)]


def as_int(value: object) -> int | None:
    return value if type(value) is int and abs(value) < 2**53 else None


def text_parts(content: object) -> list[str]:
    """A string, or the text of each of a list of content blocks."""
    if isinstance(content, str):
        return [content]
    blocks = (item if isinstance(item, str) else as_text(as_dict(item).get("text")) for item in as_list(content))
    return list(filter(None, blocks))


def joined_text(content: object) -> str:
    return "\n".join(text_parts(content))


def arguments_text(arguments: Json) -> str:
    """A tool's arguments as `name: value` lines. Unescaped, so that the scrubber sees what a reader would."""
    return "\n".join(
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in arguments.items()
    )


def sum_of_counts(*numbers: object) -> int:
    return sum(max(as_int(number) or 0, 0) for number in numbers)


def seconds_from_milliseconds(value: object) -> float | None:
    return number / 1000 if (number := as_int(value)) and 0 < number < 2**36 * 1000 else None
