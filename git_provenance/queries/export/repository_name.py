"""A repository's name for exported rows: the same in every clone, and nothing private in it."""

from __future__ import annotations

import re

from git_provenance.git import remotes
from git_provenance.git.repository import Repo

# The user part is greedy, because an unescaped password may hold `@` or `/`.
_URL = re.compile(r"[a-z][a-z0-9+.-]*://(?:.*@)?(\[[^\]]*\]|[^/:]*)(?::\d*)?(/.*)", re.I)
_SCP = re.compile(r"(?:[^/]*@)?(\[[^\]]*\]|[^/:]{2,}):(?!:)(.*)")  # one letter would be a drive
_HOME = re.compile(r"(?:^|/)(?:~|(?:home|Users|root)/)")


def repository_name(repo: Repo) -> str:
    remote = "origin" if "remote.origin.url" in repo.config else remotes.default_remote_name(repo)
    url = repo.ask("remote", "get-url", "--", remote) if remote else None
    # Not the work tree's name, which differs between the work trees of one clone.
    folder = repo.common_dir if repo.common_dir.name != ".git" else repo.common_dir.parent
    return _name_from_url(url or "") or folder.name.removesuffix(".git")


def _name_from_url(url: str) -> str:
    if re.match(r"[\w+.-]+::", url):  # a remote helper's address may be a whole command line
        return ""
    found = (_URL if "://" in url else _SCP).fullmatch(url)
    if "://" in url and not found:
        return ""
    host, path = found.groups() if found else ("", url.replace("\\", "/"))
    path = re.split(r"[?#]", path)[0].strip("/").removesuffix(".git").strip("/")
    if not host or _HOME.search(path):
        path = path.rpartition("/")[2]
    return f"{host.lower()}/{path}".strip("/") if path.strip(".") else ""
