"""Finds the text between `<private>` tags, and tells a tag from a mention of it and from macOS's placeholder."""

from __future__ import annotations

import re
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


def _passages(text: str) -> list[tuple[int, int, int, int]]:
    """Where each outermost passage starts and ends, and then where its words do.

    A tag without its partner reaches to that end of the text. It may be no tag at all, so only its own paragraph
    counts as words that are private elsewhere too.
    """
    passages: list[tuple[int, int, int, int]] = []
    opened: list[re.Match[str]] = []
    for tag in compiled(_TAG).finditer(text):
        if _is_quoted(tag):
            continue
        if not tag["closes"]:
            opened.append(tag)
        elif opened:
            first = opened.pop()
            while passages and passages[-1][0] > first.start():
                passages.pop()
            passages.append((first.start(), tag.end(), first.end(), tag.start()))
        elif not compiled(_NAMED_AS_TAG).match(text, tag.end()):
            start = passages[-1][1] if passages else 0
            passages.append((start, tag.end(), max(start, text.rfind("\n\n", start, tag.start())), tag.start()))
    if unclosed := next((tag for tag in opened if not _stands_for_something(tag)), None):
        paragraph = compiled(r"(?s)\s*+.*?(?=\n\n|\Z)").match(text, unclosed.end())
        passages.append((unclosed.start(), len(text), unclosed.end(), paragraph.end() if paragraph else len(text)))
    return passages


def _is_quoted(tag: re.Match[str]) -> bool:
    before, after = tag.string[tag.start() - 1 : tag.start()], tag.string[tag.end() : tag.end() + 1]
    return before == after and before in ("`", "'", '"')


def _stands_for_something(tag: re.Match[str]) -> bool:
    """Whether a tag that is never closed is a word of its sentence, as in `user=<private>, pid 7`."""
    text, start, end = tag.string, tag.start(), tag.end()
    line = text[max(0, start - _LINE_REACH) : start].rpartition("\n")[2]
    if compiled(rf"[,;)\]}}>]|\.(?:\s|\Z)|\s*\Z|{_NAMED_AS_TAG}").match(text, end):
        return True
    if text[end].isalnum():
        return False
    is_in_code = line.count("`") % 2 == 1 and "`" in text[end : end + _LINE_REACH].partition("\n")[0]
    return is_in_code or line.endswith("=") or bool(compiled(_LOG_LINE).search(line))
