"""Tells from the name of a variable, field, flag or header whether its value is a credential.

In a text, a name is looked at only if it holds one of the stems in text_scan.py.
"""

from collections.abc import Sequence
from enum import Enum
from functools import lru_cache
from itertools import pairwise

from git_provenance.scrub.findings import PASSWORD, SECRET
from git_provenance.scrub.lazy_patterns import compiled, word_set
from git_provenance.scrub.value_shapes import Need


class Role(Enum):
    PASSWORD = "people choose the value, so it may be any word"
    CREDENTIAL = "the value is a credential, and a machine made it"
    MAYBE = "the name is also used for harmless things"


_PASSWORD_ENDINGS = ("password", "passwd", "passphrase", "passcode", "passwort", "secret", "mnemonic")
_NOUNS = (*_PASSWORD_ENDINGS, "token", "credential", "apikey", "pass")
_SHORT_NOUNS = word_set("key pin pat jwt cred pwd")
_SHORT_PASSWORDS = word_set("pass pwd pw psk pin")
_JOINED_PASSWORDS = r"(?:ssh|db|pg|store|key|require|admin|root|user|smtp|bind|master|sql)(?:pass|pwd?)|masterauth"
_NOT_PASSWORDS = word_set(
    "first second third last next single multi one two render tests checks all they should will must now both gpio"
)
_CREDENTIALS = word_set("auth authorization bearer credential credentials creds pat jwt pepper phpsessid jsessionid")
_KEY_OWNERS = (
    r"(?:api|access|secret|private|priv|auth|signing|encryption"
    r"|master|account|licen[cs]e|client|app|application"
    r"|subscription|consumer|admin|service|role|deploy|hmac"
    r"|aes|shared|preshared|write|webhook|jwt|functions)$"
)
_NOT_KEYS = word_set(
    """cache public pub publishable primary foreign sort partition idempotency object row map index lookup
    host gpg hash dedupe issue project message translation routing group lock site hot restore recv"""
)
_NOT_TOKENS = word_set("page next continuation cancellation cancel sync pagination cursor resume lock")
# Words that may follow the telling one without changing its meaning.
_QUALIFIERS = word_set(
    """value val str string text plain plaintext raw data hex b base encoded prod production dev staging stage
    test live local old new current primary secondary backup confirm confirmation header v"""
)
# Words that make the name one of something about the credential.
_ATTRIBUTES = word_set(
    """id ids file path dir name names url uri endpoint host type length len size count limit usage ttl expiry
    expires at time timeout ref arn fingerprint thumbprint sha checksum digest hash commit version prefix
    pattern regex field label address policy env var method mode error algorithm format"""
)


def _role_of_word(last: str, before: str, in_capitals: bool) -> Role | None:
    if last.endswith(_PASSWORD_ENDINGS) or compiled(_JOINED_PASSWORDS).fullmatch(last):
        return Role.PASSWORD
    if last in _SHORT_PASSWORDS:
        return None if before in _NOT_PASSWORDS else Role.PASSWORD
    if last.endswith("token"):
        return None if before in _NOT_TOKENS else Role.CREDENTIAL
    if last in _CREDENTIALS:
        return Role.CREDENTIAL
    if last.endswith(("key", "keys")):
        owner = last.rpartition("key")[0] or before
        if owner in _NOT_KEYS:
            return None
        if owner == "secret":
            return Role.PASSWORD
        return Role.CREDENTIAL if compiled(_KEY_OWNERS).search(owner) or (in_capitals and owner) else Role.MAYBE
    return Role.MAYBE if last in ("tokens", "secrets", "passwords", "salt", "sig", "sid", "hmac") else None


def name_words(name: str) -> list[str]:
    """The words of a name in lower case, however they are joined."""
    return [word.lower() for word in compiled(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])").findall(name)]


@lru_cache(maxsize=4096)
def classify_name(name: str) -> Role | None:
    words = name_words(name)
    while words and words[-1] in _QUALIFIERS:
        words.pop()
    if words[-2:] == ["secret", "id"]:  # Vault's name for an AppRole's password
        return Role.MAYBE
    if not words or words[-1] in _ATTRIBUTES:
        return None
    roles = [_role_of_word(word, before, name.isupper()) for before, word in zip(["", *words], words, strict=False)]
    if roles[-1]:
        return roles[-1]
    if Role.PASSWORD in roles or Role.CREDENTIAL in roles:
        return Role.MAYBE
    return None


def names_credential(name: str) -> bool:
    """Whether the name leaves no doubt that its value is a credential."""
    return name != "PWD" and classify_name(name[-100:]) in (Role.PASSWORD, Role.CREDENTIAL)


def credential_noun_in(words: Sequence[str]) -> bool:
    """Whether one of these words in lower case, such as a command's or a label's, is a noun for a credential."""
    for before, word in pairwise(["", *words]):
        if word == "tokens" and "create" not in words:  # mostly those of a parser, a model or a design system
            continue
        noun = word if word.endswith("ss") else word.removesuffix("s")
        if (noun.endswith(_NOUNS) or noun in _SHORT_NOUNS) and names_credential(f"{before} {noun}"):
            return True
    return False


def kind_and_need(name: str) -> tuple[str, Need] | None:
    """The kind of a value that is only loosely tied to this name, and what it must look like."""
    role = classify_name(name)
    if role is Role.PASSWORD and "secret" not in name.lower():
        return PASSWORD, Need.MIXED
    return (SECRET, Need.OPAQUE if role is Role.MAYBE else Need.RANDOM) if role else None
