"""Rules out most texts for a pattern by plain search, which is ten times quicker than a regex that ignores case."""

from __future__ import annotations

import re
from collections.abc import Callable

# A literal character, or something else whose end is plain to see; then its repeats. Or the bar between alternatives.
_PIECE = r"""(?ax)
    (?: ([\w !"\#%&',/:;<=>@`~-]) | \\([!-/:-@\[-`{-~ ])
      | [.^$] | [^\x00-\x7f] | \\[bBdDsSwWAZ] | \[\^?[\w .-]+\] | \((?:\?:|(?!\?))[^()\[\\]*\)
    ) ((?:[*+?]|\{\d+,?\d*\})*)
    | (\|)
"""
# The only characters beyond ASCII that a regex takes for ASCII letters.
_LOOKALIKES = {"\u0130".encode(): b"i", "\u0131".encode(): b"i", "\u017f".encode(): b"s", "\u212a".encode(): b"k"}


def filter_for(pattern: str) -> Callable[[bytes], bool]:
    """False only for UTF-8 text in which the pattern, in any case, cannot be found."""
    needles = _needles(pattern)

    def may_match(data: bytes) -> bool:
        if not data.isascii():
            for lookalike, letter in _LOOKALIKES.items():
                data = data.replace(lookalike, letter)
        data = data.lower()
        return needles[0] in data if len(needles) == 1 else any(map(data.__contains__, needles))

    return may_match if all(needles) else lambda _: True


def _needles(pattern: str) -> list[bytes]:
    """For each alternative, the longest text that a match must hold. Empty where that is not plain to see."""
    alternatives, read = [[""]], 0
    for piece in re.finditer(_PIECE, pattern):
        read += len(piece[0])
        plain, escaped, repeats, bar = piece.groups()
        if bar:
            alternatives.append([""])
        elif (plain or escaped) and not repeats:
            alternatives[-1][-1] += plain or escaped
        else:
            alternatives[-1].append("")
    return [max(runs, key=len).lower().encode() for runs in alternatives] if read == len(pattern) else [b""]
