"""Text from outside: decoded however it was saved, and made harmless before it is shown."""

from __future__ import annotations

import codecs
import json
import re

from git_provenance.core.invisible_text import visible

PURGED_MARKER = "[REDACTED:purged]"  # where a purged string was
ANSI = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|[()][A-Z0-9])")
# These two are slow to compile, and most text needs neither.
_SURROGATE = "[\ud800-\udfff]"
# Control characters, and the marks that reorder or break lines.
_ACTIVE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


def encoding_of(start: bytes) -> str:
    """The encoding of a file that begins with these bytes: UTF-8, UTF-16 or UTF-32, with or without a mark."""
    return json.detect_encoding(start)


def decode_file(data: bytes) -> str:
    return data.decode(encoding_of(data), errors="replace")


def decode_exactly(data: bytes) -> tuple[str, str]:
    """The text, with any byte order mark, and the codec with which `encode_exactly` gives these bytes again.

    Raises UnicodeDecodeError for a file that begins as UTF-16 or UTF-32 and does not keep to it.
    """
    codec = encoding_of(data).removesuffix("-sig")
    if codec in ("utf-16", "utf-32"):
        codec += "-le" if data.startswith(codecs.BOM_UTF16_LE) else "-be"
    return data.decode(codec, "surrogateescape" if codec == "utf-8" else "strict"), codec


def encode_exactly(text: str, codec: str) -> bytes:
    return text.encode(codec, "surrogateescape" if codec == "utf-8" else "replace")


def well_formed(text: str) -> str:
    """Without lone surrogates, which JSON allows and UTF-8 does not."""
    try:
        if not text.isascii():
            text.encode()
    except UnicodeEncodeError:
        return re.sub(_SURROGATE, "\ufffd", text)
    return text


def inert(text: str) -> str:
    """Safe to print: nothing left in it can move the cursor, recolour or reorder a terminal, or hide from a reader."""
    if not text.replace("\n", "").isprintable():
        text = re.sub(_ACTIVE, "\ufffd", ANSI.sub("", text).replace("\r\n", "\n"))
    return visible(text)


def one_line(text: str) -> str:
    return inert(" ".join(text.split()))


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters, cut between words where possible, with the cut marked."""
    if len(text) <= limit:
        return text
    kept = text[: limit - 1]
    space = kept.rfind(" ")
    kept = kept[:space] if space > limit * 0.6 else kept
    if (marker := kept.rfind("[REDACTED")) > kept.rfind("]"):
        kept = kept[:marker]
    return kept.rstrip(" ,;:") + "…"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
