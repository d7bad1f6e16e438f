"""Says where purged or dropped text stands in a transcript, and finds the text again from that.

Only its author has the transcript, so a place tells others nothing but a length.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from git_provenance import agents
from git_provenance.core.session import Session
from git_provenance.core.text import PURGED_MARKER
from git_provenance.git.repository import Repo
from git_provenance.matching import session_loader
from git_provenance.scrub.fingerprints import Fingerprints
from git_provenance.scrub.known_secrets import LONGEST, SHORTEST
from git_provenance.store.removals import QUOTE, STRING, Place
from git_provenance.store.word_hashes import WordHashes

LineTexts = dict[tuple[str, int], str]  # by source and line: all that its events say
_NEAR = 200  # characters; a secret or a path that the record lacks can part a quote's words by this much
_CONTEXT_WORDS = 4
_MATCHES = 20  # of the words before a blank, which are tried
_OTHER_GAP = r"\[REDACTED:[^\[\]]*\]|…"
_SENTENCE_END = r"[.!?](?=\s)|\n"
_MARKUP = " \t\r\n`*"


def read_whole_session(repo: Repo, session_id: str) -> Session | None:
    """None unless its transcript is on this machine."""
    stored = [each for each in agents.with_prefix(session_id) if each.id == session_id] if session_id else []
    return next(session_loader.read_each(repo, stored, [], whole=True), None)


def texts_by_line(session: Session) -> LineTexts:
    parts: dict[tuple[str, int], list[str]] = {}
    for event in session.events:
        said = (event.text, *(todo.text for todo in event.todos), event.output, event.path)
        parts.setdefault((event.source, event.at), []).extend(filter(None, (*said, *event.added, *event.removed)))
    return {line: "\n".join(texts) for line, texts in parts.items()}


def place_of_string(lines: LineTexts, string: str, fingerprints: Fingerprints) -> Place | None:
    """Its first place, or else that of its longest other spelling."""
    for (source, at), text in lines.items():
        if (start := text.find(string)) >= 0:
            return Place(STRING, source, at, start, start + len(string), len(text))
    spelt = (
        Place(STRING, source, at, start, end, len(text))
        for (source, at), text in lines.items()
        for start, end in fingerprints.find(text)
    )
    return max(spelt, key=lambda place: place.end - place.start, default=None)


def places_of_quote(lines: LineTexts, source: str, at: int, quote: str) -> list[Place]:
    """If the words are not found, as without the transcript, the place is the line as a whole."""
    hashes = WordHashes.of([quote])
    if not at:  # a declared reason cites no line, but the command that declared it may be there
        source, at = next((line for line, text in lines.items() if any(hashes.find(text))), ("", 0))
    text = lines.get((source, at), "")
    stretches: list[tuple[int, int]] = []
    for start, end in sorted(hashes.find(text, by_chance_too=True)):
        is_near = stretches and start - stretches[-1][1] <= _NEAR
        stretches.append((stretches.pop()[0] if is_near else start, end))
    places = [Place(QUOTE, source, at, start, end, len(text)) for start, end in stretches]
    return [place for place in places if any(hashes.find(text[place.start : place.end]))] or [Place(QUOTE, source, at)]


def text_at(lines: LineTexts, place: Place) -> str:
    """Nothing if the line is not as long as it was, since the place would then point at other words."""
    text = lines.get((place.source, place.at), "")
    return text[place.start : place.end] if len(text) == place.size else ""


def strings_in_blanks(quote: str, text: str) -> Iterator[str]:
    """What `text` has where a quote from it has the marker of a purged string."""
    parts = quote.split(PURGED_MARKER)
    for before, after in pairwise(parts):
        before, after = re.split(_OTHER_GAP, before)[-1], re.split(_OTHER_GAP, after)[0]
        for words in range(_CONTEXT_WORDS, 0, -1):
            if fillings := [each for each in _fillings(before, after, text, words) if SHORTEST <= len(each) <= LONGEST]:
                yield (filling := min(fillings, key=len))
                # With words on one side only, it is not known where the string ends. Its odd words are in it.
                if not (_has_word(before) and _has_word(after)):
                    nearest = filling.split()[0 if _has_word(before) else -1].strip(f"{_MARKUP},;")
                    if len(nearest) >= SHORTEST and not nearest.isalpha():
                        yield nearest
                break


def _fillings(before: str, after: str, text: str, words: int) -> Iterator[str]:
    """What stands between the nearest words on each side. A side that has none reaches to the sentence's end."""
    left, right = re.findall(r"\w+", before)[-words:], re.findall(r"\w+", after)[:words]
    if not (left or right):
        spans = [(0, len(text))] if "\n" not in text else []
    elif left:
        ending = re.compile(r"\W+".join(right) if right else rf"{_SENTENCE_END}|\Z")
        starts = [found.end() for found in re.finditer(r"\W+".join(left), text)][:_MATCHES]
        spans = [(start, found.start()) for start in starts if (found := ending.search(text, start + SHORTEST))]
    else:
        ends = [found.start() for found in re.finditer(r"\W+".join(right), text)][:_MATCHES]
        spans = [(_sentence_start(text, end - SHORTEST), end) for end in ends]
    opening, closing = re.split(r"\w", before)[-1].strip(_MARKUP), re.split(r"\w", after)[0].strip(_MARKUP)
    for start, end in spans:
        yield text[start:end].strip(_MARKUP).removeprefix(opening).removesuffix(closing).strip(_MARKUP)


def _sentence_start(text: str, before: int) -> int:
    return max((found.end() for found in re.finditer(_SENTENCE_END, text[: max(before, 0)])), default=0)


def _has_word(text: str) -> bool:
    return bool(re.search(r"\w", text))
