"""JSON that a person keeps by hand: changed token by token, so that its layout and comments stay."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq
from typing import NamedTuple

_SPACE = " \t\r\n"  # any other kind is part of a comment
_STRING = r'"(?>(?:[^"\\]|\\.)*)"?'
_COMMENT = r"//[^\r\n]*|/\*(?s:.*?)(?:\*/|\Z)"
_TOKEN = rf"((?>(?:[\s\ufeff]+|{_COMMENT})*))({_STRING}|[\w.+-]+|.|\Z)"


class _Token(NamedTuple):
    before: str  # white space and comments
    text: str
    meaning: tuple[str, ...]  # the keys and brackets around it, then its value however that is spelt


def without_comments(text: str) -> str:
    """Comments become spaces, so that an error still names the right line and column."""
    return re.sub(rf"({_STRING})|{_COMMENT}", lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), text)


def rewrite_text(text: str, document: object) -> str:
    """`text`, which is valid or empty, changed no more than it takes to hold `document`."""
    indent = re.search(r'^([ \t]+)"', text, re.M)
    newline = "\r\n" if "\r\n" in text else "\n"
    fresh = json.dumps(document, indent=indent[1] if indent else 2, ensure_ascii=False).replace("\n", newline)
    old, new = _tokens(text), _tokens(fresh)
    if len(old) == 1:
        return (text.rstrip(_SPACE) + newline if text.strip("\ufeff \t\r\n") else "") + fresh + newline
    pieces: list[tuple[str, str]] = []
    for change, start, end, new_start, new_end in _changes(old, new):
        if change == "equal":
            pieces += (token[:2] for token in old[start:end])
            continue
        pieces += ((token.before.rstrip(_SPACE), "") for token in old[start:end])
        if added := [token[:2] for token in new[new_start:new_end]]:
            # A comment after the last member stays beside it.
            before, place = old[end].before, int(added[0][1] == ",")
            added.insert(place, (before.rstrip(_SPACE), ""))
            old[end] = old[end]._replace(before=before[len(before.rstrip(_SPACE)) :] or new[new_end].before)
            pieces += added
    return _join_tokens(pieces, newline)


def _changes(old: list[_Token], new: list[_Token]) -> Iterator[tuple[str, int, int, int, int]]:
    """Opcodes as difflib gives them. difflib is slow on a long list, so it sees only the part that differs."""
    one, two = ([token.meaning for token in tokens] for tokens in (old, new))
    head = _common_prefix_length(one, two)
    tail = _common_prefix_length(one[head:][::-1], two[head:][::-1])
    yield "equal", 0, head, 0, head
    matcher = SequenceMatcher(None, one[head : len(one) - tail], two[head : len(two) - tail], autojunk=False)
    for change, start, end, new_start, new_end in matcher.get_opcodes():
        yield change, head + start, head + end, head + new_start, head + new_end
    yield "equal", len(one) - tail, len(one), len(two) - tail, len(two)


def _common_prefix_length(one: Sequence[object], two: Sequence[object]) -> int:
    return sum(takewhile(bool, map(eq, one, two)))


def _tokens(text: str) -> list[_Token]:
    """The last token is empty, and has what follows the document."""
    tokens: list[_Token] = []
    around: list[str] = []
    for before, word in re.findall(_TOKEN, text):
        if word in ("{", "["):
            around.append(tokens[-2].meaning[-1] if tokens and tokens[-1].text == ":" else word)
        value = word if word in ("", *"{}[]:,") else json.dumps(json.loads(word))
        tokens.append(_Token(before, word, (*around, value)))
        if word in ("}", "]"):
            around.pop()
        elif not word:
            break
    return tokens


def _join_tokens(pieces: list[tuple[str, str]], newline: str) -> str:
    """Whatever now follows a `//` comment must start on a line of its own."""
    parts: list[str] = []
    in_comment = False
    for before, word in filter(any, pieces):
        parts += (newline if in_comment and not before.lstrip(" \t").startswith(("\r", "\n")) else "", before, word)
        in_comment = not word and any(each.startswith("//") for each in re.findall(_COMMENT, before)[-1:])
    return "".join(parts)
