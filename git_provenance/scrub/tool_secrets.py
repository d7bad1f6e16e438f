"""Finds the secrets of a tool call, whose name and fields say what its other fields and its result are."""

import json
from collections.abc import Collection, Iterator

from git_provenance.scrub.command_purpose import Command
from git_provenance.scrub.credential_names import credential_noun_in, name_words, names_credential
from git_provenance.scrub.expected_values import Odds, Value, looks_like_secret, values_in, whole_value
from git_provenance.scrub.findings import PASSWORD, SECRET
from git_provenance.scrub.lazy_patterns import compiled, word_set

Fields = dict[str, object]

_VALUE_FIELDS = word_set("value values text input chars keys data content plaintext string")
_CODE_FIELDS = word_set("function script code expression")
# Fields that say what the value is for, and those that point at a field in a snapshot of a page.
_LABEL_FIELDS = word_set("element selector label name field placeholder locator target key id type variable xpath")
_POINTER_FIELDS = ("ref", "uid")
_POINTER = r"(?:ref=|uid=|\[(?=ref_))(\w+)"
_MAX_DEPTH = 6


def read_fields(arguments: str) -> Fields:
    """A call's fields, from the `name: value` lines of its event."""
    _, *parts = compiled(r"(?m)^([\w-]{1,60}+): ").split(arguments)
    fields: Fields = {}
    for name, value in zip(parts[::2], map(str.strip, parts[1::2]), strict=True):
        try:
            fields.setdefault(name, json.loads(value) if value.startswith(("[", "{")) else value)
        except (ValueError, RecursionError):
            fields.setdefault(name, value)
    return fields


def as_command(tool: str) -> Command:
    """A tool's name read as a command: `mcp__vault__read_secret` is `vault read secret`."""
    return Command([word for word in compiled(r"[_.-]+").split(tool) if word not in ("mcp", "")][-6:])


def secret_field_pointers(snapshot: str) -> set[str]:
    """How later calls will refer to the fields for secrets in a browser's snapshot of a page."""
    pointers: set[str] = set()
    for line in snapshot.splitlines():
        if "textbox" in line and credential_noun_in(name_words(line[:200])):
            pointers.update(compiled(_POINTER).findall(line))
    return pointers


def find_in_fields(fields: object, pointers: Collection[str], *, all_secret: bool, depth: int = 0) -> Iterator[Value]:
    """The values that the fields beside them call a secret. With `all_secret`, the tool's name has said so."""
    if depth > _MAX_DEPTH or not isinstance(fields, dict | list):
        return
    for inner in fields.values() if isinstance(fields, dict) else fields:
        yield from find_in_fields(inner, pointers, all_secret=all_secret, depth=depth + 1)
    if isinstance(fields, list):
        return
    labels = [label for label in labels_of(fields) if _describes_credential(label)]
    if labels or all_secret or any(str(fields.get(name)) in pointers for name in _POINTER_FIELDS):
        kind = PASSWORD if "passw" in " ".join(labels).lower() else SECRET
        for value in entered_values(fields):
            yield from whole_value(value, kind) if "\n" not in value else ()
            yield from values_in(value, Odds.SURE, kind) if all_secret else ()
    if all_secret and depth:  # a map of names to secrets
        named = (value for name, value in fields.items() if name not in _LABEL_FIELDS)
        yield from (Value(value) for value in named if isinstance(value, str) and looks_like_secret(value))


def entered_values(fields: Fields) -> list[str]:
    return [value.strip() for name, value in fields.items() if isinstance(value, str) and _role(name) in _VALUE_FIELDS]


def labels_of(fields: Fields) -> list[str]:
    return [value for name, value in fields.items() if isinstance(value, str) and _role(name) in _LABEL_FIELDS]


def code_of(fields: Fields) -> list[str]:
    return [value for name, value in fields.items() if isinstance(value, str) and _role(name) in _CODE_FIELDS]


def _role(field: str) -> str:
    return "".join(name_words(field)[-1:])


def _describes_credential(label: str) -> bool:
    words = name_words(label[:200])
    return (names_credential(label[:200]) or credential_noun_in(words)) and not {"search", "name"} & set(words)
