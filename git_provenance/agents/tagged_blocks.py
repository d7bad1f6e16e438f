"""Splits a message into its plain text and its outermost `<tag>…</tag>` blocks."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import NamedTuple

# Code is matched so that the tags in it are passed over. A closing tag may repeat the attributes.
_TAG_OR_CODE = (
    r"(?m)^(?P<fence> {0,3}```)(?![^\n]*`)|`[^`\n]{1,200}`"
    r"|<(?P<closes>/)?(?P<name>[A-Za-z][\w:.-]{0,60}+)(?P<attributes>\s[^<>]{0,2000}+)?>"
)
_LINE_END = r"[ \t\r]*(?:\n|\Z)"


class Passage(NamedTuple):
    text: str  # as it was written, with any tags
    name: str = ""  # of the tag; plain text has none
    attributes: str = ""
    body: str = ""
    opens_line: bool = True  # no words come before it on its line
    ends_line: bool = True  # and none after it


def split_passages(text: str) -> list[Passage]:
    """The passages join up to the text again. A tag in a code span or a fence opens no block."""
    if "<" not in text:
        return [Passage(text)]
    marks = list(re.finditer(_TAG_OR_CODE, text))
    closing_tags = _pair_tags(marks)
    passages: list[Passage] = []
    done, fenced = 0, False
    for mark in marks:
        if mark.start() < done:
            continue
        fenced ^= bool(mark["fence"])
        if fenced or not (closing := closing_tags.get(mark)):
            continue
        before = text[done : mark.start()]
        opens_line = not before.rpartition("\n")[2].strip()
        ends_line = bool(re.compile(rf"{_LINE_END}|[ \t]*<").match(text, closing.end()))
        whole, body = text[mark.start() : closing.end()], text[mark.end() : closing.start()]
        passages += [
            Passage(before),
            Passage(whole, mark["name"], mark["attributes"] or "", body, opens_line, ends_line),
        ]
        done = closing.end()
    return [*passages, Passage(text[done:])]


def _pair_tags(marks: list[re.Match[str]]) -> dict[re.Match[str], re.Match[str]]:
    """The closing tag of each opening tag that has one."""
    pairs = {}
    opened: dict[str, list[re.Match[str]]] = defaultdict(list)
    for mark in marks:
        if not mark["name"] or mark[0].endswith("/>"):
            continue
        waiting = opened[mark["name"]]
        if mark["closes"]:
            if waiting:
                pairs[waiting.pop()] = mark
        elif _opens_line(mark) or not waiting:  # a block's own text may mention its tag
            waiting.append(mark)
    return pairs


def _opens_line(tag: re.Match[str]) -> bool:
    before = tag.string[max(0, tag.start() - 80) : tag.start()]
    return not before.rpartition("\n")[2].strip()
