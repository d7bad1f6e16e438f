"""Finds the text between `<private>` tags, and tells a tag from a mention of it and from macOS's placeholder."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator

from git_provenance.scrub.findings import PRIVATE, PRIVATE_NAME, Finding
from git_provenance.scrub.lazy_patterns import compiled
from git_provenance.scrub.text_scan import Scan

KINDS = (PRIVATE, PRIVATE_NAME)
_TAG = r"(?:<|&lt;) ?(?P<closes>/ ?)?private(?: [\w-]+=[^<>\n]{1,200}+| ?)(?:>|&gt;)"
_LINE_REACH = 500
_NAMED_AS_TAG = r" (?:tags?|blocks?|markers?|elements?|sections?|placeholders?)\b"
# A time stamp, a process with its id, or a key of `log show --style json`.
_LOG_LINE = r"^\W*(?:[\w-]+ +){0,2}\d\d:\d\d:\d\d|\w\[\d+(?::\w+)?\]|\[com\.apple\.|eventmessage"
_NAME = r"[A-Z][a-z]++(?>(?:[A-Z][a-z]++)*)"
# Capitalised words inside a sentence, several at its start, and words with digits.
_NAMES = rf"(?<=[a-z,:] ){_NAME}(?: {_NAME})*|\b{_NAME}(?: {_NAME})+|\b(?=[\w-]{{0,40}}\d{{3}})\w[\w-]*+"
_Tag = re.Match[str]


def find_private_text(scan: Scan) -> Iterator[Finding]:
    """Each passage with its tags, and the words in it that are to be removed where they are repeated."""
    if "private" not in scan.vocabulary or not ("<" in scan.text or "&lt;" in scan.text):
        return
    text = scan.text
    for start, end, words_start, words_end in _passages(scan.folded):
        yield Finding(start, end, PRIVATE, spread=False)
        yield Finding(words_start, words_end, PRIVATE)
        for name in compiled(_NAMES).finditer(text, words_start, words_end):
            yield Finding(*name.span(), PRIVATE_NAME)
            yield Finding(name.start(), name.start() + len(name[0].split()[0]), PRIVATE_NAME)


def without_private_text(text: str) -> str:
    """For words that git holds anyway and we only repeat, such as a commit's subject."""
    kept, done = "", 0
    for start, end, _, _ in sorted(_passages(Scan(text).folded)):
        if start >= done:
            kept, done = f"{kept}{text[done:start]}[REDACTED:{PRIVATE}]", end
    return kept + text[done:]


def confine_lone_tags(text: str) -> str:
    """For code and a program's output, which mention the tag far more often than they cut a passage in two.

    There a tag without its partner takes only its side of its line with it, unless it stands as in a writer's notes.
    """
    if "rivate" not in text and "RIVATE" not in text:
        return text
    pairs, lone_tags = _pair_tags(Scan(text).folded)
    bounds = sorted([0, len(text), *(tag.start() for tag, _ in pairs), *(tag.end() for _, tag in pairs)])
    pieces, done = list[str](), 0
    for tag in lone_tags:
        if tag.start() < done or _stands_as_in_notes(tag):
            continue
        start, end = tag.span()
        after = bisect_left(bounds, end)  # a whole passage on the same line keeps both its tags
        if tag["closes"]:
            earliest = max(done, bounds[after - 1])
            start = max(earliest, text.rfind("\n", earliest, start) + 1)
        else:
            line_end = text.find("\n", end, bounds[after])
            end = bounds[after] if line_end < 0 else line_end
        pieces += [text[done:start], f"[REDACTED:{PRIVATE}]"]
        done = end
    return "".join([*pieces, text[done:]])


def _passages(text: str) -> list[tuple[int, int, int, int]]:
    """Where each outermost passage starts and ends, and then where its words do.

    A tag without its partner reaches to that end of the text. It may be no tag at all, so only its own paragraph
    counts as words that are private elsewhere too.
    """
    pairs, lone_tags = _pair_tags(text)
    passages = [(first.start(), last.end(), first.end(), last.start()) for first, last in pairs]
    ends, done = [0, *(last.end() for _, last in pairs)], 0
    for tag in lone_tags:
        if not tag["closes"]:
            paragraph = compiled(r"(?s)\s*+.*?(?=\n\n|\Z)").match(text, tag.end())
            return [*passages, (tag.start(), len(text), tag.end(), paragraph.end() if paragraph else len(text))]
        start, done = max(done, ends[bisect_left(ends, tag.end()) - 1]), tag.end()
        passages.append((start, tag.end(), max(start, text.rfind("\n\n", start, tag.start())), tag.start()))
    return passages


def _pair_tags(text: str) -> tuple[list[tuple[_Tag, _Tag]], list[_Tag]]:
    """The outermost pairs of tags, and then the tags that lack a partner and are no plain mention. Each in order."""
    pairs: list[tuple[_Tag, _Tag]] = []
    opened: list[_Tag] = []
    unopened = []
    for tag in compiled(_TAG).finditer(text):
        if _is_quoted(tag):
            continue
        if not tag["closes"]:
            opened.append(tag)
        elif opened:
            first = opened.pop()
            while pairs and pairs[-1][0].start() > first.start():
                pairs.pop()
            pairs.append((first, tag))
        elif not compiled(_NAMED_AS_TAG).match(text, tag.end()):
            unopened.append(tag)
    return pairs, [*unopened, *(tag for tag in opened if not _stands_for_something(tag))]


def _stands_as_in_notes(tag: _Tag) -> bool:
    """Whether the tag starts its line, or closes right behind words that end theirs."""
    line = tag.string[max(0, tag.start() - _LINE_REACH) : tag.start()].rpartition("\n")[2]
    if compiled(r"(?: *\d+[\t?])?").fullmatch(line):  # an agent's tool numbers lines, with a tab or an arrow
        return True
    ends_line = tag.string[tag.end() : tag.end() + 1] in ("", "\n", "\r")
    return bool(tag["closes"] and ends_line and compiled(r"\w[.!?]?\Z").search(line))


def _is_quoted(tag: _Tag) -> bool:
    before, after = tag.string[tag.start() - 1 : tag.start()], tag.string[tag.end() : tag.end() + 1]
    return before == after and before in ("`", "'", '"')


def _stands_for_something(tag: _Tag) -> bool:
    """Whether a tag that is never closed is a word of its sentence, as in `user=<private>, pid 7`."""
    text, start, end = tag.string, tag.start(), tag.end()
    line = text[max(0, start - _LINE_REACH) : start].rpartition("\n")[2]
    if compiled(rf"[,;)\]}}>]|\.(?:\s|\Z)|\s*\Z|{_NAMED_AS_TAG}").match(text, end):
        return True
    if text[end].isalnum():
        return False
    is_in_code = line.count("`") % 2 == 1 and "`" in text[end : end + _LINE_REACH].partition("\n")[0]
    is_type_argument = line[-1:].isalnum()  # as in `List<Private> keys`
    return is_in_code or is_type_argument or line.endswith("=") or bool(compiled(_LOG_LINE).search(line))
