"""Tells from the words of one simple command whether it prints a secret or is given one."""

import posixpath
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from git_provenance.scrub.credential_names import credential_noun_in, name_words, names_credential
from git_provenance.scrub.expected_values import Odds, is_public_label, looks_like_secret
from git_provenance.scrub.lazy_patterns import compiled, holds_any, word_set

# Programs whose name alone says what they handle.
STORES = word_set(
    """op bw bws rbw pass gopass passage lpass dcli keeper keepassxc-cli keyring vault bao doppler infisical chamber
    credstash berglas akeyless conjur sops ansible-vault kwallet-query"""
)
GENERATORS = word_set("pwgen apg mkpasswd diceware xkcdpass age-keygen oathtool")
PASSWORD_READERS = word_set("passwd smbpasswd vncpasswd kinit cryptsetup ssh-add openconnect htpasswd argon2")
_CLIPBOARDS = word_set("pbpaste wl-paste xclip xsel")
_CIPHERS = word_set("gpg gpg2 age rage sops openssl")
# Programs whose arguments are files, patterns and packages, which are often called after a credential.
_ORDINARY = word_set(
    """cd ls ll tree find fd rg grep egrep ag sed awk wc diff cmp stat file du mkdir touch rm mv cp ln chmod chown
    tar which type man open code vim export unset source for case [ [[ go gofmt cargo pytest jest vitest tsc eslint
    ruff mypy pip brew apt apt-get echo printf cat head tail sleep"""
)

_READS = word_set(
    """get read show print reveal view access fetch find lookup retrieve decrypt unseal export dump output display
    download pull copy generate gen create new issue mint rotate reset regenerate renew refresh"""
)
WRITES = word_set(
    "set put add create store save insert write update edit change reset rotate import encrypt patch fill type"
)
_LOGINS = word_set("login signin auth authenticate authtoken unlock unseal activate register enroll join")
ACCOUNT_CUES = tuple(
    "user admin root account auth login basic acl pass secret cred crypt keystore keychain wifi wlan airport ssid vpn ://".split()
)
_SETTINGS = word_set("env config configure var vars variable variables parameter")
# With one of these words a command is about secrets, and shows none.
_DESCRIBES = word_set(
    """list ls describe status help metadata delete remove rm revoke destroy test tests spec lint check verify
    validate scan audit count build install search logs log diff pr whoami pytest unittest jest vitest mocha rspec"""
)
_REVEALING_OPTIONS = word_set("--reveal --decrypt --with-decryption --unmask --show-sensitive")
_QUERY_OPTIONS = word_set("--query --get-values -g --field --fields -field --format --output -o --jq -q --template")
_GENERATOR_CALLS = (
    "token_hex",
    "token_urlsafe",
    "randomBytes",
    "SecureRandom",
    "random_bytes",
    "urandom",
    "rand_bytes",
)
_PRINT_CALL = r"(?:print|log|puts|echo|pp)\b[^\n;]{1,200}"
_INTERPRETERS = ("python", "node", "ruby", "php", "perl", "deno", "bun", "rails")
_RUN_SCRIPTS = (*_INTERPRETERS, "sh", "bash", "zsh", "tsx", "ts-node", "run")
_NAME = r"\w{3,60}"
_EXTENSION = r"\.[a-z]{1,4}$"
_SUBCOMMAND_WORDS = 5


class Command:
    """A program and its arguments, without any wrapper such as `sudo`."""

    def __init__(self, words: Sequence[str]) -> None:
        self.program = posixpath.basename(words[0]) if words else ""
        self.arguments = list(words[1:])
        self.options = {word.partition("=")[0] for word in self.arguments if word.startswith("-")}
        self.terms = _terms_of(self.program, self.arguments)
        self._subject = self.program in STORES or credential_noun_in(self.terms)
        self._subject |= "--secret" in self.options and "set" in self.terms

    def prints_secret(self, stdin: str = "") -> Odds:
        program, arguments, terms = self.program, self.arguments, set(self.terms)
        if "--help" in self.options or "--version" in self.options:
            return Odds.NONE
        if program in GENERATORS or (program == "openssl" and "rand" in terms) or self.reads_random_device:
            return Odds.SURE
        if program in _CLIPBOARDS:
            return Odds.POSSIBLE
        if program == "printenv":
            return Odds.SURE if any(map(names_credential, arguments)) else Odds.NONE
        if program in ("cat", "head", "tail"):
            return Odds.SURE if any(map(is_credential_file, arguments)) else Odds.NONE
        if program in ("base64", "xxd"):
            decodes = self.options & {"-d", "-D", "--decode", "-r"}
            return Odds.LIKELY if decodes or password_of_login(stdin) else Odds.NONE
        if program in ("jq", "yq"):
            return Odds.SURE if any(names_credential(word) for word in arguments if word[:1] == ".") else Odds.NONE
        if program in ("awk", "sed", "xmllint") or (program == "grep" and self.options & {"-o", "-oP", "-Po", "-oE"}):
            script = next((word for word in arguments if not word.startswith("-")), "")
            return Odds.LIKELY if any(map(names_credential, compiled(_NAME).findall(script))) else Odds.NONE
        if code := self._inline_code(stdin):
            return Odds.LIKELY if code_prints_secret(code) else Odds.NONE
        if not terms or self.selects_public_field:
            return Odds.NONE
        if self.options & _REVEALING_OPTIONS or (program in _CIPHERS and "-d" in self.options):
            return Odds.SURE
        if any(map(names_credential, self._queries())) or any(map(_shows_credential, self.options)):
            return Odds.SURE
        return self._odds_by_terms(terms)

    def _odds_by_terms(self, terms: set[str]) -> Odds:
        verbs = self._verbs()
        if self.program in ("curl", "wget", "http"):
            paths = [word.partition("?")[0] for word in self.arguments if "/" in word and " " not in word]
            names = [posixpath.basename(path.rstrip("/")) for path in paths]
            return Odds.LIKELY if any(name in _LOGINS or names_credential(name) for name in names) else Odds.NONE
        if verbs & _DESCRIBES:
            # A list of keys, unlike one of secrets, often has their values.
            return Odds.SURE if "list" in verbs and "keys" in terms and self._subject else Odds.NONE
        if "decrypt" in verbs or ("key" in terms and verbs & {"generate", "gen"}):
            return Odds.SURE
        if self._subject:
            return Odds.SURE if verbs & _READS or self.program in ("pass", "gopass") else Odds.LIKELY
        if any(map(_selects_credential, self.arguments)):
            return Odds.SURE
        if terms & {"genkey", "genpsk", "keygen"}:
            return Odds.LIKELY
        reads_setting = "get" in terms and terms & _SETTINGS and not any(map(is_public_label, self.arguments))
        return Odds.POSSIBLE if reads_setting else Odds.NONE

    def _verbs(self) -> set[str]:
        """The terms up to the first verb. After that, `test` or `build` is the name of a secret."""
        verbs = set(self.terms)
        for number, term in enumerate(self.terms):
            if term in _READS or term in WRITES:
                return verbs - (_DESCRIBES - set(self.terms[:number]))
        return verbs

    @property
    def sets_secret(self) -> bool:
        verbs = self._verbs()
        return self._subject and bool(verbs & WRITES) and not verbs & _DESCRIBES

    @property
    def sets_variable(self) -> bool:
        """Whether it stores a setting, which may be a secret or not."""
        return not _SETTINGS.isdisjoint(self.terms) and not WRITES.isdisjoint(self.terms)

    @cached_property
    def logs_in(self) -> bool:
        return not _LOGINS.isdisjoint(self.terms) and not self._verbs() & _DESCRIBES

    @cached_property
    def handles_accounts(self) -> bool:
        """Whether a password may well be among its arguments, as when it makes a user or names a server."""
        if not self.terms or self._verbs() & (_DESCRIBES | _READS - WRITES - {"new"}):
            return False
        line = " ".join((self.program, *self.arguments)).lower()
        return self._subject or "-u" in self.options or holds_any(line, ACCOUNT_CUES)

    @property
    def reads_password(self) -> bool:
        """Whether its standard input is a password."""
        from_stdin = any("pass" in option and option.endswith(("stdin", "-fd")) for option in self.options)
        return from_stdin or self.program in PASSWORD_READERS

    @property
    def reads_random_device(self) -> bool:
        return any(word.endswith(("/dev/urandom", "/dev/random")) for word in self.arguments)

    @property
    def selects_public_field(self) -> bool:
        """Whether it prints only names or ids, as with `-o name` or `jq keys`."""
        return any(is_public_label(query) or query.endswith(("keys", "length")) for query in self._queries())

    def _queries(self) -> list[str]:
        if self.program in ("jq", "yq"):
            return [word for word in self.arguments if not word.startswith("-")][:1]
        queries = [value for option, value in pairwise(self.arguments) if option in _QUERY_OPTIONS]
        return queries + [word for word in self.arguments if "=" in word and word.partition("=")[0] in _QUERY_OPTIONS]

    def _inline_code(self, stdin: str) -> str:
        if not self.program.startswith(_INTERPRETERS):
            return ""
        given = (code for option, code in pairwise(self.arguments) if option in ("-c", "-e", "-p", "-r", "runner"))
        return " ".join(given) or stdin


def _terms_of(program: str, arguments: list[str]) -> list[str]:
    """The words that say what a command does: those of its name, its subcommands and the script that it runs."""
    if program in _ORDINARY or (program == "git" and not {"config", "credential"} & set(arguments[:3])):
        return []
    names = [program]
    for before, word in pairwise([program, *arguments]):
        is_plain = len(names) <= _SUBCOMMAND_WORDS and compiled(r"[\w./][\w.:/-]{0,60}").fullmatch(word)
        if is_plain and (before.startswith(_RUN_SCRIPTS) or not compiled(_EXTENSION).search(word)):
            names.append(posixpath.basename(word))
    return [term for name in names for term in name_words(compiled(_EXTENSION).sub("", name))]


def password_of_login(text: str) -> str:
    """The password, if the text is `user:password`."""
    login = compiled(r"[\w.@-]{1,80}+:(\S{6,200}+)\s?").fullmatch(text)
    return login[1] if login and looks_like_secret(login[1]) else ""


def _shows_credential(option: str) -> bool:
    return option.startswith(("--show-", "--print-")) and credential_noun_in(name_words(option))


def _selects_credential(sql: str) -> bool:
    """Whether a query's first column is a credential, by its own name or by that of its table."""
    if sql[:7].lower() != "select ":
        return False
    column, _, rest = sql[7:300].lower().strip().partition(" ")
    table = rest.partition("from ")[2].partition(" ")[0].removesuffix(";")
    return credential_noun_in(name_words(table)[-2:]) if column in ("*", "key", "value") else names_credential(column)


def is_credential_file(path: str) -> bool:
    """Whether the file is called after the one secret that it holds, as `secrets/db_password` is."""
    stem, extension = posixpath.splitext(posixpath.basename(path))
    if extension not in ("", ".txt", ".b64") or stem in ("auth", "passwd", "jwt", "README", "Makefile"):
        return False
    return names_credential(stem.removesuffix("_file").removesuffix("-file")) or path.endswith(f"secrets/{stem}")


def code_prints_secret(code: str) -> bool:
    if holds_any(code, _GENERATOR_CALLS):
        return True
    printed = " ".join(compiled(_PRINT_CALL).findall(code)) if "\n" in code else code
    return any(map(names_credential, compiled(_NAME).findall(printed))) or "generate_key" in printed
