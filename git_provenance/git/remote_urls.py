"""Where a push really goes, spelt so that two URLs of one repository compare equal."""

from __future__ import annotations

import os
import re

from git_provenance.git.remotes import Remote
from git_provenance.git.repository import Repo

_UNNAMED = "provenance-unnamed-remote"
_URL = r"(?P<scheme>[^/]+)://(?:(?P<login>[^/]*)@)?(?P<host>[^/]*)(?P<path>.*)"
_USUAL_PORTS = {"http": ":80", "https": ":443", "ssh": ":22", "git": ":9418"}


def push_destination(repo: Repo, target: Remote) -> str:
    """Where one of `remotes.push_targets` leads, after `insteadOf` and `pushInsteadOf`. It holds no credential."""
    # Only `git remote` applies pushInsteadOf, and only to a remote, so the address is also listed as one.
    listed = repo.run("-c", f"remote.{_UNNAMED}.url={target.address}", "remote", "--verbose")
    rows = (line.removesuffix(" (push)").partition("\t") for line in listed.split("\n") if line.endswith(" (push)"))
    urls = {name: url for name, _, url in rows}
    return _normal_form(repo, urls.get(target.address) or urls.get(_UNNAMED) or target.address)


def _normal_form(repo: Repo, url: str) -> str:
    if url.startswith("file://") or not re.match(r"[^/]+:", url):
        url = os.path.realpath(repo.top / os.path.expanduser(url.removeprefix("file://")))
    elif parts := re.fullmatch(_URL, url):
        scheme = parts["scheme"].lower()
        host = parts["host"].lower().removesuffix(_USUAL_PORTS.get(scheme, ""))
        # Over ssh a path can depend on the user. Over HTTP the user's name and the query often hold a token.
        user = (parts["login"] or "").partition(":")[0] if "ssh" in scheme else ""
        path = parts["path"].partition("?")[0]
        url = f"{scheme}://{user}@{host}{path}" if user else f"{scheme}://{host}{path}"
    return url.rstrip("/").removesuffix(".git").rstrip("/")
