"""Finds e-mail addresses."""

from collections.abc import Iterator
from functools import lru_cache

from git_provenance.scrub.findings import EMAIL, Finding
from git_provenance.scrub.lazy_patterns import compiled, word_set
from git_provenance.scrub.text_scan import Scan

_DOMAIN = r"@(?:[A-Za-z0-9-]{1,63}+\.){1,6}([A-Za-z]{2,24}+)(?![\w(-])"
_NOT_DOMAINS = word_set(
    """png jpg jpeg gif svg webp js mjs ts tsx jsx css json yaml yml toml lock txt html go service socket
    timer target patch tgz gz x"""
)


def find_emails(scan: Scan) -> Iterator[Finding]:
    text = scan.text
    if "@" not in text:
        return
    for domain in compiled(_DOMAIN).finditer(text):
        at, end = domain.span()
        length = _user_length(text[max(at - 80, 0) : at])
        if not length or domain[1].lower() in _NOT_DOMAINS:
            continue
        if not (text.startswith(":", end) and compiled(r":[\w.-]{0,80}+[~/]").match(text, end)):  # a git remote
            yield Finding(at - length, end, EMAIL, False)


@lru_cache(maxsize=256)
def _user_length(before: str) -> int:
    """How much of the end of this text is the user's part of an address. A URL's login is none."""
    before = before[::-1]  # patterns read only forwards
    user = compiled(r"[\w.%+\xc0-\u052f-]*[\w\xc0-\u052f]").match(before)
    if not user or user[0][::-1] == "git" or compiled(r"(?:[^\s/@]*:)?//:").match(before, user.end()):
        return 0
    return user.end()
