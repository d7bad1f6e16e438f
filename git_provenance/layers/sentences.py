"""Takes what people and agents write apart into sentences and words."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

_WRAPPED = range(55, 125)  # the length of a line that was broken only to fit a margin
_SENTENCE_END = re.compile(r"`[^`]*`|((?<![.!?])[.!?]++[\"')\]]*+\s+(?![a-z]\w*[(.]\w)|[。！？]+)")
_ABBREVIATION = re.compile(
    r"(?:\b(?:e\.g|i\.e|vs|etc|cf|approx|incl|z\. ?b)|\b\d{1,2}(?=\. [a-z])|\.\.)\.\W*\w?$", re.I
)
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W\d_]{3,}")
# Scripts without spaces. This is slow to compile, and most text has none.
_UNSPACED = "[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+"
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|s)$")
_STOP_WORDS = frozenset(
    """the and for that this with from are was were not but you can have has had will would should could its into
    when then than them they there their what which who how why all any also just now only out our your does did
    doesn don isn let been being some more one two use uses used using make need needs please get yeah okay since
    because instead still these those here both actually maybe first like think""".split()
)


def sentences(text: str) -> list[str]:
    result = []
    for line in _unwrapped_lines(text):
        start = 0
        for end in _SENTENCE_END.finditer(line):
            is_number = end.end() - start < 6 and line[start].isalnum() and not line[start : end.start()][1:].isalpha()
            if end[1] and not is_number and not _ABBREVIATION.search(line[max(start, end.end() - 12) : end.end() + 1]):
                result.append(line[start : end.end()].strip())
                start = end.end()
        result.append(line[start:].strip())
    return list(filter(None, result))


def _unwrapped_lines(text: str) -> Iterator[str]:
    """The text's lines, with those that a margin broke joined again."""
    words: list[str] = []
    for line, following in pairwise([*map(str.strip, text.split("\n")), ""]):
        words += line.split()
        if not (following[:1].islower() or (following and len(line) in _WRAPPED and ":" not in following[:16])):
            yield " ".join(words)
            words = []


@lru_cache(maxsize=1024)
def content_words(text: str) -> frozenset[str]:
    """The words that say what a text is about, cut to a rough stem. Scripts without spaces give pairs of letters."""
    return frozenset().union(*map(_stems, set(text.split())))


@lru_cache(maxsize=16384)
def _stems(text: str) -> tuple[str, ...]:
    pairs = []
    if not text.isascii() and any(letter >= "\u0e00" and letter.isalpha() for letter in text):
        pairs = [run[n : n + 2] for run in re.findall(_UNSPACED, text) for n in range(len(run) - 1)]
        text = re.sub(_UNSPACED, " ", text)
    words = _WORD.findall(text if text.islower() else _HUMP.sub(" ", text).lower())
    return (*pairs, *[_ENDING.sub("", word[:10])[:6] for word in words if word not in _STOP_WORDS])
