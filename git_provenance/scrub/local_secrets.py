"""The secrets that are at hand without any session: in the project's secret files and in this process's variables.

They are read again for each run and kept only in memory. Nobody has shown that they are secrets, so a value that
could be an ordinary word or setting is left out: removing `postgres` everywhere would cost a record its meaning.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from git_provenance.scrub import assignments, private_keys, secret_places
from git_provenance.scrub.credential_names import Role, classify_name
from git_provenance.scrub.findings import PASSWORD, SECRET
from git_provenance.scrub.known_secrets import SHORTEST, KnownSecrets, Secret
from git_provenance.scrub.lazy_patterns import compiled, holds_any, word_set
from git_provenance.scrub.secret_file_search import read_secret_files
from git_provenance.scrub.secret_file_values import is_public_setting
from git_provenance.scrub.text_scan import Scan
from git_provenance.scrub.value_shapes import UUID, has_random_part, is_mixed, is_random, is_stand_in

_RULES = (private_keys.find_private_keys, secret_places.find_by_place, assignments.find_assigned)
_NAME_CUES = tuple("key token secret pass pw auth cred pat psk pin pepper salt jwt bearer mnemonic hmac".split())
_URL_NAME_CUES = ("webhook", "dsn")
_ASSIGNMENT = (
    r"(?m)^[ \t\ufeff]*+(?:[#;-]++[ \t]*+)?(?:(?:export|set|declare -x)[ \t]++|\$env:)?"
    r"[\"']?(?P<name>[\w./@-]{1,100}+)[\"']?[ \t]*+(?:=|:(?=[ \t\"']))[ \t]*+"
    r"(?:(?P<quote>[\"'`])(?P<quoted>(?>(?:\\[\s\S]|(?!(?P=quote))[\s\S]){0,20000}))(?P=quote)(?=[\s,;#}]|\Z)|(?P<bare>.*))"
)
# What passwords for local development are made of.
_COMMON_WORDS = word_set(
    """admin administrator app ci database db debug default demo dev develop development disabled docker elastic
    enabled example guest insecure jwt key keycloak keyring local localhost mariadb minio minioadmin mongo mongodb
    mysql oracle pass password postgres postgresql prod production rabbit rabbitmq redis root sandbox secret staging
    super supersecret test testing token user wordpress"""
)


def find_local_secrets(work_trees: Iterable[str], variables: Mapping[str, str]) -> KnownSecrets:
    secrets = [secret for name, value in variables.items() for secret in _secrets_of_variable(name, value)]
    for top in work_trees:
        for name, text in read_secret_files(top):
            secrets += _secrets_of_file(name, text)
    session_ids = {value for name, value in variables.items() if name.endswith(("SESSION_ID", "THREAD_ID"))}
    known = KnownSecrets()
    for secret in secrets:
        if secret.value not in session_ids:
            known.add(secret)
    return known


def _secrets_of_variable(name: str, value: str) -> Iterator[Secret]:
    if len(value) < SHORTEST or name in ("PWD", "OLDPWD") or name.endswith("PATH"):
        return
    is_named = holds_any(name.lower(), _NAME_CUES) and classify_name(name)
    if is_named or ("://" in value and ("@" in value or holds_any(name.lower(), _URL_NAME_CUES))):
        yield from _secrets_of_value(name, value.strip(), is_by_hand=True)
        if not value.isalnum():
            yield from _secrets_by_rule(value)


@lru_cache(maxsize=256)
def _secrets_of_file(file_name: str, text: str) -> list[Secret]:
    secrets = list(_secrets_by_rule(text))
    if ".tfstate" in file_name:  # under other names, its values are the ids of everything that it manages
        return secrets
    is_dotenv = holds_any(file_name, ("env", ".vars"))
    pairs = list(_read_assignments(text))
    if len(text.split()) == 1 and not any(value.strip("=") for _, value in pairs):  # such as Rails' master.key
        pairs = [("password", text.strip())]
    for name, value in pairs:
        secrets += _secrets_of_value(name, value, is_by_hand=is_dotenv)
    # A password that is also the name of the user or of the database is a word of the project.
    settings = {value for name, value in pairs if name.upper().endswith(("USER", "NAME", "_DB", "DATABASE"))}
    return [secret for secret in secrets if secret.value not in settings or _has_random_word(secret.value)]


def _read_assignments(text: str) -> Iterator[tuple[str, str]]:
    """Each name with its value. Loaders disagree about escapes and comments, so a value may come in two readings."""
    for match in compiled(_ASSIGNMENT).finditer(text):
        if match["quote"]:
            written = match["quoted"]
            read = compiled(r"\\([\"'\\$`])").sub(r"\1", written.replace("\\n", "\n"))
        else:
            written = compiled(r"\s#").split(" " + match["bare"])[0].strip().removesuffix(",")
            read = written.partition("#")[0].strip("\"'")
        for value in dict.fromkeys((written, read)):
            yield match["name"], value.strip()


def _secrets_by_rule(text: str) -> Iterator[Secret]:
    """Those that their place gives away, such as the password in a URL or in a connection string."""
    scan = Scan(text)
    for rule in _RULES:
        for start, end, kind, spread in rule(scan):
            if spread and not _is_ordinary(text[start:end]):
                yield Secret(text[start:end], kind)


def _secrets_of_value(name: str, value: str, *, is_by_hand: bool) -> Iterator[Secret]:
    """`is_by_hand` is false for a file in which words under the name `password` may be a label or a reference."""
    role = classify_name(name)
    if len(value) < SHORTEST or value.startswith(("{", "[")) or _is_session_id(name, value):
        return
    if url := compiled(r"\w[\w+:]{1,30}://(?:([^/\s]*)@)?[^/?\s]*(\S*)").fullmatch(value):
        parts = compiled(r"[\w-]{16,}").findall(f"{url[1] or ''} {url[2]}")
        yield from (Secret(part, SECRET) for part in parts if _has_random_word(part))
    elif "\n" in value:
        yield from (Secret(word, SECRET) for word in value.split() if _has_random_word(word))
        if role and not _is_ordinary(value) and not value.startswith("-----"):
            yield from (Secret(line.strip(), SECRET) for line in value.split("\n") if _is_chosen_password(line))
    elif role is Role.PASSWORD:
        if _is_chosen_password(value) and (is_by_hand or is_mixed(value) or has_random_part(value)):
            yield Secret(value, SECRET if "secret" in name.lower() else PASSWORD)
    elif role is Role.CREDENTIAL:
        if not _is_ordinary(value) and (has_random_part(value) or is_mixed(value) or _is_long(value)):
            yield Secret(value, SECRET)
            yield from (Secret(word, SECRET) for word in value.replace(",", " ").split() if _has_random_word(word))
    elif not is_public_setting(name, value) and not _is_ordinary(value) and " " not in value:
        is_one_mixed_word = len(value) >= 10 and is_mixed(value) and not compiled(r"[-_./:,=]").search(value)
        if _has_random_word(value) or (is_one_mixed_word and is_random(value)):
            yield Secret(value, SECRET)


def _is_session_id(name: str, value: str) -> bool:
    """Records name their session, and tools hand its id on under names such as SESSION_KEY."""
    return "SESSION" in name and not holds_any(name, ("SECRET", "TOKEN")) and bool(compiled(UUID).fullmatch(value))


def _has_random_word(value: str) -> bool:
    """Stricter than `has_random_part`, which the short parts of a name such as Llama-3.1-8B can satisfy."""
    is_url_safe_base64 = compiled(r"(?=.*[a-z][A-Z])(?!.*[a-z]{6})[\w-]{16,400}").fullmatch(value[:401])
    words = [value] if is_url_safe_base64 else compiled(rf"{UUID}|[A-Za-z0-9+]{{12,}}").findall(value[:400])
    return any(map(is_random, words))


def _is_long(value: str) -> bool:
    return len(value) >= (12 if value.isdigit() else 16) and not is_public_setting("", value)


def _is_chosen_password(value: str) -> bool:
    return not _is_ordinary(value) and (len(value) >= 8 or is_mixed(value) or value.isdigit())


def _is_ordinary(value: str) -> bool:
    """Whether this is a placeholder, a path, a round number or a default such as `dev-password`."""
    if value.isdigit():
        return value in "01234567890" or len(set(value)) <= 2
    if compiled(r"[$<%]\w*[a-z]\w*\d\w*[!#%&*@^]\S*").fullmatch(value):  # starts like a variable, but is none
        return False
    return is_stand_in(value) or _COMMON_WORDS.issuperset(compiled(r"[-_. ]").split(value.lower()))
