"""What a team may mean by a secret pattern. Patterns are copied from validators, JavaScript, JSON and shells.

Read as Python reads it, such a pattern matches nothing, or half of a key. Where the spelling leaves a doubt every
reading is searched for, since removing too much is the smaller fault.
"""

from __future__ import annotations

import re
from typing import NamedTuple

import regex

from git_provenance.core.pattern_syntax import compile_untrusted, split_tokens

_WRAPPERS = (
    r"/(?P<body>(?>(?:\\.|\[[^\]]*+\]|[^/\\])+))/(?P<flags>[gimsuxy]*)",  # JavaScript, Ruby, Perl
    r"r?'(?P<body>[^']+)'(?P<flags>)",  # TOML's triple quotes, of which YAML leaves one pair
    r'r"(?P<body>[^"]+)"(?P<flags>)',
)
_RESPELLINGS = (
    (r"\{ *(\d+) *(,?) *(\d*) *\}", r"{\1\2\3}"),  # {6, 8}
    (r"\\\{(\d+,?\d*)\\\}", r"{\1}"),  # grep's \{6\}
)
_GLOB = r"(?>(?:[\w.:/@=#*?-]|\[[\w-]+\])+)"
_WILDCARD = r"^\*|[^.\]]\*|[^.\]*]\?\?"  # which a regular expression hardly ever has
_KEY_CHARACTER = r"[\w+/=~-]"
_ANY_RUN = rf"{_KEY_CHARACTER}*(?:\.{_KEY_CHARACTER}+)*"
_KEY_START, _KEY_END = r"(?<![A-Za-z0-9])", r"(?![A-Za-z0-9])"
_BOUNDARIES = {"^": _KEY_START, r"\A": _KEY_START, "$": _KEY_END, r"\Z": _KEY_END, r"\z": _KEY_END}
_FLAGS = r"(?:\(\?[a-z]+\))?"
_LINE_PATTERN = _FLAGS + r"\^(?:\((?:\?:|\?P?<\w+>)?)*(?:\.|\[\^(?![^\]]*(?:\\s| ))[^\]]*\])[*+{]"  # such as ^.*
# gitleaks starts most patterns so. That only takes in more of the name, and makes a search fifty times slower.
_NAME_START = rf"^({_FLAGS})\[\\w\.-\]\{{0,\d+\}}\?(?=\(\?)"


class Reading(NamedTuple):
    pattern: regex.Pattern[str]
    spelt_out: str  # the letters and digits that the pattern gives literally, in lower case


def compile_readings(source: str) -> list[Reading]:
    """Raises ValueError, with words that can follow the pattern's name, unless the main reading compiles."""
    source = _glob_as_pattern(source) or source
    readings = [_compile_reading(source)]
    for other in _other_readings(source):
        try:
            readings.append(_compile_reading(other))
        except ValueError:  # then that is not what was meant
            continue
    return readings


def _compile_reading(source: str) -> Reading:
    source = re.sub(_NAME_START, r"\1", source)
    letters = (token[0] for token in split_tokens(source) if len(token[0]) == 1 and token[0].isalnum())
    return Reading(compile_untrusted(source), "".join(letters).lower())


def _other_readings(source: str) -> list[str]:
    plain = source.strip()
    for rewrite in (_without_wrapper, _with_single_backslashes, _respelt):
        plain = rewrite(plain)
    return [each for each in dict.fromkeys((plain, _anchored_to_key(plain))) if each != source]


def _without_wrapper(source: str) -> str:
    for wrapper in _WRAPPERS:
        if match := re.fullmatch(wrapper, source):
            flags = "".join(flag for flag in "isx" if flag in match["flags"])
            return (f"(?{flags})" if flags else "") + match["body"]
    return source


def _with_single_backslashes(source: str) -> str:
    """JSON and double-quoted strings double every backslash."""
    return source if "\\" in source.replace("\\\\", "") else source.replace("\\\\", "\\")


def _respelt(source: str) -> str:
    for spelling, python in _RESPELLINGS:
        source = re.sub(spelling, python, source)
    if re.fullmatch(r"[\w#.-]+", source):  # a form such as SHOP-###### or SHOP-XXXX-XXXX
        return re.sub(r"#{3,}|X{3,}|x{3,}", lambda run: f"[A-Za-z0-9]{{{len(run[0])}}}", source)
    return source


def _anchored_to_key(source: str) -> str:
    """A validator's anchors mean the ends of the key, which a transcript has in the middle of a line."""
    if re.match(_LINE_PATTERN, source):
        return source
    try:
        return "".join(_BOUNDARIES.get(token[0], token[0]) for token in split_tokens(source))
    except ValueError:  # compiling reports it
        return source


def _glob_as_pattern(source: str) -> str | None:
    """As a regular expression, `SHOP-*` would remove `SHOP-` and leave the key."""
    if not (re.fullmatch(_GLOB, source) and re.search(_WILDCARD, source) and re.search(r"\w", source)):
        return None
    wildcards = {"*": _ANY_RUN, "?": r"\S"}
    parts = re.findall(r"\[.*?\]|.", re.sub(r"\*+", "*", source))
    pattern = "".join(wildcards.get(part, part if len(part) > 1 else re.escape(part)) for part in parts)
    if source.startswith("*"):  # or the search would start again at each character of a word
        return rf"(?<![\w+/=~.-]){pattern}"
    return _KEY_START + pattern
