"""Builds the patterns of the cue tables from lists of phrases."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cache, cached_property

from git_provenance.layers.required_words import required_words

_Find = Callable[[re.Pattern[str], str], re.Match[str] | None]

_WORD_START = r"\b(?![ .,])"  # a word's end is a boundary too, and trying every phrase there takes a third of the time
_FILLERS = "now|next|first|then|also|so|and|but|ok|okay|good|great|perfect|right|actually|wait|please|alright"


class Phrases:
    """A choice of phrases, in any case. A match is one in the text's lower case, at the same position.

    Each phrase is compiled only when a text has a word that it needs.
    """

    def __init__(self, choices: Sequence[tuple[str, str, str]]) -> None:
        self.choices = choices  # each a phrase, with the patterns before and after it

    def search(self, text: str) -> re.Match[str] | None:
        return self._first_match(text, re.Pattern.search)

    def match(self, text: str) -> re.Match[str] | None:
        return self._first_match(text, re.Pattern.match)

    @cached_property
    def _patterns(self) -> list[tuple[str, str]]:
        """Each phrase's pattern, once for each word that may give it away."""
        patterns = []
        for before, phrase, after in self.choices:
            pattern = f"{before}(?:{phrase}){after}"
            patterns += [(word.lower(), pattern) for word in required_words(phrase)]
        return patterns

    def _first_match(self, text: str, find: _Find) -> re.Match[str] | None:
        text = _fold_case(text)
        first = None
        for pattern in [pattern for word, pattern in self._patterns if word in text]:
            match = find(_compile_lower_case(pattern), text)
            if match and (not first or match.start() < first.start()):
                first = match
        return first


def any_phrase(phrases: str, before: str = _WORD_START, after: str = r"(?!\w)") -> Phrases:
    """The phrases are regular expressions between ` ; ` or line breaks."""
    choices = map(str.strip, phrases.replace(" ; ", "\n").split("\n"))
    return Phrases([(before, phrase, after) for phrase in choices if phrase])


def opening_phrase(phrases: str) -> Phrases:
    """As `any_phrase`, for the start of a sentence, after words such as "Now" or "Good,"."""
    return any_phrase(phrases, rf"^\W*+(?:(?:{_FILLERS})\W++){{0,4}}")


@cache
def _compile_lower_case(pattern: str) -> re.Pattern[str]:
    # With re.IGNORECASE, a choice of words is searched for three times as slowly.
    return re.compile(re.sub(r"(?<!\\)[A-Z]", lambda letter: letter[0].lower(), pattern))


def _fold_case(text: str) -> str:
    """The result has the same length."""
    return (text if text.isascii() else text.replace("’", "'").replace("İ", "i")).lower()
