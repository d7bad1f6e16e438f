"""Knows which files exist to hold secrets, by their names."""

from functools import lru_cache

from git_provenance.scrub.lazy_patterns import compiled, word_set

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
        or (name == "environ" and compiled(r"/proc/\w+/environ$").search(path))
        or any(compiled(_FAMILIES[word]).fullmatch(name) for word in filter(name.__contains__, _FAMILIES))
    )
    return bool(named) and not compiled(_SAMPLE).search(name) and not compiled(_SOURCE).search(name)
