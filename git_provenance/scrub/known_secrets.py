"""Remembers secrets and finds them again, in time that does not grow with their number."""

import json
from binascii import b2a_base64
from collections.abc import Iterator
from itertools import compress, count
from typing import Literal, NamedTuple

from git_provenance.scrub.findings import PRIVATE
from git_provenance.scrub.lazy_patterns import compiled
from git_provenance.scrub.private_phrases import PrivatePhrases
from git_provenance.scrub.value_shapes import is_random

SHORTEST = 6  # a shorter value turns up by chance
LONGEST = 8000  # beyond this a value is removed where it was found, but not looked for elsewhere
FRAGMENT = 16  # this much of a random value is removed even without the rest
_HEX = "0123456789abcdef"
_FEW = 8  # up to this many, a search for each value beats a look at each cell


class Secret(NamedTuple):
    value: str
    kind: str


def spellings(value: str) -> set[str]:
    """The value as it is written in base64, in URLs, in JSON and in HTML."""
    data = value.encode(errors="replace")
    found = {value, b2a_base64(data, newline=False).decode().rstrip("=")}
    if compiled(r"[^\w.~-]").search(value):
        # Loaded on demand: most sessions have no such secret, and these modules are slow to import.
        from html import escape
        from urllib.parse import quote, quote_plus, unquote

        urls = {quote(data), quote(data, safe=""), quote(data, safe="!*'()"), quote_plus(data)}
        lower = {compiled(r"%..").sub(lambda match: match[0].lower(), url) for url in urls}
        once = json.dumps(value)[1:-1]
        found |= {*urls, *lower, unquote(value), escape(value), once, json.dumps(once)[1:-1]}
    return found


class _Sieve:
    """Tells where some strings may be, by reading a text as an array of numbers, one for each cell of 4 or 8
    characters. A string that is nearly twice as long as a cell covers a whole one, wherever it starts.
    """

    def __init__(self, cell: Literal["I", "Q"]) -> None:
        self._cell = cell
        self.width = memoryview(b"").cast(cell).itemsize
        self._cells: set[int] = set()
        self._waiting: list[str] = []  # far cheaper to take in together

    def add(self, text: str) -> None:
        self._waiting.append(text)

    def _index_waiting(self) -> None:
        data = memoryview("\0".join(self._waiting).encode("ascii", "replace"))
        for start in range(self.width):
            self._cells.update(data[start : len(data) - (len(data) - start) % self.width].cast(self._cell))
        self._waiting.clear()

    def places(self, text: str) -> Iterator[int]:
        """The starts of the text's cells that occur in one of the strings."""
        if self._waiting:
            self._index_waiting()
        data = text.encode("ascii", "replace") + bytes(self.width - len(text) % self.width)
        cells = memoryview(data).cast(self._cell)
        if not self._cells.isdisjoint(cells):
            yield from compress(count(0, self.width), map(self._cells.__contains__, cells))


class KnownSecrets:
    """The secrets learnt so far. A random one is found by any fragment, any other only as a whole.

    Private text is found by its words.
    """

    def __init__(self) -> None:
        self._values: dict[str, Secret] = {}
        self._whole: dict[str, Secret] = {}
        self._lengths: dict[str, set[int]] = {}  # of the whole values that begin with these characters
        self._fragments: dict[str, Secret] = {}
        self._whole_sieve, self._fragment_sieve = _Sieve("I"), _Sieve("Q")
        self._phrases = PrivatePhrases()

    def __len__(self) -> int:
        return len(self._values)

    def __iter__(self) -> Iterator[Secret]:
        """In the order in which they were learnt."""
        return iter(self._values.values())

    def __contains__(self, value: str) -> bool:
        return value in self._values

    def add(self, secret: Secret) -> None:
        if secret.value in self._values or (len(secret.value) < SHORTEST and secret.kind != PRIVATE):
            return
        self._values[secret.value] = secret
        if secret.kind == PRIVATE:
            self._phrases.add(secret.value)
            if len(secret.value.split()) > 1 or not is_random(secret.value):
                return
        random = is_random(secret.value)
        for form in spellings(secret.value[:LONGEST]):
            if random and len(form) >= FRAGMENT:
                fragments = [form[i : i + FRAGMENT] for i in range(len(form) - FRAGMENT + 1)]
                self._fragments.update(dict.fromkeys(fragments, secret))
                self._fragment_sieve.add(form)
            elif len(form) >= SHORTEST:
                self._whole.setdefault(form, secret)
                self._lengths.setdefault(form[:SHORTEST], set()).add(len(form))
                self._whole_sieve.add(form[: SHORTEST + 1])
                if len(form) == SHORTEST:  # its last cell ends in whatever follows it
                    for code in range(128):
                        self._whole_sieve.add(form[-3:] + chr(code))

    def find(self, text: str) -> Iterator[tuple[int, int, Secret]]:
        if self._whole:
            yield from self._find_whole(text)
        if self._fragments:
            yield from self._find_fragments(text)
        if self._phrases:
            yield from ((start, end, self._values[passage]) for start, end, passage in self._phrases.find(text))

    def _find_whole(self, text: str) -> Iterator[tuple[int, int, Secret]]:
        if len(self._whole) <= _FEW:
            for form, secret in self._whole.items():
                end, is_hex = 0, not form.strip(_HEX)
                while (start := text.find(form, end)) >= 0:
                    end = start + len(form)
                    if not (is_hex and _inside_number(text, start, end)):
                        yield start, end, secret
            return
        for cell in self._whole_sieve.places(text):
            for start in range(max(0, cell - self._whole_sieve.width + 1), cell + 1):
                for length in self._lengths.get(text[start : start + SHORTEST], ()):
                    found = self._whole.get(text[start : start + length])
                    if found and not _inside_number(text, start, start + length):
                        yield start, min(start + length, len(text)), found

    def _find_fragments(self, text: str) -> Iterator[tuple[int, int, Secret]]:
        fragments, done = self._fragments, 0
        for cell in self._fragment_sieve.places(text):
            if cell < done:
                continue
            for start in range(max(done, cell - self._fragment_sieve.width + 1), cell + 1):
                if start < done or text[start : start + FRAGMENT] not in fragments:
                    continue
                done = start + 1
                value = fragments[text[start : start + FRAGMENT]].value
                if len(value) <= LONGEST and text.startswith(value, start):  # no need to walk through it
                    done = max(done, start + len(value) - FRAGMENT + 1)
                while text[done : done + FRAGMENT] in fragments:
                    done += 1
                end = done - 1 + FRAGMENT
                # Tokens of one vendor share their beginning, so the end tells which this is.
                secret, piece = fragments[text[done - 1 : end]], text[start:end]
                if secret.value in piece or is_random(piece):
                    yield start, end, secret


def _inside_number(text: str, start: int, end: int) -> bool:
    """Whether a short value made of hex digits is only part of a longer number, such as a commit hash."""
    if end - start >= 12 or text[start:end].strip(_HEX):
        return False
    return any(sign in _HEX for sign in text[max(start - 1, 0) : start] + text[end : end + 1])
