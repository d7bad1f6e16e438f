"""Recognises purged strings without keeping them: only hashes, under a key that never leaves the clone."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from git_provenance.core.guard_files import GuardFiles
from git_provenance.core.state_registry import FINGERPRINTS
from git_provenance.core.text import PURGED_MARKER
from git_provenance.scrub.findings import MASK
from git_provenance.scrub.known_secrets import FRAGMENT, SHORTEST, spellings
from git_provenance.scrub.lazy_patterns import compiled
from git_provenance.scrub.value_shapes import is_random

KIND = "purged"
# Hashing at every position would be slow. The key sorts characters into two classes, and the classes of a
# string's first characters say where to look. That gives away at most this many bits of it.
_HINT = 12


class Fingerprints:
    """The strings that were purged from a clone, whose own directory is `state`."""

    def __init__(self, state: Path | None) -> None:
        self.files = GuardFiles(FINGERPRINTS, state) if state else None
        self._strings = self.files.read_all(lambda saved, _: _StringHashes.from_json(saved)) if self.files else []

    def __len__(self) -> int:
        return len(self._strings)

    @property
    def has_lost_any(self) -> bool:
        """Whether some purged string can no longer be recognised."""
        return bool(self.files and self.files.lost)

    def add(self, value: str) -> bool:
        """Returns whether the value is new. Each string has a file and a key of its own, so writers never collide."""
        if not self.files or (0, len(value)) in self.find(value):
            return False
        new = _StringHashes(os.urandom(32))
        for form in _forms_of(value):
            new.add(form)
        self.files.write_json(new.as_json(), f"{os.urandom(8).hex()}.json")
        self._strings.append(new)
        return True

    def find(self, text: str) -> Iterator[tuple[int, int]]:
        for string in self._strings:
            yield from string.find(text)

    def replace(self, text: str) -> str:
        if not self._strings:
            return text
        masked = compiled(r"\[REDACTED:purged\]").sub(MASK * len(PURGED_MARKER), text)
        pieces, done = [], 0
        for start, end in sorted(self.find(masked)):
            if start >= done:
                pieces += [text[done:start], PURGED_MARKER]
            done = max(done, end)
        return "".join([*pieces, text[done:]])


class _StringHashes:
    """The fingerprints of one string's forms."""

    def __init__(self, key: bytes) -> None:
        self._key = key
        self._classes = bytes(b"01"[byte & 1] for byte in hashlib.shake_256(key).digest(256))
        self._hashes: dict[tuple[bytes, int], set[str]] = {}  # by hint and length

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> _StringHashes:
        loaded = cls(bytes.fromhex(saved["key"]))
        loaded._hashes = {(hint.encode(), int(length)): set(hashes) for hint, length, hashes in saved["forms"]}
        return loaded

    def as_json(self) -> dict[str, Any]:
        forms = [[hint.decode(), length, sorted(hashes)] for (hint, length), hashes in sorted(self._hashes.items())]
        return {"key": self._key.hex(), "forms": forms}

    def add(self, form: str) -> None:
        self._hashes.setdefault((self._classify(form[:_HINT]), len(form)), set()).add(self._hash(form))

    def find(self, text: str) -> Iterator[tuple[int, int]]:
        classes = self._classify(text)
        for (hint, length), hashes in self._hashes.items():
            start = -1
            while 0 <= (start := classes.find(hint, start + 1)) <= len(text) - length:
                if self._hash(text[start : start + length]) in hashes:
                    yield start, start + length

    def _classify(self, text: str) -> bytes:
        return text.encode("ascii", "replace").translate(self._classes)

    def _hash(self, text: str) -> str:
        return hashlib.blake2b(text.encode(errors="replace"), key=self._key, digest_size=16).hexdigest()


def _forms_of(value: str) -> set[str]:
    """The value as it may be spelled, reflowed in a quote or cut short."""
    forms = {*spellings(value), " ".join(value.split())}
    forms |= {line.strip() for line in value.splitlines() if len(line.strip()) >= FRAGMENT}
    if len(value.split()) == 1:
        starts = {*range(0, len(value) - FRAGMENT, FRAGMENT // 2), max(0, len(value) - FRAGMENT)}
        forms |= {piece for start in starts if is_random(piece := value[start : start + FRAGMENT])}
    return {form for form in forms if len(form) >= SHORTEST}
