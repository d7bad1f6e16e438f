"""Finds what names a person: home directories and e-mail addresses."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from git_provenance.scrub.scan import Scan
from git_provenance.scrub.view import EMAIL, Finding, rx, word_set

_SLASH = r"(?:\\{0,4}/|\\{1,8}+)"
_NAME = r"(?u:\w(?:[\w.@-]{0,62}\w)?)"
# What may stand before an absolute path: in `src/home/page` or a URL, /home is no home.
_START = r"(?:(?<![\w.~/\]})*-])|(?<=file://)|(?<=\\[nrt])|(?<=[\d\[]m)|(?<=\s-[A-Za-z])|(?<![^\s]-)(?<=-))"
_HOMES = (
    rf"(?:[A-Za-z]:|(?:/mnt|/cygdrive)?/[a-z]){_SLASH}(?:Users|users){_SLASH}(?:\w+ \w+(?=\\)|{_NAME})",
    rf"(?:/var|/usr|/export|/System/Volumes/Data)?\\{{0,4}}/(?:home|Users)\\{{0,4}}/{_NAME}",
)
_LONGEST = 160  # a home directory, escapes included
_DASHED = r"(?<![\w~-])(?:[A-Z]-)?-(?:Users-\w+|home-\w+(?=-))"
# The full pattern has no literal start and is slow, so it runs only near one of these.
_CUES = (("home", r"home(?<=[/-]home)[/\\-]"), ("sers", r"sers(?<=[/\\-][Uu]sers)[/\\-]"))
_DOMAIN = r"@(?:[A-Za-z0-9-]{1,63}+\.){1,6}([A-Za-z]{2,24}+)(?![\w(-])"
_NOT_DOMAINS = word_set(
    """png jpg jpeg gif svg webp js mjs ts tsx jsx css json yaml yml toml lock txt html go service socket
    timer target patch tgz gz x"""
)


def _any_of(paths: Sequence[str], dashed: Sequence[str]) -> str:
    return rf"(?=[/\\-]|[A-Za-z][:-])(?:{_START}(?:{'|'.join(paths)})|{'|'.join(dashed)})"


class Homes:
    """Turns home directories into `~`: the usual ones, and the user's own wherever that is."""

    def __init__(self, home: str) -> None:
        self._home = home
        self._words = rx(r"[A-Za-z0-9]+").findall(home) or [home.strip("/\\")[-1:]]
        # What a text must hold for the user's own pattern to add anything. Compiling it is slow.
        self._signs = [home.replace("/", "-")] if rx(r"/(?:home|Users)/[A-Za-z0-9]+").fullmatch(home) else self._words
        self._reach = 2 * len(home) + 32

    @cached_property
    def _with_own(self) -> tuple[re.Pattern[str], re.Pattern[str]]:
        """The pattern and its cue. They name the user, so they do not go through `rx`."""
        home = self._home
        parts = [part for part in rx(r"[/\\]").split(home) if part]
        root = r"\\{0,4}/" if home.startswith("/") else ""
        path = root + _SLASH.join(map(re.escape, parts)) + r"(?![\w-]|\.\w)"
        encoded = rx(r"[^A-Za-z0-9]").sub("-", home.rstrip("/\\"))
        dashed = rf"(?<![\w~-]){encoded}" + (r"(?!\w)" if len(parts) > 1 else r"(?=-)")
        word = re.escape(self._words[-1])
        cue = rf"{word}(?<![A-Za-z0-9]{word})(?![A-Za-z0-9])"
        return re.compile(_any_of([path, *_HOMES], [dashed, _DASHED]), re.ASCII), re.compile(cue)

    def shorten(self, text: str) -> str:
        cues: list[int] = []
        for word, cue in _CUES:
            if word in text:
                cues += map(re.Match.start, rx(cue).finditer(text))
        if self._signs[0] and all(map(text.__contains__, self._signs)):
            pattern, own_cue = self._with_own
            cues += map(re.Match.start, own_cue.finditer(text))
        elif cues:
            pattern = rx(_any_of(_HOMES, [_DASHED]))
        else:
            return text
        if len(cues) * _LONGEST > len(text):  # their surroundings would be searched many times over
            return pattern.sub("~", text)
        pieces, done, searched = [], 0, 0
        for at in sorted(cues):
            if at < searched:
                continue
            start, end = max(done, at - self._reach), at + self._reach + _LONGEST
            match = pattern.search(text, start, end)
            if match and match.start() <= at + _LONGEST // 4:
                pieces += [text[done : match.start()], "~"]
                done = searched = match.end()
            else:
                searched = at + _LONGEST // 4
        return "".join([*pieces, text[done:]])


def find_emails(scan: Scan) -> Iterator[Finding]:
    text = scan.text
    if "@" not in text:
        return
    for domain in rx(_DOMAIN).finditer(text):
        at, end = domain.span()
        length = _user_length(text[at - 80 if at > 80 else 0 : at])
        if not length or domain[1].lower() in _NOT_DOMAINS:
            continue
        if not (text.startswith(":", end) and rx(r":[\w.-]{0,80}+[~/]").match(text, end)):  # a git remote
            yield Finding(at - length, end, EMAIL, False)


@lru_cache(maxsize=256)
def _user_length(before: str) -> int:
    """How much of the end of this text is the user's part of an address. A URL's login is none."""
    before = before[::-1]  # patterns read only forwards
    user = rx(r"[\w.%+\xc0-\u052f-]*[\w\xc0-\u052f]").match(before)
    if not user or user[0][::-1] == "git" or rx(r"(?:[^\s/@]*:)?//:").match(before, user.end()):
        return 0
    return user.end()
