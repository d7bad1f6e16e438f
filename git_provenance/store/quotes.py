"""Where a record has quotes, and how to take some out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from git_provenance.store import free_text

WITHHELD = "[withheld]"
# The keys of a record that hold quotes, each with what `edit` calls one. A quote is any mapping with a `text`.
QUOTING_KEYS = {"summary": "summary", "intent": "prompt", "reasoning": "reason", "caveats": "caveat", "open": "open"}
# Other places with a session's words. An entry there is evidence, so it stays even if its words go.
_PROSE = (
    ("process", "subagents", "task"),
    ("process", "subagents", "result"),
    ("verification", "claims", "text"),
    ("verification", "unjudged_claims", "text"),
    ("verification", "reviews", "notes"),
)
Entry = dict[str, Any]


def labelled_quotes(record: Mapping[str, Any]) -> Iterator[tuple[str, Entry]]:
    """Each quote that `edit` can drop, with its label. The goal comes first."""
    for key in sorted(QUOTING_KEYS, key=lambda key: key != "intent"):
        for name, entry in entries_in(record.get(key)):
            if isinstance(entry.get("text"), str):
                yield str(entry.get("kind") or ("goal" if name == "goal" else QUOTING_KEYS[key])), entry


def entries_in(value: Any, key: str = "") -> Iterator[tuple[str, Entry]]:
    """Each mapping in a document, with the key that it stands under."""
    if isinstance(value, dict):
        yield key, value
        for name, item in value.items():
            yield from entries_in(item, name)
    elif isinstance(value, list):
        for item in value:
            yield from entries_in(item, key)


def change_prose(record: Mapping[str, Any], change: Callable[[str, Entry], str]) -> Entry:
    """A copy with `change` applied to each of the session's words, given the entry that holds them.

    A quote that becomes WITHHELD goes.
    """
    changed = change_quotes(record, QUOTING_KEYS, change)
    for layer, name, field in _PROSE:
        entries = changed[layer].get(name) if isinstance(changed.get(layer), dict) else None
        if isinstance(entries, list):
            changed[layer] = changed[layer] | {name: [_change_field(each, field, change) for each in entries]}
    return changed


def change_quotes(document: Mapping[str, Any], keys: Iterable[str], change: Callable[[str, Entry], str]) -> Entry:
    """The same for these keys of any document. A key that loses all goes too."""
    changed = dict(document)
    for key in changed.keys() & set(keys):
        if (kept := _change_value(changed[key], key, {}, change)) is None:
            del changed[key]
        else:
            changed[key] = kept
    return changed


def _change_field(entry: Any, field: str, change: Callable[[str, Entry], str]) -> Any:
    if isinstance(entry, dict) and isinstance(entry.get(field), str):
        return entry | {field: change(entry[field], entry)}
    return entry


def _change_value(value: Any, key: str, holder: Entry, change: Callable[[str, Entry], str]) -> Any:
    """None if nothing is left of it."""
    if isinstance(value, list) and value:
        items = (_change_value(item, key, holder, change) for item in value)
        return [item for item in items if item is not None] or None
    if isinstance(value, dict) and value:
        fields = {name: _change_value(item, name, value, change) for name, item in value.items()}
        if value.get("text") is not None and fields["text"] is None:
            return None
        return {name: item for name, item in fields.items() if item is not None or value[name] is None} or None
    if free_text.is_text(value, key) and value != WITHHELD:
        return None if (text := change(value, holder)) == WITHHELD else text
    return value
