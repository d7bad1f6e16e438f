"""Finds what names a person: home directories and e-mail addresses."""

import re
from collections.abc import Iterator
from functools import lru_cache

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
_DOMAIN = r"@(?:[A-Za-z0-9-]{1,63}+\.){1,6}([A-Za-z]{2,24}+)(?![\w(-])"
_NOT_DOMAINS = word_set(
    """png jpg jpeg gif svg webp js mjs ts tsx jsx css json yaml yml toml lock txt html go service socket
    timer target patch tgz gz x"""
)


class Homes:
    """Turns home directories into `~`."""

    def __init__(self, home: str) -> None:
        parts = [part for part in re.split(r"[/\\]", home) if part]
        paths, dashed = list(_HOMES), [_DASHED]
        if parts:
            root = r"\\{0,4}/" if home.startswith("/") else ""
            paths.insert(0, root + _SLASH.join(map(re.escape, parts)) + r"(?![\w-]|\.\w)")
            encoded = re.sub(r"[^A-Za-z0-9]", "-", home.rstrip("/\\"))
            dashed.insert(0, rf"(?<![\w~-]){encoded}" + (r"(?!\w)" if len(parts) > 1 else r"(?=-)"))
        self._pattern = rf"(?=[/\\-]|[A-Za-z][:-])(?:{_START}(?:{'|'.join(paths)})|{'|'.join(dashed)})"
        self._reach = 2 * len(home) + 32
        # The full pattern has no literal start and is slow, so it runs only near one of these.
        self._cues = [("home", r"home(?<=[/-]home)[/\\-]"), ("sers", r"sers(?<=[/\\-][Uu]sers)[/\\-]")]
        for word in re.findall(r"[^\W_]+", home)[-1:]:
            self._cues.append((word, rf"{word}(?<![A-Za-z0-9]{word})(?![A-Za-z0-9])"))

    def shorten(self, text: str) -> str:
        cues = sorted(m.start() for word, cue in self._cues if word in text for m in rx(cue).finditer(text))
        if len(cues) * _LONGEST > len(text):  # their surroundings would be searched many times over
            return rx(self._pattern).sub("~", text)
        pieces, done, searched = [], 0, 0
        for cue in cues:
            if cue < searched:
                continue
            start, end = max(done, cue - self._reach), cue + self._reach + _LONGEST
            match = rx(self._pattern).search(text, start, end)
            if match and match.start() <= cue + _LONGEST // 4:
                pieces += [text[done : match.start()], "~"]
                done = searched = match.end()
            else:
                searched = cue + _LONGEST // 4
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
