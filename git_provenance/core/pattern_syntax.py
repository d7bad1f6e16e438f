"""Compiles a Python regular expression from an untrusted file with `regex`, which can put a time limit on a search.

The limit does not cover compiling, and `regex` gives a meaning to some things that are plain text or errors in
Python. One pass over the pattern deals with both.
"""

from __future__ import annotations

import re

import regex

# `regex` writes out the obligatory rounds of each repeat, at some 300 bytes of memory for each element.
MAX_ELEMENTS = 50_000
# Before its first search, `regex` makes a table for a literal, in time that can grow with the cube of its length.
MAX_ALTERNATIVE = 1000

_TOKENS = (
    r"(?P<extension>\(\?(?![:=!>(#<]|P[<=]|[aiLmsux-]+[:)]))"  # such as recursion, or full case folding
    r"|(?P<comment>\(\?#[^)]*\)?)"
    r"|(?P<repeat>\+|\{(?=[\d,])(?P<minimum>\d*)(?:,\d*)?\})"
    r"|\\N\{[\w -]*\}|\\[pP]\{\w*\}|\\.|\[\^?\]?(?:\\.|\[:\^?\w+:\]|[^\]\\])*\]?|."  # an escape, a set or a character
)
_VERBOSE_FLAG = r"\(\?[aiLmsu]*x[aiLmsux]*\)"
_VERBOSE_FILLER = r"(?P<filler>\s+|#[^\n]*)|"


def compile_untrusted(source: str) -> regex.Pattern[str]:
    """`^` and `$` match at each line. Raises ValueError, with words that can follow the pattern's name."""
    tokens = split_tokens(source)
    _check_size(tokens)
    # A brace that starts no repeat is text in Python. `regex` would read `key{e}` as "key, with any errors".
    escaped = "".join(r"\{" if token[0] == "{" else token[0] for token in tokens)
    try:
        return regex.compile(escaped, regex.MULTILINE | regex.VERSION0)
    except (regex.error, ValueError, RecursionError, OverflowError) as error:
        raise ValueError(f"is not a regular expression ({error})") from None


def split_tokens(source: str) -> list[re.Match[str]]:
    syntax = _VERBOSE_FILLER + _TOKENS if re.match(_VERBOSE_FLAG, source) else _TOKENS
    tokens = list(re.finditer(syntax, source, re.ASCII | re.DOTALL))
    for token in tokens:
        if token.lastgroup == "extension":
            raise ValueError(f"is not a regular expression (unknown extension at position {token.start()})")
        if re.fullmatch(r"\[:[a-z]{4,6}:\]", token[0]):
            raise ValueError(f"has {token[0]}, which is a class only inside a set; write [{token[0]}]")
    return tokens


def _check_size(tokens: list[re.Match[str]]) -> None:
    elements = 0  # so far, with repeats written out
    last_item = 0  # the elements in what a repeat would apply to
    alternative = 0  # tokens since the last `|`
    group_starts: list[int] = []
    for token in tokens:
        if token.lastgroup in ("comment", "filler"):
            continue
        if token.lastgroup == "repeat":
            rounds = 1 if token[0] == "+" else int(token["minimum"].lstrip("0")[:9] or 0)
            elements += last_item * rounds
            last_item = 0
        elif token[0] == ")" and group_starts:
            last_item = elements - group_starts.pop()
        else:
            if token[0] == "(":
                group_starts.append(elements)
            elements += 1
            last_item = 1
        alternative = 0 if token[0] == "|" else alternative + 1
        if elements > MAX_ELEMENTS or alternative > MAX_ALTERNATIVE:
            raise ValueError("is too large to compile in good time; shorten it, or lower the counts of its repeats")
