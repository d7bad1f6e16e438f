"""The form of a text that rules read."""

from bisect import bisect_right
from functools import cached_property, lru_cache

from git_provenance.scrub.lazy_patterns import compiled

_ESCAPE = r"\\\\{0,7}+(?:(?:u001[bB]|x1[bB]|033|e)\[[0-9;?]{0,24}+[A-Za-z]|[nrt\"'/]|u[0-9a-fA-F]{4})"
_HIDDEN = r"\x1b(?:\[[0-9;?]{0,24}+[A-Za-z]|\(B)|\[REDACTED:|\u200b|\ufeff"
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


@lru_cache(maxsize=256)
def _unescape(noise: str) -> str:
    code = noise.lstrip("\\")
    if code == noise or "[" in code:
        return ""
    return chr(int(code[1:], 16)) if code[0] == "u" else _ESCAPES.get(code, code)


class UnescapedText:
    """A text without colour codes, backslash escapes and fake markers, all of which hide word boundaries."""

    def __init__(self, source: str) -> None:
        self.source = self.text = source
        hidden = "\x1b" in source or "[REDACTED:" in source or "\u200b" in source or "\ufeff" in source
        self._noise = f"{_HIDDEN}|{_ESCAPE}" if hidden else _ESCAPE  # which alone is much faster
        if hidden or "\\" in source:
            self.text = compiled(self._noise).sub(lambda match: _unescape(match[0]), source)

    @cached_property
    def _shifts(self) -> tuple[list[int], list[int]]:
        places, shifts = [0], [0]
        for match in compiled(self._noise).finditer(self.source):
            shifts.append(shifts[-1] + len(match[0]) - len(_unescape(match[0])))
            places.append(match.end() - shifts[-1])
        return places, shifts

    def locate(self, start: int, end: int) -> tuple[int, int]:
        """Where a span lies in the source. Colour codes at its edges stay outside."""
        if len(self.text) == len(self.source):
            return start, end
        places, shifts = self._shifts
        first = start + shifts[bisect_right(places, start) - 1]
        last = end - 1 + shifts[bisect_right(places, end - 1) - 1]
        escape = compiled(self._noise).match(self.source, last) if self.source[last] == "\\" else None
        return first, escape.end() if escape else last + 1
