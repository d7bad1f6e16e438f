"""One quick pass over a text, which tells the rules whether and where they need to look."""

from functools import lru_cache

from git_provenance.scrub.lazy_patterns import compiled

# Every name of a credential holds one of the stems, or is one of the short names.
_STEMS = ("key", "token", "secret", "pass", "pw", "auth", "cred", "sessid")
_SHORT_NAMES = ("psk", "pin", "pat", "pepper", "bearer", "salt", "sig", "sid", "hmac", "jwt", "mnemonic")
_SHORT_WORDS = frozenset(name.encode() for name in _SHORT_NAMES)

_LOWER = b"abcdefghijklmnopqrstuvwxyz"
_SIGNS = b"_+/=.:-\\~"
_ALPHANUMERIC = _LOWER + _LOWER.upper() + b"0123456789"
# Tables for `bytes.translate`
_LETTERS = bytes(code if code in _LOWER else ord(" ") for code in range(256))
_IN_TOKEN = bytes(code in _ALPHANUMERIC or code in _SIGNS for code in range(256))
_SHAPE = bytes.maketrans(_ALPHANUMERIC, b"a" * 26 + b"A" * 26 + b"0" * 10)
_SHORTEST_RUN = 20
_RUN_START = b"\1" * _SHORTEST_RUN


class Scan:
    """A text, and the forms of it that the rules search.

    folded: the text in lower-case ASCII; unlike str.lower(), it keeps every offset.
    words: its words, as bytes, which split faster.
    vocabulary: each of its words once, which is quicker to search for a part of one than the text.
    marked: `folded` with a capital K for the first letter of each stem of a credential's name. A pattern
        that starts with one literal runs ten times faster than one that starts with a choice of words.
    runs: the long stretches of token characters that are not just words, as paths and names are.
    """

    def __init__(self, text: str) -> None:
        data = text.encode("ascii", "replace")
        lower = data.lower()
        self.text = text
        self.folded = self.marked = lower.decode()
        self.words = set(lower.translate(_LETTERS).split())
        self.vocabulary = b" ".join(self.words).decode()
        for stem in _STEMS:
            if stem in self.vocabulary:
                self.marked = self.marked.replace(stem, "K" + stem[1:])
        for name in map(bytes.decode, self.words & _SHORT_WORDS):
            self.marked = compiled(rf"{name}(?<![a-z]{name})(?![a-z])").sub("K" + name[1:], self.marked)
        self.names_password = "passw" in self.vocabulary or "passphrase" in self.vocabulary
        self.runs = _find_runs(data) if len(text) >= _SHORTEST_RUN else []


def _find_runs(data: bytes) -> list[tuple[int, int]]:
    found, end = [], 0
    inside = data.translate(_IN_TOKEN) + b"\0"
    while (start := inside.find(_RUN_START, end)) >= 0:
        end = inside.find(0, start)
        if _is_irregular(data[start:end].translate(_SHAPE)):
            found.append((start, end))
    return found


@lru_cache(maxsize=1024)
def _is_irregular(run: bytes) -> bool:
    """Digits before letters, capitals where no word starts, or a long stretch without a break."""
    shape = run.decode()
    return (
        "0a" in shape
        or "0A" in shape
        or "aAA" in shape
        or "aAaA" in shape
        or "AAAa" in shape
        or shape.count("A") * 5 >= len(shape)
        or "0" * 10 in shape
        or "a" * 16 in shape
        or "A" * 16 in shape
        or ("0" in shape and "a" * 12 in shape.lower().replace("0", "a"))
    )
