"""Knows which files exist to hold secrets, and which of their values are worth remembering."""

from collections.abc import Iterator
from functools import lru_cache

from git_provenance.scrub.values import Need, has_random_part, is_mixed, judge
from git_provenance.scrub.view import SECRET, Finding, rx, word_set

_SAMPLE = r"[._-](?:example|sample|template|tmpl|tpl|dist|schema|defaults?)(?:\.|$)|^(?:example|sample)[._-]"
_SOURCE = r"\.(?:py|pyi|go|rs|rb|[cm]?[jt]sx?|java|kt|cs|php|c|h|cpp|md|rst|html|pub)$"
_NAMES = word_set(
    """.dev.vars .flaskenv .netrc _netrc .npmrc .yarnrc .pypirc .pgpass .my.cnf .s3cfg .boto .htpasswd .dockercfg
    .terraformrc .authinfo .git-credentials pgpass.conf credentials .credentials"""
)
_ENDINGS = tuple(
    """.pem .key .p8 .p12 .pfx .ppk .jks .keystore .keytab .kdbx .ovpn .secret .secrets .kubeconfig
    .tfvars .tfvars.json .tfstate .tfstate.backup""".split()
)
_PATHS = tuple(
    """/.kube/config /.docker/config.json /gh/hosts.yml /gh/hosts.yaml /.codex/auth.json /.composer/auth.json
    /.m2/settings.xml /rclone.conf /etc/shadow""".split()
)
_DATA = r"(?:[._-].+)?\.(?:ya?ml|json|toml|ini|properties|txt|csv|conf|xml)"
# Each pattern is compiled only for a name that holds its key.
_FAMILIES = {
    ".env": r"\.env(?:rc)?(?:[._-].*)?|.+\.env(?:\.\w+)?",
    ".vault": r"\.vault[-_](?:token|pass\w*)",
    "kubeconfig": r"kubeconfig(?:\..+)?",
    "id_": r"id_(?:rsa|dsa|ecdsa|ed25519)(?:[._-].*)?",
    "ssh_host_": r"ssh_host_\w+_key",
    "secret": rf"\.secrets?(?:\..+)?|(?:.*[._-])?secrets?{_DATA}",
    "credentials": rf"(?:.*[._-])?credentials{_DATA}",
    "account": r"service[-_]?account.*\.json",
}
_LINE = (
    r"(?m)^[ \t]*+(?:\d++(?:\t|\u2192|[:|] ?)[ \t]*+)?(?:[#+-][ \t]*+)?(?:export +)?"
    r"(?:[\"']?(?P<name>[\w./@-]{1,100}+)[\"']?[ \t]*+(?:=(?![=\s]*$)|:(?=[\s\"']))[ \t]*+)?"
    r"(?:\"(?P<double>[^\"\n]*+)\"|'(?P<single>[^'\n]*+)'|(?P<bare>\S++))"
)
# Settings that live beside secrets and also turn up in ordinary text.
_SETTING = (
    r"[\d.:,T Z+-]{1,15}[A-Za-z]{0,3}|v?\d++\.\d\S*|\d{4}-\d\d-\d\d\S*|\[.*\]"
    r"|(?:[a-z0-9-]+\.)+[a-z]{2,}(?::\d+)?(?:/\S*)?|[\w-]+:\d+|\S[^\s@]*+@\S+\.[a-z]+|[a-z]{2}_[A-Z]{2}\.\S+"
)
_PUBLIC_NAME = r"(?i)(?:^|_)(?:commit|sha|revision|version|model|region|branch|image|host|name)$"


@lru_cache(maxsize=4096)
def is_secret_file(path: str) -> bool:
    """Whether a file of this name exists to hold secrets."""
    path = "/" + path.replace("\\", "/").lower()
    name = path.rpartition("/")[2][-255:]  # no file has a longer one, and the patterns would be slow on it
    named = (
        name in _NAMES
        or name[1:].endswith(_ENDINGS)
        or path.endswith(_PATHS)
        or "/run/secrets/" in path[:-1]
        or (name == "environ" and rx(r"/proc/\w+/environ$").search(path))
        or any(rx(_FAMILIES[word]).fullmatch(name) for word in filter(name.__contains__, _FAMILIES))
    )
    return bool(named) and not rx(_SAMPLE).search(name) and not rx(_SOURCE).search(name)


def find_values(text: str) -> Iterator[Finding]:
    """The values in a secret file that would not turn up in other text by chance."""
    for line in rx(_LINE).finditer(text):
        group = line.lastgroup or 0
        value = line[group].removesuffix(",")
        if len(value) < 7 or rx(_SETTING).fullmatch(value) or rx(_PUBLIC_NAME).search(line["name"] or ""):
            continue
        if not line["name"] and rx(r"[\w.-]+[=:]").fullmatch(value) and not has_random_part(value):
            continue
        slug = rx(r"[a-z0-9]+(?:[-_./][a-z0-9]+)+|[a-z]+\d").fullmatch(value)
        phrase = line["name"] and rx(r"[a-z]{3,}(?:[ -][a-z]{3,}){3,}").fullmatch(value)
        distinct = has_random_part(value) or (is_mixed(value) and not slug and " " not in value) or phrase
        if distinct and (finding := judge(value, line.start(group), SECRET, Need.ANY)):
            yield finding._replace(spread=True)
