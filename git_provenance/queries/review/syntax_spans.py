"""Cuts the lines of a hunk into spans by their syntax, for the page to colour. Only this module loads Pygments."""

from __future__ import annotations

import logging
import time
from collections.abc import Mapping
from functools import cache
from typing import Any

from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Token

from git_provenance.core.signals import cpu_time_limit

_log = logging.getLogger(__name__)
Span = tuple[str, str]  # a class of review.css, or "" for plain text; and the text

# The first that a token falls under counts.
_CLASSES = (
    (Token.Comment.Preproc, "keyword"),
    (Token.Comment, "comment"),
    (Token.String, "string"),
    (Token.Number, "number"),
    (Token.Keyword, "keyword"),
    (Token.Operator.Word, "keyword"),
    (Token.Name.Function, "name"),
    (Token.Name.Class, "name"),
    (Token.Name.Decorator, "name"),
    (Token.Name.Tag, "name"),
    (Token.Generic.Heading, "name"),
    (Token.Generic.Subheading, "name"),
)
# Seconds of processor time. A lexer's patterns can take for ever on an odd file.
_FOR_ONE_TEXT, _FOR_WHOLE_FILES, _FOR_THE_PAGE = 1.0, 3.0, 6.0


class Highlighter:
    """For one page. As its time runs out it reads hunks without their files, and at last leaves them plain."""

    def __init__(self) -> None:
        self._spent = 0.0

    @property
    def has_time_for_whole_files(self) -> bool:
        return self._spent < _FOR_WHOLE_FILES

    def spans_by_line(self, path: str, shown: Mapping[int, str], whole_file: str) -> dict[int, list[Span]]:
        """For the `shown` lines of one version of a file, by number. A line that is left out stays plain.

        `whole_file`, which may be empty, tells whether a line is inside a string or a comment. It is not scrubbed,
        so no span is returned unless it spells exactly a shown line.
        """
        if not shown or self._spent >= _FOR_THE_PAGE:
            return {}
        started, found = time.process_time(), dict[int, list[Span]]()
        try:
            if lexer := _lexer_for(path.rpartition("/")[2]):
                with cpu_time_limit(_FOR_ONE_TEXT):
                    for passage in _passages(shown, whole_file):
                        _read_passage(lexer, passage, shown, found)
        except Exception as error:  # the time limit, or a lexer's own fault
            _log.info("a file of the diff is not fully highlighted (%s).", type(error).__name__)
        self._spent += time.process_time() - started
        return found


def _passages(shown: Mapping[int, str], whole_file: str) -> list[dict[int, str]]:
    """The runs of lines to read in one go: the file with the shown lines in their places, or else each hunk."""
    if whole_file:
        return [dict(enumerate(whole_file.split("\n"), 1)) | dict(shown)]
    passages: list[dict[int, str]] = []
    for number, text in shown.items():
        if number - 1 not in shown or not passages:
            passages.append({})
        passages[-1][number] = text
    return passages


def _read_passage(
    lexer: Lexer, passage: Mapping[int, str], shown: Mapping[int, str], found: dict[int, list[Span]]
) -> None:
    """Adds to `found` line by line, so that what was read in time is kept."""
    number, last = min(passage), max(passage.keys() & shown.keys())
    spans: list[Span] = []
    for _, token, value in lexer.get_tokens_unprocessed("\n".join(passage.values()) + "\n"):
        *line_ends, rest = value.split("\n")
        for text in line_ends:
            _add_span(spans, _class_of(token), text)
            if "".join(part for _, part in spans) == shown.get(number):
                found[number] = spans
            if number == last:
                return
            number, spans = number + 1, []
        _add_span(spans, _class_of(token), rest)


def _add_span(spans: list[Span], name: str, text: str) -> None:
    if spans and spans[-1][0] == name:
        spans[-1] = name, spans[-1][1] + text
    elif text:
        spans.append((name, text))


@cache
def _class_of(token: Any) -> str:
    return next((name for kind, name in _CLASSES if token in kind), "")


@cache
def _lexer_for(file_name: str) -> Lexer | None:
    lexer_class = find_lexer_class_for_filename(file_name)
    return lexer_class() if lexer_class else None
