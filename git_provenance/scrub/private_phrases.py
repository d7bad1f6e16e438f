"""Finds private words again where they are repeated, whatever their case, line breaks and punctuation."""

from __future__ import annotations

import re
from collections.abc import Iterator

from git_provenance.scrub.value_shapes import is_stand_in

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = r"[\u3040-\u30ff\u4e00-\u9fff]|[^\W_\u3040-\u30ff\u4e00-\u9fff]+"
_SENTENCE_END = r"[.!?;](?:\s|\Z)|[\n\u3002]|</?(?i:private)>"
# Fewer words in a row, or fewer bytes, turn up in other text by chance.
_RUN_WORDS, _RUN_BYTES = 4, 16
_SENTENCE_BYTES, _PASSAGE_BYTES = 10, 3


class PrivatePhrases:
    """Finds a long run of a passage's words, and a short passage or sentence as a whole."""

    def __init__(self) -> None:
        self._runs: dict[tuple[str, ...], str] = {}  # each with its passage
        self._wholes: dict[tuple[str, ...], str] = {}
        self._lengths: dict[str, set[int]] = {}  # of the wholes that begin with this word

    def __bool__(self) -> bool:
        return bool(self._runs or self._wholes)

    def add(self, passage: str) -> None:
        words = _words_of(passage)
        for start in range(len(words) - _RUN_WORDS + 1):
            self._runs[words[start : start + _RUN_WORDS]] = passage
        if not is_stand_in(passage.strip()):  # as `true` is, in an XML element of this name
            self._add_whole(words, _PASSAGE_BYTES, passage)
        for sentence in re.split(_SENTENCE_END, passage):
            self._add_whole(_words_of(sentence), _SENTENCE_BYTES, passage)

    def _add_whole(self, words: tuple[str, ...], fewest_bytes: int, passage: str) -> None:
        is_found_as_run = len(words) >= _RUN_WORDS and _size(words) >= _RUN_BYTES
        if _size(words) >= fewest_bytes and not is_found_as_run:
            self._wholes[words] = passage
            self._lengths.setdefault(words[0], set()).add(len(words))

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """The start and end of each repetition, and the passage that it repeats."""
        words = _words_of(text)
        found = [*self._find_wholes(words), *self._find_runs(words)]
        places = [word.span() for word in re.finditer(_WORD, text)] if found else []
        for first, end, passage in found:
            yield places[first][0], places[end - 1][1], passage

    def _find_wholes(self, words: tuple[str, ...]) -> Iterator[tuple[int, int, str]]:
        for first, word in enumerate(words):
            for length in self._lengths.get(word, ()):
                if first + length <= len(words) and (passage := self._wholes.get(words[first : first + length])):
                    yield first, first + length, passage

    def _find_runs(self, words: tuple[str, ...]) -> Iterator[tuple[int, int, str]]:
        first = 0
        while self._runs and first < len(words):
            last = first
            while words[last : last + _RUN_WORDS] in self._runs:
                last += 1
            end = last - 1 + _RUN_WORDS
            if last > first and _size(words[first:end]) >= _RUN_BYTES:
                yield first, end, self._runs[words[first : first + _RUN_WORDS]]
            first = last + 1


def _words_of(text: str) -> tuple[str, ...]:
    return tuple(map(str.casefold, re.findall(_WORD, text)))


def _size(words: tuple[str, ...]) -> int:
    return len("".join(words).encode(errors="replace"))
