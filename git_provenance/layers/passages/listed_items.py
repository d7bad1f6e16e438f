"""Numbered lists that an agent puts forward, and which of their items were taken up: "fix 6", "B, the flat one"."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from git_provenance.core.session import Event
from git_provenance.layers.markdown_blocks import Block
from git_provenance.layers.passages.passage import Passage

_LONGEST_ANSWER = 120  # characters. In a longer prompt, a number is more likely a quantity
# "Option A: …", "Fix 6 — …", "B. …", "3 | …"
_TITLE = re.compile(r"(?:[^\W\d]{1,12} ?)?#?(\d{1,2}|(?<![A-Za-z])[A-F])(?:[.):：（]| ?[—–|(-])(?!\d)")
# These are compiled only for a message that has a list.
_KEY = r"(?a)(?<![\w.'/#-])(?<![Aa]ll )#?(\d{1,2}|[A-F]|[b-f])(?:-(\d{1,2}))?(?![\w'%/-]|\.\w)"
_ALTERNATIVES = r"(?i)\b(?:option|approach|alternative|choice|ways to)|方案|案[A-F1-9]"
_FAVOURED = r"(?i)(?<!not )\brecommended\b|推奨|推荐|推薦"


class Item(NamedTuple):
    passages: list[Passage]  # its title first
    taken: bool | None  # None if none of its list was
    is_alternative: bool  # taking another of its list means turning this one down
    answer: Event | None  # the prompt that named it


def listed_items(passages: Sequence[Passage]) -> list[Item]:
    by_event = [(event, list(own)) for event, own in groupby(passages, lambda passage: passage.event)]
    items: list[Item] = []
    answer = None
    for event, own in reversed(by_event):
        if own[0].speaker == "user":
            answer = event if len(event.text) <= _LONGEST_ANSWER else None
        elif own[0].speaker != "thinking" and len(listed := _by_key(own)) > 1:
            items += _with_choice(listed, answer, own[-1])
            answer = None  # an answer is to the last list before it
    return items


def _by_key(passages: Iterable[Passage]) -> dict[str, list[Passage]]:
    """A message's first numbered list, each item with all that stands under it."""
    listed: dict[str, list[Passage]] = {}
    current: list[Passage] = []
    for passage in passages:
        key = _key_of(passage)
        if current and _stands_under(passage.block, current[0].block, has_key=bool(key)):
            current.append(passage)
        elif key and key not in listed:
            current = listed[key] = [passage]
        else:
            current = []
    return listed


def _key_of(passage: Passage) -> str:
    if not passage.opens_block:
        return ""
    title = _TITLE.match(passage.written)
    return title[1].lower() if title else passage.block.number


def _stands_under(block: Block, title: Block, *, has_key: bool) -> bool:
    if title.kind == "heading":
        return block.kind != "heading" or (block.depth > title.depth and not has_key)
    return block is title or (block.kind == "item" and block.depth > title.depth)


def _with_choice(listed: dict[str, list[Passage]], answer: Event | None, last: Passage) -> list[Item]:
    """`last` ends the message, and may ask which one it shall be."""
    first = next(iter(listed.values()))[0]
    question = last.sentence if last.sentence.endswith("?") else ""
    introduction = f"{first.block.lead_in or first.block.heading} {first.written[:15]} {question}"
    are_alternatives = next(iter(listed)).isalpha() or bool(re.search(_ALTERNATIVES, introduction))
    named = listed.keys() & _keys_in(answer.text if answer else "")
    taken = named or {key for key, own in listed.items() if are_alternatives and re.search(_FAVOURED, own[0].written)}
    return [
        Item(own, key in taken if taken else None, are_alternatives, answer if key in named else None)
        for key, own in listed.items()
    ]


def _keys_in(answer: str) -> set[str]:
    keys = set()
    for first, last in re.findall(_KEY, answer):
        keys |= set(map(str, range(int(first), int(last) + 1))) if last and first.isdigit() else {first.lower()}
    return keys
