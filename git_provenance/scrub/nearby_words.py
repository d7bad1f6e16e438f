"""Finds something that looks like a secret, close to a word for one, however the two are joined."""

from collections.abc import Iterator
from functools import lru_cache

from git_provenance.scrub.credential_names import Role, classify_name
from git_provenance.scrub.expected_values import is_public_label, looks_chosen, looks_generated, looks_opaque
from git_provenance.scrub.findings import PASSWORD, SECRET, Finding
from git_provenance.scrub.lazy_patterns import compiled, holds_any
from git_provenance.scrub.text_scan import Scan
from git_provenance.scrub.value_shapes import UUID, Need, is_code, is_random, is_stand_in, is_term, judge_value
from git_provenance.scrub.vendor_prefixes import PUBLIC

_TELLING_WORDS = ("key", "token", "secret", "password", "credential", "bearer")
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
# A line that announces a secret, and then a line of one word, maybe after the name of a container or a job.
_ANNOUNCED = (
    r"K(?:assword|assphrase|oken|ecret|ey)"
    r"( (?:\(|(?:for|to|is|was|has|of|below|and|you|that|which|in|on)\b)[^\n]{0,120}?(?::|below\.)|\**+:)[*\r]*+\n"
    r"(?>(?:(?:[\w.-]{1,40}+ ++\|)?[ \t\r]*+(?:```\w*+)?\n){0,3})"
    r"(?:[\w.-]{1,40}+ ++\|)?[ \t]*+`?([^\s\"'`]{8,200}+)`?[ \t\r]*+(?:\n|$)"
)
_WORDS_OF_HEADING = 4
_CHOSEN_BY_PERSON = r"(?=.*\d)[^/\\:(){}\[\]<>=_.-]+"


@lru_cache(maxsize=1024)
def _strongest_role(text: str) -> Role | None:
    """The surest thing that any word of the text says about a value near it."""
    words = compiled(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])").findall(text)
    roles = set()
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        if word.lower().removesuffix("s").endswith(_TELLING_WORDS):
            name = f"{before} {word} {after}" if after.lower() in ("id", "name") else f"{before} {word}".lower()
            roles.add(classify_name(name))
    if roles & {Role.CREDENTIAL, Role.PASSWORD}:
        return Role.CREDENTIAL
    return Role.MAYBE if Role.MAYBE in roles else None


@lru_cache(maxsize=256)
def _is_token(lead: str, value: str, after: str) -> bool:
    varied = not (value.islower() or value.isupper())
    before = lead.rpartition("\n")[2]
    if varied and not before.strip():  # on a line of its own, under its description
        before = lead[-50:]
    if before[-1:] == "\n" and compiled(r"[\w+/]{30}\s*$").search(before):  # a line in a block of base64
        return False
    role = _strongest_role(f"{before} . {after}" if varied or ">" in after else before)
    if not role or compiled(_PUBLIC_WORD).search(before.lower()) or compiled(_LABEL).search(before[-16:].lower()):
        return False
    if not is_random(value) or is_stand_in(value) or compiled(r"[_-]").split(value)[0] in PUBLIC:
        return False
    if varied:
        return not compiled(r"[a-z]{9}|(?:^|[/_-])[a-z]{4,}[/_-]").search(value)
    # Hex and UUIDs are far more often ids, so they need a sure word, and a sign that they are its value.
    shaped = compiled(rf"[0-9a-f]{{32}}|[0-9a-f]{{48,}}|{UUID}|[a-z0-9]*[g-z][a-z0-9]*|[A-Z0-9]*[G-Z][A-Z0-9]*")
    return role is Role.CREDENTIAL and bool(
        shaped.fullmatch(value) and compiled(r"(?:[:=<\"'`]| is) *$").search(before)
    )


def _find_announced(scan: Scan) -> Iterator[Finding]:
    """A value on a line of its own under a sentence such as "Use this password to proceed:"."""
    for match in compiled(_ANNOUNCED).finditer(scan.marked):
        value, rest = scan.text[match.start(2) : match.end(2)], match[1].strip("*:")
        line = scan.folded[max(match.start() - 60, 0) : match.start()].rpartition("\n")[2]
        line += scan.folded[match.start() : match.end()].partition("\n")[0]
        if _strongest_role(line) is not Role.CREDENTIAL or compiled(_PUBLIC_WORD).search(line):
            continue
        # What is shaped like an id or a name counts only under a heading such as "API key:".
        is_heading = not rest and len(line.split()) <= _WORDS_OF_HEADING
        counts = looks_generated if is_heading else looks_opaque
        if counts(value) and not is_public_label(rest):
            yield Finding(*match.span(2), SECRET)
        elif "passw" in line and looks_chosen(value) and not is_code(value):
            yield Finding(*match.span(2), PASSWORD)


def find_near_words(scan: Scan) -> Iterator[Finding]:
    if "K" not in scan.marked:
        return
    text = scan.text
    if holds_any(text, (":\n", ":\r", "*\n", "below.")):
        yield from _find_announced(scan)
    for start, end in scan.runs:
        if "K" in scan.marked[max(start - 70, 0) : end + 32]:
            for token in compiled(_TOKEN).finditer(text, start, end + 2):
                at, stop = token.span()
                if _is_token(text[max(at - 70, 0) : at], token[0], text[stop : stop + 32].partition("\n")[0]):
                    yield Finding(at, stop, SECRET)
    for match in compiled(_PASSWORD).finditer(scan.marked) if scan.names_password else ():
        start, end = match.span(match.lastindex or 0)
        value = text[start:end].rstrip(".,;")
        if not compiled(_CHOSEN_BY_PERSON).fullmatch(value) or compiled(r"[0-9a-f]+").fullmatch(value):
            continue
        if not is_term(value) and not is_code(value) and (found := judge_value(value, start, PASSWORD, Need.MIXED)):
            yield found
