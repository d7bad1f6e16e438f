"""Checks that agents' transcripts still read as they should."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from git_provenance import agents
from git_provenance.core.errors import ProvenanceError
from git_provenance.core.text import count
from git_provenance.git.repository import Repo
from git_provenance.setup.doctor.finding import Finding

_NEWEST = 3  # for each agent: a format changes with an update, so it shows in the latest sessions
_FIX = "Upgrade git-provenance, then run `git provenance attach SESSION REV` for the commits of that session."


def check(repo: Repo) -> Iterator[Finding]:
    read: Counter[str] = Counter()
    problems: list[str] = []
    for stored in agents.near(repo.worktrees):
        if read[name := stored.agent.NAME] < _NEWEST:
            read[name] += 1
            try:
                warnings = stored.read().warnings
            except (ProvenanceError, OSError) as error:
                warnings = [str(error)]
            problems += (f"{name} session {stored.id[:8]}: {warning}" for warning in warnings)
    yield from (Finding("warning", problem, _FIX) for problem in problems)
    if read and not problems:
        yield Finding("ok", f"Read {count(read.total(), 'recent session')} without trouble.")
