"""Judges a value by its looks: random, a stand-in, a piece of code, or something a person chose."""

from enum import StrEnum
from functools import lru_cache
from operator import add

from git_provenance.scrub.findings import MASK, PASSWORD, SECRET, Finding
from git_provenance.scrub.lazy_patterns import compiled, word_set

# The letters that commonly follow each letter in English words and in identifiers.
_FOLLOWERS = {
    "a": "bcdfgiklmnprstuvwxy",
    "b": "aeijlorsuy",
    "c": "acehiklorstuy",
    "d": "adeilorsuy",
    "e": "abcdefglmnpqrstvwxy",
    "f": "aefilortuy",
    "g": "aeghilnorsu",
    "h": "aeiortu",
    "i": "abcdefglmnoprstvxz",
    "j": "aeosu",
    "k": "aeis",
    "l": "adeilostuy",
    "m": "abdeilmopsuy",
    "n": "acdefgiklnopstuvy",
    "o": "abcdfgijklmnoprstuvwx",
    "p": "adehiloprstuy",
    "q": "lu",
    "r": "acdefgiklmnoprstuvy",
    "s": "acehiklmopstuwy",
    "t": "acehilmoprstuwy",
    "u": "abcdefgilmnprst",
    "v": "aeio",
    "w": "aehinors",
    "x": "aceipt",
    "y": "eilmnopst",
    "z": "aeio",
}
_USUAL_PAIRS = frozenset(a + b for a, followers in _FOLLOWERS.items() for b in followers)

_STAND_IN_WORDS = word_set(
    """a access account actual admin an and anthropic api apikey app auth aws base bearer bot change
    changeme client credential credentials database db default dummy empty enter example expired fake
    false generated gh github goes here hidden id insert invalid key long masked me missing mock my name
    new nil no none not null oauth of old omitted openai optional or pass passphrase passwd password
    paste personal placeholder private put pw pwd random real redacted refresh removed replace required
    sample secret secrets secure session set sk some str string strong tbd test the this todo token true
    undefined unset user username valid value with wrong x xx xxx yes your yourpassword yourtoken"""
)
_REFERENCE = (
    r"\$[{(]|\{\{|#\{|%[({]|<%|%\w+%$|%[-+#.\d]*[a-z]$|\{[\w.\[\]'\"()]*\}"
    r"|<[^<>]*>|<[A-Za-z_-]+$|\[[A-Za-z _.-]*\]?$"
    r"|\$(?:[A-Z_][A-Z0-9_]*|\d|env:\w+)(?![A-Za-z0-9_!#%^*&$@])"
    r"|(?:env|arn|op|vault|file|ref):|!(?:Ref|Sub|vault)"
    r"| ?[+.,] ?[\w.$()]+ ?[+.,] ?$|\s"
)
_LOCATION = r"(?:[a-z][a-z0-9+]{1,15}://|~?/|\.\.?[/\\]|[A-Za-z]:[\\/])"
_FILE = r"[\w./-]+\.(?:json|ya?ml|txt|pem|key|env|toml|ini|conf|md|py|go|[jt]sx?|rs|rb|java|sh|html)(?::\d+)*"
_FILLER = r"(?i)x{6}|\*{3}|\u2022{3}|\.{3}$|\u2026$|\A(.)\1*$|(?<![a-z])your[-_ ][a-z]{2}|[-_]here$"
_PATTERN_OR_VERSION = (
    r"\[\^?(?:a-[zf]|A-[ZF]|0-9)|\(\?[:P]|\\[Swd][+*]|%s.?%s|^ABCDEFGHIJKLMNOPQRSTUVWXYZabc"
    r"|^[\^~>=v]*\d+\.\d+\.\d|^\d{4}-\d\d-\d\dT\d\d:\d\d"
)
_CODE = r"[&*!@$:+(\[-]{0,2}[A-Za-z_]\w*+(?>(?:(?:\.|\?\.|->|::)[A-Za-z_$]\w*+)*)"
_MESSAGE = r"(?i)\b(?:pass\w*|secrets?|tokens?|keys?|must|should|enter|required|invalid|cannot|please|not|the|to)\b"
_TERM = (
    r"options?|flags?|arguments?|\d{1,4}[+-]?[a-z]{0,10}|v\d[\d.]*|[A-Za-z][a-z]+(?:[!?]|\*\*:?)"
    r"|(?i:(?:base|sha|aes|utf|argon|pbkdf|md|oauth|http|u?int)-?\d{1,3}(?:id)?(?:-\w+)*|1password|web3[a-z]*)"
)
UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"


class Need(StrEnum):
    """What a value must look like to count as a secret. The surer the context, the less it needs."""

    ANY = "any literal"
    MIXED = "random, or letters with digits or symbols"
    RANDOM = "random"
    OPAQUE = "long and random, and not shaped like a commit hash or a UUID"


@lru_cache(maxsize=4096)
def is_random(value: str) -> bool:
    """Whether many neighbouring characters are ones that words and identifiers do not put together."""
    value = value[:120]
    parts = compiled(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+").findall(value)
    joints = len(parts) - len(compiled(r"[A-Za-z0-9]+").findall(value))  # within a word; each is odd
    words = list(filter(str.isalpha, parts))
    letters = " ".join(words).lower()
    pairs = joints + sum(map(len, words)) - len(words)
    letter_pairs = map(add, letters, letters[1:])
    odd = pairs - sum(pair in _USUAL_PAIRS for pair in letter_pairs)
    return odd >= 3 and odd >= 0.38 * pairs and len(set(value)) > 4


@lru_cache(maxsize=4096)
def has_random_part(value: str) -> bool:
    """Whether the value is random as a whole, or words with a random piece."""
    return is_random(value) or any(map(is_random, compiled(r"[A-Za-z0-9]{12,}").findall(value[:400])))


def is_mixed(value: str) -> bool:
    """Whether the value has letters, and digits or symbols as well."""
    return bool(compiled(r"[^\W\d_]").search(value) and compiled(r"\d|[!@#$%^&*+?=].|\w[!#$%]").search(value))


@lru_cache(maxsize=4096)
def is_stand_in(value: str) -> bool:
    """Whether this only stands where a secret would: a variable, a template slot, a path or a sample."""
    if not any(map(str.isalnum, value)):
        return True
    if compiled(_REFERENCE).match(value) or compiled(_PATTERN_OR_VERSION).search(value):
        return True
    if compiled(_LOCATION).match(value):
        return not (compiled(r"/[A-Za-z0-9+/=]{19,}").fullmatch(value) and is_random(value))
    if compiled(_FILLER).search(value):
        return not any(map(is_random, compiled(r"\w{16,}").findall(value.replace("xxx", " "))))
    variable = compiled(r"\$[A-Za-z_]+(?:\d[A-Za-z_]*)?|.*\$[{(].*").fullmatch(value)
    if compiled(_FILE).fullmatch(value) or (variable and not is_random(value)):
        return True
    words = compiled(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\sA-Za-z_.:-]").findall(value)
    return all(word.lower() in _STAND_IN_WORDS for word in words)


@lru_cache(maxsize=4096)
def is_term(value: str) -> bool:
    """Whether this is an ordinary word of technical prose, such as `base64` or `30d`."""
    return bool(compiled(_TERM).fullmatch(value))


@lru_cache(maxsize=4096)
def is_code(value: str) -> bool:
    """Whether an unquoted value is an expression or the name of a variable."""
    head = compiled(_CODE).match(value)
    if not head:
        return value.startswith(("[]", "{", "()")) and not is_random(value)
    name, rest = head[0], value[head.end() :]
    if rest[:1] in ("(", "[", "<", "{"):
        return not is_random(name) or (len(name) < 8 and not is_random(value)) or "." in name
    if rest.strip("!?"):
        return False
    if compiled(r"\.|->|::").search(name):
        return not compiled(r"\d{2}").search(name) and not (len(name) > 24 and has_random_part(name))
    named = compiled(r"(?i)_|pass|pwd|secret|token|key|^(?:u?int|float|bytes|base)\d+(?:array)?$").search(name)
    return bool(named) and not compiled(r"\d{3}").search(name) and not has_random_part(name)


@lru_cache(maxsize=4096)
def _is_secret_and_spreads(value: str, kind: str, need: Need) -> tuple[bool, bool]:
    if len(value) < 4 or is_stand_in(value):
        return False, False
    if " " in value:
        phrase = need is Need.ANY and not compiled(_MESSAGE).search(value)
        return phrase, len(value) >= 16 and value.count(" ") >= 2
    random = len(value) >= 8 and has_random_part(value)
    if need is Need.OPAQUE:
        return random and len(value) >= 16 and not compiled(rf"{UUID}|\b[0-9a-fA-F]{{40}}\b|^_").search(value), True
    if random or (value.isdigit() and len(value) >= 16):
        return need is not Need.RANDOM or len(value) >= 12 or kind == PASSWORD, True
    if need is Need.RANDOM:
        return False, False
    if compiled(r"(?:[a-z]+[-_:.])+[a-z]*\d{1,2}").fullmatch(value):  # reads like the name of something
        return need is Need.ANY or kind == PASSWORD, kind == PASSWORD
    if is_mixed(value):
        return need is Need.ANY or len(value) >= (6 if kind == PASSWORD else 10), len(value) >= 7
    passphrase = kind == PASSWORD and len(value) >= 16 and "_" not in value
    return need is Need.ANY, passphrase or (value.isdigit() and len(value) >= 8)


def judge_value(value: str, start: int, kind: str = SECRET, need: Need = Need.ANY) -> Finding | None:
    """Report the value at `start` if it looks enough like a secret."""
    if MASK in value:
        start += len(value) - len(value.lstrip(MASK))
        value = value.strip(MASK)
    secret, spread = _is_secret_and_spreads(value, kind, need)
    return Finding(start, start + len(value), kind, spread) if secret else None
