"""Keeps secrets out of words that were taken from a text before it was scrubbed.

An excerpt cannot just be scrubbed alone: it may hold half a secret, or a secret without the name that gave it away.
So it is compared with what the scrubber did to the whole text.
"""

from __future__ import annotations

import re
from collections import Counter

_MARKER = "[REDACTED:secret]"
_TOKEN = r"[^\W_]+"
_SHORTEST_FRAGMENT = 4  # a shorter token is part of some secret by chance


class ScrubbedSource:
    """A text before and after scrubbing."""

    def __init__(self, raw: str, clean: str) -> None:
        raw_tokens, clean_tokens = ([], []) if raw == clean else (re.findall(_TOKEN, raw), re.findall(_TOKEN, clean))
        self._raw, self._clean = _spaced(raw_tokens), _spaced(clean_tokens)
        self._kept = Counter(clean_tokens)
        self._removed = Counter(raw_tokens) - self._kept
        self._removed_text = " ".join(self._removed)

    def redact(self, excerpt: str) -> str:
        """The excerpt, with a marker for each word that may be part of what was scrubbed from the source."""
        if not self._removed or not self._has_removed_token(excerpt) or self._survived(excerpt):
            return excerpt
        return re.sub(r"\S+", lambda word: _MARKER if self._has_removed_token(word[0]) else word[0], excerpt)

    def _has_removed_token(self, text: str) -> bool:
        return any(token in self._removed or self._is_fragment(token) for token in re.findall(_TOKEN, text))

    def _is_fragment(self, token: str) -> bool:
        return len(token) >= _SHORTEST_FRAGMENT and token not in self._kept and token in self._removed_text

    def _survived(self, excerpt: str) -> bool:
        """Whether the scrubbed source still shows the excerpt, wherever the raw one did."""
        tokens = _spaced(re.findall(_TOKEN, excerpt))
        return self._clean.count(tokens) >= max(1, self._raw.count(tokens))


def _spaced(tokens: list[str]) -> str:
    """Each token between spaces of its own, so that a search finds whole tokens, also neighbouring ones."""
    return f" {'  '.join(tokens)} "
