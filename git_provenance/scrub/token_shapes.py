"""Finds tokens that give themselves away: by a prefix or by their shape."""

from collections.abc import Iterator
from functools import cache, lru_cache

from git_provenance.scrub.findings import SECRET, Finding
from git_provenance.scrub.lazy_patterns import compiled
from git_provenance.scrub.text_scan import Scan
from git_provenance.scrub.value_shapes import UUID, has_random_part, is_random
from git_provenance.scrub.vendor_prefixes import PREFIXES, PUBLIC, SHAPES

KINDS = (*PREFIXES, *(kind for kind, _, _ in SHAPES))
_VENDORS = {prefix: kind for kind, prefixes in PREFIXES.items() for prefix in prefixes.split()}

_PLAIN_ID = rf"(?:toolu|msg|req|call)_\w+|{UUID}|[0-9a-f]+|[\d:.TZ+-]+"
_TAIL = r"[\w-]*+(?>(?:[.+/=]{1,2}[\w-]++)*)=*"
_UNKNOWN = r"(?<![\w/+-])((?:[A-Za-z][A-Za-z0-9]{0,11}+[_-]){1,3}?)([A-Za-z0-9][\w-]{19,}+)(?![/+]|\.[a-z]{1,5}\b)"
_HINT = r"(?i)key|tok|secret|api|live|auth|(?<![a-z])(?:[a-z]?[sar]k|pat)[_-]"
_PUBLIC_CONTEXT = r"(?i)(?:id|hash|sha\d*|digest|checksum|etag|nonce|cursor|integrity|commit|name)\W{1,5}$"


@cache
def _prefixes_by_head() -> dict[str, list[str]]:
    """The prefixes that begin with each three characters, longest first. One pattern for all is slow to compile."""
    heads: dict[str, list[str]] = {}
    for prefix in sorted(_VENDORS, key=len, reverse=True):
        heads.setdefault(prefix[:3], []).append(prefix)
    return heads


def _find_prefixes(run: str) -> Iterator[tuple[int, str]]:
    heads = _prefixes_by_head()
    for word in compiled(r"[A-Za-z0-9]+").finditer(run):
        start = word.start()
        for prefix in heads.get(run[start : start + 3], ()):
            if run.startswith(prefix, start):
                yield start, prefix
                break


def _token_end(run: str, at: int) -> int:
    """A token goes on over dots and slashes, but not into a file ending or the rest of a path."""
    tail = compiled(_TAIL).match(run, at)
    parts = compiled(r"[.+/=]*[\w-]+=*").findall(tail[0] if tail else "")
    while len(parts) > 1 and compiled(r"[./][a-z_-]+\d?").fullmatch(parts[-1]) and not is_random(parts[-1]):
        parts.pop()
    return at + sum(map(len, parts))


def _find_known_vendors(run: str) -> Iterator[Finding]:
    done = 0
    for start, prefix in _find_prefixes(run):
        # A prefix of letters alone turns up by chance inside base64.
        if start < done or (prefix.isalnum() and run[start - 1 : start] in ("+", "/", "-", "_")):
            continue
        done = _token_end(run, start + len(prefix))
        tail = run[start + len(prefix) : done]
        unbroken = compiled(r"(?=[a-z]*[A-Z0-9])[A-Za-z0-9]{30}|(?=.{0,19}\d)(?=.{0,19}[A-Z])[\w-]{20}").match(tail)
        if len(tail) >= 16 and len(set(tail)) > 5 and (has_random_part(tail) or unbroken or tail.isdigit()):
            yield Finding(start, done, _VENDORS[prefix])


@lru_cache(maxsize=1024)
def _looks_like_token(prefix: str, tail: str) -> bool:
    """Whether this may be the token of a vendor that we do not know: a short prefix and a random tail."""
    whole = prefix + tail
    if body := compiled(r"[A-Za-z0-9]{20,}").search(whole):
        prefix, tail = whole[: body.start()], whole[body.start() :]
    if not prefix or len(prefix) > 30 or not is_random(tail) or compiled(UUID).search(whole):
        return False
    hinted = compiled(_HINT).search(prefix)
    words = compiled(r"[_-]").split(prefix.lower())
    if words[0] == "pk" or (not hinted and words[0] in PUBLIC):
        return False
    mixed_case = compiled(r"[a-z]").search(tail) and compiled(r"[A-Z]").search(tail)
    varied = mixed_case and (body or not compiled(r"[a-z]{6}").search(tail))
    plain = body and len(tail) >= 32 and len(tail) != 40 and prefix.endswith("_") and len(words[0]) < 7
    return bool((hinted and (body or varied)) or (varied and len(tail) >= 24) or plain)


def _find_unknown_vendors(run: str) -> Iterator[Finding]:
    for match in compiled(_UNKNOWN).finditer(run) if "_" in run or "-" in run else ():
        if _looks_like_token(*match.groups()):
            yield Finding(*match.span(), SECRET)


@lru_cache(maxsize=4096)
def _find_in_run(run: str) -> list[Finding]:
    found = list(_find_known_vendors(run))
    for kind, cue, shape in SHAPES:
        if len(run) >= 37 and cue in run:
            matches = compiled(rf"(?<![\w-])(?:{shape})").finditer(run)
            found += [Finding(*match.span(), kind) for match in matches if is_random(match[0])]
    return [*found, *_find_unknown_vendors(run)]


def find_tokens(scan: Scan) -> Iterator[Finding]:
    text = scan.text
    for at, stop in scan.runs:
        if compiled(_PLAIN_ID).fullmatch(text, at, stop):
            continue
        for found in _find_in_run(text[at:stop]):
            start = at + found.start
            if found.kind != SECRET or not compiled(_PUBLIC_CONTEXT).search(text, max(start - 16, 0), start):
                yield Finding(start, at + found.end, found.kind)
