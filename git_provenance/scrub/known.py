"""Remembers secrets and finds them again, in time that does not grow with their number."""

import json
from binascii import b2a_base64
from collections.abc import Iterator
from typing import NamedTuple

from git_provenance.scrub.values import is_random
from git_provenance.scrub.view import rx

SHORTEST = 6  # a shorter value turns up by chance
LONGEST = 8000  # beyond this a value is removed where it was found, but not looked for elsewhere
FRAGMENT = 16  # this much of a random value is removed even without the rest
_PROBE = 8
_STRIDE = FRAGMENT - _PROBE + 1  # so that every fragment holds one whole probe
_FEW = 24  # up to this many, a search for each value beats a look at each position


class Secret(NamedTuple):
    value: str
    kind: str


def spellings(value: str) -> set[str]:
    """The value as it is written in base64, in URLs, in JSON and in HTML."""
    data = value.encode(errors="replace")
    found = {value, b2a_base64(data, newline=False).decode().rstrip("=")}
    if rx(r"[^\w.~-]").search(value):
        from html import escape
        from urllib.parse import quote, quote_plus, unquote

        urls = {quote(data), quote(data, safe=""), quote(data, safe="!*'()"), quote_plus(data)}
        lower = {rx(r"%..").sub(lambda match: match[0].lower(), url) for url in urls}
        once = json.dumps(value)[1:-1]
        found |= {*urls, *lower, unquote(value), escape(value), once, json.dumps(once)[1:-1]}
    return found


class Known:
    def __init__(self) -> None:
        self._values: dict[str, Secret] = {}
        self._whole: dict[str, Secret] = {}
        self._lengths: dict[str, set[int]] = {}  # of the whole values that begin with these characters
        self._fragments: dict[str, Secret] = {}
        self._probes: set[str] = set()

    def __len__(self) -> int:
        return len(self._values)

    def __iter__(self) -> Iterator[Secret]:
        """In the order in which they were learnt."""
        return iter(self._values.values())

    def __contains__(self, value: str) -> bool:
        return value in self._values

    def add(self, secret: Secret) -> None:
        if len(secret.value) < SHORTEST or secret.value in self._values:
            return
        self._values[secret.value] = secret
        random = is_random(secret.value)
        for form in spellings(secret.value[:LONGEST]):
            if random and len(form) >= FRAGMENT:
                fragments = [form[i : i + FRAGMENT] for i in range(len(form) - FRAGMENT + 1)]
                self._fragments.update(dict.fromkeys(fragments, secret))
                self._probes.update([form[i : i + _PROBE] for i in range(len(form) - _PROBE + 1)])
            elif len(form) >= SHORTEST:
                self._whole.setdefault(form, secret)
                self._lengths.setdefault(form[:SHORTEST], set()).add(len(form))

    def find(self, text: str) -> Iterator[tuple[int, int, Secret]]:
        if self._whole:
            yield from self._find_whole(text)
        if self._fragments:
            yield from self._find_fragments(text)

    def _find_whole(self, text: str) -> Iterator[tuple[int, int, Secret]]:
        if len(self._whole) <= _FEW:
            for form, secret in self._whole.items():
                end = 0
                while (start := text.find(form, end)) >= 0:
                    end = start + len(form)
                    if not _inside_number(text, start, end):
                        yield start, end, secret
            return
        for start in [i for i in range(len(text)) if text[i : i + SHORTEST] in self._lengths]:
            for length in self._lengths[text[start : start + SHORTEST]]:
                found = self._whole.get(text[start : start + length])
                if found and not _inside_number(text, start, start + length):
                    yield start, min(start + length, len(text)), found

    def _find_fragments(self, text: str) -> Iterator[tuple[int, int, Secret]]:
        fragments, probes, done = self._fragments, self._probes, 0
        for probe in [i for i in range(0, len(text), _STRIDE) if text[i : i + _PROBE] in probes]:
            for start in range(max(done, probe - _STRIDE + 1), probe + 1):
                if start < done or text[start : start + FRAGMENT] not in fragments:
                    continue
                done = start + 1
                while text[done : done + FRAGMENT] in fragments:
                    done += 1
                end = done - 1 + FRAGMENT
                # Tokens of one vendor share their beginning, so the end tells which this is.
                secret, piece = fragments[text[done - 1 : end]], text[start:end]
                if secret.value in piece or is_random(piece):
                    yield start, end, secret


def _inside_number(text: str, start: int, end: int) -> bool:
    """Whether a short value made of hex digits is only part of a longer number, such as a commit hash."""
    return end - start < 12 and bool(
        rx(r"[0-9a-f]+").fullmatch(text, start, end)
        and rx(r"[0-9a-f]").search(text[max(start - 1, 0) : start] + text[end : end + 1])
    )
