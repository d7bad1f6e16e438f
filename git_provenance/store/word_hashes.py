"""Recognises the words of a quote, however it is cut, wrapped or marked up, from keyed hashes of them."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from git_provenance.store.quotes import WITHHELD

_GRAM = 3  # words that are hashed together
_TELLING = 8  # fewer words in a row may be shared by chance, unless they are a whole sentence or the whole quote
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # each of these letters counts as a word
_WORD = rf"\[REDACTED:[^\[\]]{{1,60}}\]|([{_UNSPACED}]|[^\W_{_UNSPACED}]+)"
_SENTENCE_END = r"[.!?:]\W*\s|[\n…。！？]"
Span = tuple[int, int]


class WordHashes:
    def __init__(self, key: bytes, grams: Iterable[str], pieces: Iterable[Sequence[Any]]) -> None:
        self._key, self._grams = key, set(grams)
        self._pieces = {(int(length), str(hashed)) for length, hashed in pieces}  # quotes too short to be telling

    @classmethod
    def of(cls, texts: Iterable[str]) -> WordHashes:
        new = cls(os.urandom(32), (), ())
        for text in texts:
            words = [word for word, _ in _words(text)]
            new._grams.update(new._hash(words[n : n + _GRAM]) for n in range(len(words) - _GRAM + 1))
            if 0 < len(words) < _TELLING:
                new._pieces.add((len(words), new._hash(words)))
        return new

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> WordHashes:
        return cls(bytes.fromhex(saved["key"]), saved["grams"], saved["pieces"])

    def as_json(self) -> dict[str, Any]:
        return {"key": self._key.hex(), "grams": sorted(self._grams), "pieces": sorted(self._pieces)}

    def find(self, text: str, *, by_chance_too: bool = False) -> Iterator[Span]:
        """Where the text repeats the words."""
        found = _words(text)
        words, spans = [word for word, _ in found], [span for _, span in found]
        starts = _sentence_starts(text, spans)
        for first, end in self._shared_runs(words):
            bounds = [n for n in range(first, end + 1) if n in starts]
            is_sentence = bool(bounds) and bounds[-1] - bounds[0] >= _GRAM
            if by_chance_too or end - first >= _TELLING or is_sentence or self._has_piece(words[first:end]):
                yield spans[first][0], spans[end - 1][1]
        for length, hashed in self._pieces:
            for first in starts if length < _GRAM else ():
                if first + length in starts and self._hash(words[first : first + length]) == hashed:
                    yield spans[first][0], spans[first + length - 1][1]

    def _shared_runs(self, words: Sequence[str]) -> list[Span]:
        runs: list[Span] = []
        for n in range(len(words) - _GRAM + 1):
            if self._hash(words[n : n + _GRAM]) in self._grams:
                runs.append((runs.pop()[0] if runs and runs[-1][1] == n + _GRAM - 1 else n, n + _GRAM))
        return runs

    def _has_piece(self, words: Sequence[str]) -> bool:
        return any(
            self._hash(words[first : first + length]) == hashed
            for length, hashed in self._pieces
            for first in range(len(words) - length + 1)
            if length >= _GRAM
        )

    def _hash(self, words: Sequence[str]) -> str:
        return hashlib.blake2b(" ".join(words).encode(errors="replace"), key=self._key, digest_size=8).hexdigest()


def cut_words(text: str, known: Iterable[WordHashes]) -> str:
    """The text with `…` for each stretch that repeats known words."""
    pieces, done = list[str](), 0
    for start, end in sorted(span for hashes in known for span in hashes.find(text)):
        if not pieces or any(map(str.isalnum, text[done:start])):
            pieces += [text[done:start], "…"]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def cut_quote(text: str, known: Iterable[WordHashes]) -> str:
    """As `cut_words`, but WITHHELD if too little is left to mean what it did."""
    if (rest := cut_words(text, known)) == text:
        return text
    left = len(_words(rest))
    return rest if left >= _GRAM and 3 * left >= len(_words(text)) else WITHHELD


def _words(text: str) -> list[tuple[str, Span]]:
    """Markers are passed over, since one copy of a text may have lost more secrets than another."""
    return [(found[1].casefold(), found.span()) for found in re.finditer(_WORD, text) if found[1]]


def _sentence_starts(text: str, spans: Sequence[Span]) -> set[int]:
    """The numbers of the words that begin a sentence, and the number after the last word."""
    ends_sentence = re.compile(_SENTENCE_END).search
    inner = (n for n in range(1, len(spans)) if ends_sentence(text, spans[n - 1][1], spans[n][0]))
    return {0, *inner, len(spans)}
