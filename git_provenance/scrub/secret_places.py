"""Finds values by their place: in a command line, a URL, a call or a file format."""

from binascii import a2b_base64
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from git_provenance.scrub.assignments import read_value
from git_provenance.scrub.findings import PASSWORD, SECRET, Finding
from git_provenance.scrub.lazy_patterns import compiled, holds_any
from git_provenance.scrub.text_scan import Scan
from git_provenance.scrub.value_shapes import UUID, Need, is_code, judge_value


class Place(NamedTuple):
    """Runs on lower-cased text that holds one of `words` (all, for `a+b`) and one of `cues`.

    The cues are pieces of the pattern; they spare compiling and running it.
    The value is group 1, or else follows the match.
    """

    words: str
    pattern: str
    kind: str = PASSWORD
    need: Need = Need.ANY
    cues: tuple[str, ...] = ()


_SPACE = r"[ \t]++(?:\\\r?\n[ \t]*+)?"
_WORD = r"[^\s|;&]{1,200}+"
_ARGUMENT = rf"(?>(?:\"[^\"\n]{{0,200}}+\"|'[^'\n]{{0,200}}+')(?=[ \t])|{_WORD})"
# From the first quote on, either all quotes count or none does. Trying each both ways takes exponential time.
_ARGS = (
    rf"(?:{_SPACE}(?![\"']){_WORD}){{0,12}}?{_SPACE}"
    rf"(?:|(?=[\"'])(?:(?:{_ARGUMENT}{_SPACE}){{1,12}}?|(?:{_WORD}{_SPACE}){{1,12}}?))"
)
_USER = r"[^\s:\"']{0,80}+"
_STRING = r"(?:\"[^\"\n]{0,100}+\"|'[^'\n]{0,100}+'|[\w.]{1,40}+)"
_QUOTED = r"\s{0,40}+(?=[\"'])"
_PRINTED = r"(?: -[ne]+| [\"']%s\s?[\"'])? ++"
_LOGIN_CALLS = "login authenticate credential credentials auth authentication basic signin userpassword"


def _after_call_to(functions: str) -> str:
    """Checks a call's name from its bracket, since a pattern that starts with one literal is fast."""
    return "(?:" + "|".join(rf"(?<={name}\()" for name in functions.split()) + ")"


PLACES = (
    # Command lines
    Place("mysql mysqldump mysqladmin mariadb", rf"m(?:ysql|ariadb)[\w-]{{0,9}}{_ARGS}-p(?=\S)"),
    Place("sshpass", r"sshpass +-p *"),
    Place("redis valkey", rf"-cli{_ARGS}-a +"),
    Place("redis valkey", rf"-cli{_ARGS}auth +(?:[a-z]+ +(?=\S))?", need=Need.MIXED),
    Place("login", rf"login{_ARGS}-p[ =]*", need=Need.MIXED, cues=("-p",)),
    Place(
        "docker+login podman+login helm+login az+login oc+login",
        rf"(?:docker|podman|registry|az|oc) login{_ARGS}-p[ =]+",
    ),
    Place("mongo mongosh mongodump mongorestore", rf"mongo\w{{0,8}}{_ARGS}-p +", need=Need.MIXED),
    Place(
        "sqlcmd bcp ipmitool mosquitto", rf"(?:sqlcmd|bcp|ipmitool|mosquitto_\w{{1,20}}+){_ARGS}-p +", need=Need.MIXED
    ),
    Place("ldapsearch ldapadd ldapmodify", rf"ldap\w{{3,6}}{_ARGS}-w +", need=Need.MIXED),
    Place("zip unzip", rf"zip{_ARGS}-p *", need=Need.MIXED),
    Place("rar unrar", rf"rar{_ARGS}-p *", need=Need.MIXED),
    Place("z", rf"7z[ar]?{_ARGS}-p(?=\S)", cues=("7z ", "7za ", "7zr ", "7z\t", "7za\t", "7zr\t")),
    Place("net+user", r"net user +\S+ +", need=Need.MIXED),
    Place("lftp", rf"lftp{_ARGS}-u +[\"']?[^\s,]{{1,60}}+,"),
    # Any program that is given a user and a password, or told to log in with a token
    Place(
        "u+p user+p username+p",
        rf" -(?:u|-user(?:name)?)[ =]\S{{1,80}}+{_ARGS}-p +(?![\d.:]+\b)",
        need=Need.MIXED,
        cues=("-p ",),
    ),
    Place("login", r"login(?: +|=)([\w+/=-]{20,}+)(?![^\s\"'`])", SECRET, Need.RANDOM),
    Place("keygen", rf"ssh-keygen{_ARGS}-[np] +(?=[\"'])"),
    Place("curl", rf"curl{_ARGS}(?:-[a-z]{{0,4}}u *|--(?:proxy-)?user[ =])[\"']?{_USER}:(?!//)"),
    Place("http+a https+a http+auth https+auth", rf"https?{_ARGS}(?:-a|--auth)[ =][\"']?{_USER}:(?!//)", cues=("-a",)),
    Place("curl", rf"curl{_ARGS}(?:-u *|--user[ =])[\"']?([\w-]{{16,}}+):", SECRET, Need.RANDOM),
    Place("smbclient rpcclient", rf"client{_ARGS}-u +[\"']?[^\s%]{{1,60}}+%"),
    Place("sqlplus", r"sqlplus +(?:-\w+ +)?\w+/([^\s@]++)"),
    Place("htpasswd", r"htpasswd +-(?=\w*b)\w++(?: ++(?=\S*[./])\S++)? ++\S++ +"),
    Place("rabbitmqctl", r"(?:add_user|change_password) +\S+ +"),
    Place("openssl", r"-pass\w{0,4} +pass:"),
    Place("openssl", rf"openssl{_ARGS}-k +", need=Need.MIXED),
    Place("securestring", r"convertto-securestring +(?:-\w+ +){0,3}"),
    Place("chpasswd", rf"(?:echo|printf){_PRINTED}[\"']?\w+:([^\s\"']++)[\"']? *\| *(?:sudo )?chpasswd"),
    *(
        Place(
            " ".join(f"{printer}+{word}" for word in ("stdin", "sudo", "secret", "secrets", "login")),
            rf"{printer}{_PRINTED}[\"']?([^\s\"']{{1,500}}+)[\"']? *\|[^\n|]{{0,120}}?"
            r"(?:-stdin|--with-token|sudo -s|secrets? (?:set|create|put)|login)",
            cues=("-stdin", "--with-token", "sudo -s", " set", " create", " put", "login"),
        )
        for printer in ("echo", "printf")
    ),
    Place("auth+t login+t", rf" (?:auth|login){_ARGS}-t +", SECRET, Need.RANDOM, cues=("-t ",)),
    Place("stdin with+token", r"(?:-stdin|--with-token)[^\n<]{0,80}+<<< *"),
    Place("secret+set secrets+set", rf"secrets? set{_ARGS}(?:-b|--body|--value)[ =]*", SECRET, cues=(" set",)),
    Place(
        "secretsmanager ssm keyvault+secret",
        rf"(?:-secret|secret-value|put-parameter){_ARGS}--(?:secret-string|value)[ =]+",
        SECRET,
        Need.MIXED,
    ),
    Place("literal", r"--from-literal[ =][\"']?[\w.-]{1,60}=", SECRET, Need.RANDOM),
    Place("vault", r"vault operator unseal +", SECRET, Need.RANDOM),
    Place("wifi", r"wpa_passphrase +\S+ +"),
    # SQL and configuration files
    Place("identified", r"identified (?:with \w+ )?(?:by|as) +(?=[\"'])"),
    Place("identified", r"(?:create|alter|grant) [^;]{1,200}?identified by +", need=Need.MIXED),
    Place("password", r"(?:(?:with|encrypted|login|user \w+|role \w+) password|password for \S+ ?=) +(?=')"),
    Place(
        "machine+password login+password",
        r"(?:machine|login) +\S{1,100}+\s{1,20}+(?:login +\S{1,100}+\s{1,20}+)?"
        r"password +(\S++)(?=\s*$|\s*\n| +machine)",
    ),
    Place("sensitive+true+value", r'sensitive": ?true,[^{}]{0,80}?"value": ?(?=")', SECRET),
    # A secret's id is harmless, except that Vault and Consul call a UUID so that is the secret itself.
    Place("secretid secret+id", rf"secret_?id[\"':= ]++({UUID})", SECRET, cues=("secretid", "secret_id")),
    Place("requirepass masterauth", r"(?m)^(?:requirepass|masterauth) +(?=\S+$)"),
    # Scripts that type into a field for a password, or answer a program that asks for one
    Place(
        "password+fill password+type password+keys password+sequentially",
        r"password[^\n;]{0,40}?\)\.(?:fill|type|send_?keys|presssequentially)\(\s?[\"']([^\"'\n]{1,200}+)",
        cues=(").fill(", ").type(", ").send", ").press"),
    ),
    Place(
        "expect+send expect+sendline",
        r"expect[ (][^\n]{0,40}?ass(?:word|phrase)[^\n;{]{0,30}+[\s;{]{1,20}+(?:\w{1,20}+\.)?send(?:line)?[ (]"
        r"(?:-- )?[\"']([^\s\"']++)",
    ),
    # Calls that take a user and then a password
    Place("auth", rf"auth\s?[=:]\s?[(\[]\s*+{_STRING},{_QUOTED}"),
    Place(
        "login authenticate credential credentials networkcredential httpbasicauth httpdigestauth basicauth "
        "setbasicauth basic signin userpassword usernamepasswordcredentials passwordauthentication auth",
        rf"\({_after_call_to(_LOGIN_CALLS)}"
        rf"\s*+{_STRING},{_QUOTED}",
        need=Need.MIXED,
    ),
    Place(
        "getconnection pdo mysqli plainauth",
        rf"(?:getconnection|pdo|mysqli\w{{0,30}}+|plainauth)\(\s*+{_STRING},\s*+{_STRING},{_QUOTED}",
        need=Need.MIXED,
    ),
    # URLs whose path or query is the secret
    Place(
        "slack",
        r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{20,}+)",
        "Slack webhook",
        Need.RANDOM,
    ),
    Place("webhooks", r"/api/(?:v\d+/)?webhooks/\d+/([\w-]{20,}+)", "webhook", Need.RANDOM),
    Place("webhook webhookb", r"/(?:webhookb2|incomingwebhook)/([\w@/-]{30,}+)", "webhook", Need.RANDOM),
    Place(
        "hooks hook",
        r"://hooks?\.[\w.-]{1,60}+/(?:[a-z]+/){0,3}([\w/-]{12,}+)",
        "webhook",
        Need.RANDOM,
        cues=("://hook",),
    ),
    Place(
        "webhook webhooks hook hooks", r"hooks?/([\w-]{24,}+)(?![./])", "webhook", Need.OPAQUE, cues=("hook/", "hooks/")
    ),
    Place(
        "infura alchemy quiknode",
        r"(?:infura\.io|alchemy\.com|quiknode\.pro)/(?:v\d/)?([\w-]{20,}+)",
        SECRET,
        Need.RANDOM,
    ),
    Place(
        "signature sig",
        r"sig(?:(?<=[?&;-]sig)|nature(?<=[?&;-]signature))=([\w%+/=~-]{16,}+)",
        SECRET,
        Need.RANDOM,
        cues=("sig=", "signature="),
    ),
    Place("code", r"code=(?<=[?&]code=)([\w%+/=.-]{20,}+)", SECRET, Need.OPAQUE, cues=("?code=", "&code=")),
    Place(
        "key appid",
        r"=(?:(?<=[?&]key=)|(?<=[?&]appid=))([\w%+/=-]{20,}+)",
        SECRET,
        Need.RANDOM,
        cues=("?key=", "&key=", "appid="),
    ),
    Place("bearer", r"bearer +([\w.~+/-]{12,}+=*)", SECRET, Need.RANDOM),
)
KINDS = tuple(place.kind for place in PLACES)


def _index_places() -> Iterator[tuple[set[bytes], Place]]:
    for place in PLACES:
        for choice in place.words.split():
            yield set(choice.encode().split(b"+")), place


_PLACES_BY_WORDS = list(_index_places())
_WORDS = frozenset(word for words, _ in _PLACES_BY_WORDS for word in words)

# The password may hold any sign, so it runs to the last @ before the host.
_USERINFO = (
    r"://(?P<user>[^\s:/?\"'<>]{0,200})(?::(?!\d{1,5}[/?])(?P<password>[^\s\"`]{1,300}))?"
    r"@(?=[\w\[$<{.-]*+(?:[\s:/?\"'`,;)}]|$))"
)
_DSN = r"@(?:tcp|unix)\("
_DSN_CUES = ("@tcp(", "@unix(")
# It must end its line. A match that failed on that would be tried again from each colon.
_PGPASS = r":(?:\d{4,5}|\*):[\w*-]{1,60}+:[\w*.@-]{1,60}+:(\S++)(\r?\n|$)?"
_PASSWORD_HASH = r"\$(?:2[abxy]\$\d\d|argon2(?:id|i|d)|[156y]|apr1)\$[\w./$=,+]{20,}+"
_PASSWORD_HASH_CUES = ("$2", "$argon2", "$1$", "$5$", "$6$", "$y$", "$apr1$")
_COOKIES = r"cookie[\"']?(?::|=| +(?=[\"']))([^\n]{1,4000})"
_SESSION_COOKIE = (
    r"(?i)(?<![\w.-])[\w.-]{0,30}?(?:sess|sid|auth|jwt|token|remember|login)[\w.-]{0,30}+=([^\s;\"']{12,}+)"
)


@lru_cache(maxsize=1024)
def _places_for(words: frozenset[bytes]) -> list[Place]:
    return list(dict.fromkeys(place for needed, place in _PLACES_BY_WORDS if needed <= words))


def _find_in_places(scan: Scan) -> Iterator[Finding | None]:
    for place in _places_for(_WORDS & scan.words):
        if place.cues and not holds_any(scan.folded, place.cues):
            continue
        done = 0
        while match := compiled(place.pattern).search(scan.folded, done):
            if match.lastindex:
                value, start, quoted = scan.text[match.start(1) : match.end(1)], match.start(1), True
            else:
                value, start, quoted = read_value(scan.text, match.end())
            done = max(match.end(), start + len(value))
            if quoted or not (value.startswith("-") or ("(" in value and is_code(value))):
                yield judge_value(value, start, place.kind, place.need)


def _find_in_urls(scan: Scan) -> Iterator[Finding | None]:
    text = scan.text
    if "@" not in text:
        return
    for url in compiled(r"://[^\s\"`@]{1,500}+@").finditer(text) if "://" in text else ():
        match = compiled(_USERINFO).match(text, url.start(), url.end() + 300)
        if not match:
            continue
        yield judge_value(match["user"], match.start("user"), SECRET, Need.RANDOM)
        if match["password"] and "://" not in match["password"]:
            yield judge_value(match["password"], match.start("password"), PASSWORD)
    for host in compiled(_DSN).finditer(text) if holds_any(text, _DSN_CUES) else ():
        if login := compiled(r"\w:(\S+)$").search(text, max(host.start() - 80, 0), host.start()):
            yield judge_value(login[1], login.start(1), PASSWORD)


def _find_in_formats(scan: Scan) -> Iterator[Finding | None]:
    text = scan.text
    for match in compiled(_PGPASS).finditer(text) if ":" in text else ():
        if match[2] is not None:
            yield judge_value(match[1], match.start(1), PASSWORD, Need.MIXED)
    for match in (
        compiled(_PASSWORD_HASH).finditer(text) if "$" in text and holds_any(text, _PASSWORD_HASH_CUES) else ()
    ):
        yield Finding(*match.span(), PASSWORD)
    if b"cookie" in scan.words:
        for header in compiled(_COOKIES).finditer(scan.folded):
            for match in compiled(_SESSION_COOKIE).finditer(text, *header.span(1)):
                yield judge_value(match[1], match.start(1), SECRET, Need.RANDOM)
            for match in compiled(r"=([^\s;\"']{20,}+)").finditer(text, *header.span(1)):
                yield judge_value(match[1], match.start(1), SECRET, Need.OPAQUE)
    if b"basic" in scan.words:
        for match in compiled(r"basic +([a-z0-9+/]{8,}+={0,2})").finditer(scan.folded):
            if basic_password(text[match.start(1) : match.end(1)]):
                yield Finding(*match.span(1), PASSWORD)


def basic_password(value: str) -> str:
    """The password in the base64 of `user:password`, or nothing if the value is not that."""
    try:
        login = compiled(r"[!-9;-~]*:([ -~]+)\n?").fullmatch(a2b_base64(value + "==").decode())
    except ValueError:
        return ""
    return login[1] if login else ""


def find_by_place(scan: Scan) -> Iterator[Finding]:
    return filter(None, chain(_find_in_places(scan), _find_in_urls(scan), _find_in_formats(scan)))
