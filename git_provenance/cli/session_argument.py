"""The SESSION argument."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from git_provenance.core.errors import UsageError
from git_provenance.core.session import Session
from git_provenance.git.repository import Repo
from git_provenance.matching import session_loader

_SUGGESTIONS = 5


def sessions_named(repo: Repo, names: Sequence[str]) -> list[Session]:
    if "-" in names and sys.stdin.isatty():
        raise UsageError("`-` reads a transcript from standard input, but nothing is piped in.")
    try:
        found = [session_loader.by_name(repo, name) for name in dict.fromkeys(names)]
    except session_loader.NoSuchSession as error:
        # On demand: only this error lists sessions.
        from git_provenance.queries import session_list
        from git_provenance.views import session_table

        likely = session_list.list_overviews(repo, error.likely, _SUGGESTIONS, everywhere=error.share_prefix)
        hint = (
            f"Likely sessions:\n{session_table.sessions(likely, 100)}"
            if likely
            else "No session has worked in this repository."
        )
        raise UsageError(f"{error} {hint}".rstrip()) from None
    return list({session.id: session for session in found}.values())
