"""The last net: something that looks like a secret, close to a word for one, however the two are joined."""

from collections.abc import Iterator
from functools import lru_cache

from git_provenance.scrub.names import Role, classify
from git_provenance.scrub.scan import Scan
from git_provenance.scrub.values import UUID, Need, is_code, is_random, is_stand_in, is_term, judge
from git_provenance.scrub.vendors import PUBLIC
from git_provenance.scrub.view import PASSWORD, SECRET, Finding, rx

_TOKEN = r"(?<![\w+/.~-])[\w+/-]{20,200}+={0,2}(?![\w=(]|\.\w)"
_PUBLIC_WORD = r"public|fingerprint|sha\d|h1:|ssh-|integrity|base64|signature|cursor|page|nonce|digest|hash|sum\b"
_LABEL = r"(?:(?<!val)id|sha|etag|commit|name|session|request|trace|ref|rev|version|checkpoint)\W{1,5}$"
# A password within a few words, where a value would stand: in quotes, or last after a colon or a verb.
_PASSWORD = (
    r"Kass(?:word|wd|phrase)(?![\w-])"
    r"(?=[^\n\d]{0,70}+ *+[^\n\d]{0,64}+\d)"  # the value will need a digit, and the next step is slow
    r"[^\n]{1,60}?"
    r"(?:(?<=[\s(=:,])[\"'`]([^\s\"'`]{8,64}+)[\"'`]|(?:[:=>]| is|it's"
    r"|actually|now|try|use) ++([^\s\"'`]{8,64}+)(?=[ \t]*+(?:\r?\n|$)))"
)
_CHOSEN = r"(?=.*\d)[^/\\:(){}\[\]<>=_.-]+"


@lru_cache(maxsize=1024)
def _strongest(text: str) -> Role | None:
    words = rx(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])").findall(text)
    roles = {
        classify(f"{before} {word} {after}" if after.lower() in ("id", "name") else f"{before} {word}".lower())
        for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False)
        if rx(r"(?i)(?:key|token|secret|password|credential|bearer)s?$").search(word)
    }
    return Role.CREDENTIAL if roles & {Role.CREDENTIAL, Role.PASSWORD} else Role.MAYBE if any(roles) else None


@lru_cache(maxsize=256)
def _is_token(lead: str, value: str, after: str) -> bool:
    varied = not (value.islower() or value.isupper())
    before = lead.rpartition("\n")[2]
    if varied and not before.strip():  # on a line of its own, under its description
        before = lead[-50:]
    if before[-1:] == "\n" and rx(r"[\w+/]{30}\s*$").search(before):  # a line in a block of base64
        return False
    role = _strongest(f"{before} . {after}" if varied or ">" in after else before)
    if not role or rx(_PUBLIC_WORD).search(before.lower()) or rx(_LABEL).search(before[-16:].lower()):
        return False
    if not is_random(value) or is_stand_in(value) or rx(r"[_-]").split(value)[0] in PUBLIC:
        return False
    if varied:
        return not rx(r"[a-z]{9}|(?:^|[/_-])[a-z]{4,}[/_-]").search(value)
    # Hex and UUIDs are far more often ids, so they need a sure word, and a sign that they are its value.
    shaped = rx(rf"[0-9a-f]{{32}}|[0-9a-f]{{48,}}|{UUID}|[a-z0-9]*[g-z][a-z0-9]*|[A-Z0-9]*[G-Z][A-Z0-9]*")
    return role is Role.CREDENTIAL and bool(shaped.fullmatch(value) and rx(r"(?:[:=<\"'`]| is) *$").search(before))


def find(scan: Scan) -> Iterator[Finding]:
    if "K" not in scan.marked:
        return
    text = scan.text
    for start, end in scan.runs:
        if "K" in scan.marked[max(start - 70, 0) : end + 32]:
            for token in rx(_TOKEN).finditer(text, start, end + 2):
                at, stop = token.span()
                if _is_token(text[max(at - 70, 0) : at], token[0], text[stop : stop + 32].partition("\n")[0]):
                    yield Finding(at, stop, SECRET)
    for match in rx(_PASSWORD).finditer(scan.marked) if scan.names_password else ():
        start, end = match.span(match.lastindex or 0)
        value = text[start:end].rstrip(".,;")
        if not rx(_CHOSEN).fullmatch(value) or rx(r"[0-9a-f]+").fullmatch(value):
            continue
        if not is_term(value) and not is_code(value) and (found := judge(value, start, PASSWORD, Need.MIXED)):
            yield found
