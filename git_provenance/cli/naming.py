"""The SESSION argument."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from git_provenance.capture import loading
from git_provenance.errors import UsageError
from git_provenance.git import Repo
from git_provenance.session import Session

_SUGGESTIONS = 5


def sessions_named(repo: Repo, names: Sequence[str]) -> list[Session]:
    if "-" in names and sys.stdin.isatty():
        raise UsageError("`-` reads a transcript from standard input, but nothing is piped in.")
    try:
        found = [loading.by_name(repo, name) for name in dict.fromkeys(names)]
    except loading.NoSuchSession as error:
        from git_provenance import overview
        from git_provenance.views import listing

        likely = overview.describe(repo, error.likely, _SUGGESTIONS, everywhere=error.share_prefix)
        hint = (
            f"Likely sessions:\n{listing.sessions(likely, 100)}"
            if likely
            else "No session has worked in this repository."
        )
        raise UsageError(f"{error} {hint}".rstrip()) from None
    return list({session.id: session for session in found}.values())
