"""Picks the secrets out of a text that is expected to hold one, such as the output of `op read`.

The names, ids, times and error messages around them stay.
"""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from git_provenance.scrub.credential_names import name_words
from git_provenance.scrub.findings import SECRET
from git_provenance.scrub.lazy_patterns import compiled, word_set
from git_provenance.scrub.value_shapes import UUID, has_random_part, is_mixed, is_random, is_stand_in, is_term


class Odds(IntEnum):
    """How strongly the context says that a text holds a secret."""

    NONE = 0
    POSSIBLE = 1  # a value counts if it has a line to itself, is random, and is not shaped like an id
    LIKELY = 2  # it counts if it has a line to itself and looks like any secret, or is an opaque field of JSON
    SURE = 3  # it counts anywhere in the text, and a value that is the whole text may be any word


class Value(NamedTuple):
    """A secret that its context gave away. One that could be an ordinary word elsewhere does not `spread`."""

    text: str
    kind: str = SECRET
    spread: bool = True


_FEW_LINES = 12  # a longer text is more than a value with a notice or two
_LONG_VALUE = 300  # characters; the patterns that judge a value would be slow on more
# The last word of a label whose value only describes a secret.
_PUBLIC_LABELS = word_set(
    """id ids uid uuid guid name names title arn version versions revision commit sha digest checksum fingerprint
    etag type kind namespace path file host hostname region user username login account email owner by
    project vault tenant subscription accessor time date at created updated expires age status model image branch
    public pub bucket description algorithm request trace session jti kid sub cursor"""
)
_VALUE_LABELS = word_set("value plaintext secret password")
# What a program or a person says in place of a secret.
_REPLIES = word_set(
    """okay sure done skip stop later next wait nope yeah same both neither continue proceed cancel retry again
    thanks whatever unknown success failure found present absent exists available active ready blank help commit
    push great good fine perfect lgtm please correct right nothing preview production development staging local"""
)
_ENGLISH_WORD = r"(?i)[a-z]+(?:ed|ing|tion|ment|ble|ly|ful)"
_ERROR = (
    r"(?i)\W*(?:\w*error|err|fatal|warn|warning|usage|traceback|failed|passed|hint)\b"
    r"|.*\b(?:not found|no such|denied|unauthorized|forbidden|could not|cannot|unable to|does not|error occurred)\b"
)
_TOKEN = r"""\"([^"\s\\]++)\\?\"(?!\s?:)|'([^'\s]++)'(?!\s?:)|`([^`\s]++)`|([^\s"'`\\|\u2502]++)"""
_SETTING = r"(?:--?)?[A-Za-z_][\w.-]{0,80}+=(?=[^=])"
_STRUCTURE = r"""\s|^[\[{]["\[{]|^[\[\]{}]++,?$|^map\[|^(?:[A-Z][A-Z_\d]++|[a-z_.]{3,}+)=[^=]|:$|",$"""
# The id that begins a row as sqlite3 prints it. With no further cell, `1|…` may be a token, as Laravel's are.
_ROW_ID = rf"(?m)^(?:\d++|{UUID})\|(?=[^\n|]*+\|)"
_CELL = r"[^\s|\u2502]++(?>(?: [^\s|\u2502]++)*)"
_HEADER = r"[\s|\u2502]*+(?:[A-Z][A-Za-z_-]*+[\s|\u2502]*+){2,}|\|? ?[a-z_]++(?>(?: *+\| *+[a-z_]++)+) *+\|?"
_PASSPHRASE = r"[a-z]{3,12}(?: [a-z]{3,12}){3,23}"
_CHOSEN = r"(?=.*[a-z])(?=.*[A-Z!@#$%^&*])[^\s/\\:,;(){}\[\]<>=|]+"
# Words that a number follows in ordinary names, as in `OAuth2Client`.
_NUMBERED_TERMS = word_set(
    "v base sha aes utf int uint float md auth oauth ec http ipv ed x es rs hs argon pbkdf pkcs win net rfc iso route"
)
_NOT_A_VALUE = (
    r"[\d.:,TZ+/-]++[A-Za-z]{0,3}|(?:\d++[a-z]{1,2}){1,3}|[0-9a-f]{7,11}|sha\d++[:-].*"  # times, sizes and hashes
    r"|[\w-]++(?:\.[\w-]++)*\.[a-z]{2,}(?>(?::\d++)*)(?:/\S*)?|[\w.-]++:\d++|\S+@\S+\.[a-z]+"  # hosts, files, addresses
    r"|[A-Z]{2,10}-\d++|[A-Za-z/@_-]++\d++(?>(?:\.\d++)+)|\w++\(.*\)"  # tickets, versions and calls
    r"|[A-Z][A-Z\d]*+(?>(?:_[A-Z\d]{1,15}+)+)|--?[a-z][a-z\d-]*+|[a-z_]++=\d++"  # variables, options and counts
)


def looks_like_secret(value: str) -> bool:
    """Whether the value is random, or what a person would choose as a password, and not the name of something."""
    if len(value) > _LONG_VALUE:
        return is_random(value) and not is_stand_in(value[:_LONG_VALUE])
    if len(value) < 6 or is_stand_in(value) or is_term(value):
        return False
    if compiled(UUID).fullmatch(value) or compiled(r"[0-9a-fA-F]{16,}").fullmatch(value):
        return True
    if compiled(_NOT_A_VALUE).fullmatch(value) or _is_name(value):
        return False
    return has_random_part(value) or is_mixed(value)


def looks_generated(value: str) -> bool:
    return len(value) >= 16 and looks_like_secret(value) and has_random_part(value)


def looks_opaque(value: str) -> bool:
    """Whether the value is generated, and not shaped like a commit hash or a UUID."""
    return looks_generated(value) and not compiled(rf"{UUID}|[0-9a-f]{{40}}").fullmatch(value)


def looks_chosen(value: str) -> bool:
    """Whether the value follows the usual rules for a password: it has a digit, and capitals or a symbol."""
    if not 8 <= len(value) <= 64 or not any(map(str.isdigit, value)) or value.startswith(("Test", "test")):
        return False
    if not compiled(_CHOSEN).fullmatch(value) or not looks_like_secret(value):
        return False
    numbered = compiled(r"([A-Z]?[a-z]+|[A-Z]+)?[-_]?\d+").findall(value)
    return not all(word.lower() in _NUMBERED_TERMS for word in numbered)


def is_unmistakable(value: str) -> bool:
    return looks_chosen(value) or looks_generated(value)


def _is_name(value: str) -> bool:
    """Whether the value is short words with signs between them, as in `shop-db-v2` or `secret/db`."""
    if value[0].isupper() and not compiled(r"^Test|[/:]").search(value):
        return False
    parts = compiled(r"[-_./:]+").split(value)
    if len(parts) < 2 or not all(part.isalnum() for part in parts if part):
        return False
    if any(len(part) >= 10 and is_random(part) for part in parts):
        return False
    return any(len(part) >= 2 and part.isalpha() and part.islower() for part in parts) and not (
        is_random(value) and not value.islower()
    )


def whole_value(value: str, kind: str = SECRET) -> Iterator[Value]:
    """The value, if it is any literal. For a place that holds nothing but a secret."""
    start = value[:_LONG_VALUE]
    if len(value) < 4 or (is_stand_in(start) and not _is_random_with_signs(start)):
        return
    if value.lower().rstrip(".!") in _REPLIES or compiled(_ENGLISH_WORD + r"[.!]?").fullmatch(value):
        return
    if any(map(str.isspace, value)):
        if compiled(_PASSPHRASE).fullmatch(value) and not compiled(_ERROR).match(value):
            yield Value(value, kind)
    else:
        spread = 12 <= len(value) <= _LONG_VALUE or (len(value) >= 7 and looks_like_secret(value))
        yield Value(value, kind, spread)


def _is_random_with_signs(value: str) -> bool:
    """A generator's password may happen to begin like a path or a template."""
    return len(value) >= 12 and is_random(value) and bool(compiled(r"[!#^&*@]\w.*[!#^&*@%]").search(value))


def values_in(text: str, odds: Odds, kind: str = SECRET) -> Iterator[Value]:
    if not odds:
        return
    if "|" in text:
        text = compiled(_ROW_ID).sub("| ", text)
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if odds < Odds.SURE:
        counts = looks_like_secret if odds is Odds.LIKELY else looks_opaque
        for line in lines if len(lines) <= _FEW_LINES else ():
            if _is_bare(line) and counts(value := line.strip("\"'")):
                yield Value(value, kind)
            elif odds is Odds.LIKELY and line.startswith(('{"', '"')):
                yield from (found for found in values_in_line(line, kind) if looks_opaque(found.text))
    elif len(set(lines)) == 1 and (_is_bare(lines[0]) or compiled(_PASSPHRASE).fullmatch(lines[0])):
        yield from whole_value(lines[0].strip("\"'"), kind)
    else:
        yield from _values_in_lines(lines, kind)


def _is_bare(line: str) -> bool:
    """Whether the line is one value, without a name or a structure around it."""
    return not compiled(_STRUCTURE).search(line)


def _values_in_lines(lines: list[str], kind: str) -> Iterator[Value]:
    headings: list[str] = []
    for line in lines:
        if _is_bare(line):
            if looks_like_secret(bare := line.strip("\"'")):
                yield Value(bare, kind)
        elif not compiled(_ERROR).match(line[:200]):
            cells = compiled(_CELL).findall(line)
            if len(cells) > 1 and compiled(_HEADER).fullmatch(line):
                headings = cells
                continue
            labels_each_row = [heading.lower() for heading in headings[:2]] == ["key", "value"]
            if len(cells) == len(headings) and not labels_each_row:
                cells = [cell for cell, heading in zip(cells, headings, strict=True) if not is_public_label(heading)]
                line = " ; ".join(cells)
            for value in values_in_line(line, kind):
                # A word such as `sha1sum` counts only where a value would stand.
                stands_last = line.rstrip("\"',|\u2502 ").endswith(value.text) and len(value.text) >= 8
                if stands_last or f'"{value.text}' in line[:_LONG_VALUE] or is_unmistakable(value.text):
                    yield value


def values_in_line(line: str, kind: str = SECRET) -> Iterator[Value]:
    """The words of a line that look like secrets, unless the word before one says that it is something else."""
    for token in compiled(_TOKEN).finditer(line):
        value, start = token[token.lastindex or 0], token.start()
        if token[4]:
            if setting := compiled(_SETTING + r"|(?:map\[)?[a-z][\w.-]{1,40}+:(?=[^/:])").match(value):
                value, start = value[setting.end() :], start + setting.end()
            value = value.lstrip("([{*").rstrip(".,;:?)]}*")
        label = line[max(start - 40, 0) : start]
        if looks_like_secret(value):
            if not is_public_label(label):
                yield Value(value, kind)
        elif compiled(r"[:=]\s*$").search(label) and _last_word(label) in _VALUE_LABELS and not token[4]:
            yield from whole_value(value, kind)


def is_public_label(label: str) -> bool:
    """Whether what follows these words is a name, an id or another fact about a secret."""
    words = name_words(label)
    return not label.endswith("; ") and (_last_word(label) in _PUBLIC_LABELS or words[-2:] == ["public", "key"])


def _last_word(text: str) -> str:
    words = [word for word in name_words(text) if word != "is"]
    return words[-1] if words else ""
