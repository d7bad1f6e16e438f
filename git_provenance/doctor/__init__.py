"""Looks for what would stop records being made, kept or shared. Uses no network."""

from __future__ import annotations

from git_provenance.doctor import records, refspecs, setup, transcripts
from git_provenance.doctor.finding import Finding
from git_provenance.errors import ProvenanceError
from git_provenance.git import Repo

# In the order in which their fixes can work: a lock must go before the journal can be stored.
_CHECKS = {
    "hooks": setup.hooks,
    "agents": setup.agent_sessions,
    "transcripts": transcripts.check,
    "writable": setup.writable,
    "settings": setup.team_settings,
    "locks": records.locks,
    "refspecs": refspecs.check,
    "refs": records.refs,
    "journal": records.journal,
    "drafts": records.waiting_drafts,
    "publishing": refspecs.publishing,
    "trailers": records.trailers,
}


def examine(repo: Repo, *, fix: bool = False) -> list[tuple[str, Finding]]:
    """Each check's name and findings. With `fix`, the safe repairs are made as they are found."""
    results = []
    for name, check in _CHECKS.items():
        try:
            findings = list(check(repo))
        except (ProvenanceError, OSError) as error:
            findings = [Finding("problem", str(error), "Put that right, then run doctor again.")]
        for finding in findings:
            if fix and finding.repair:
                try:
                    finding.repair()
                    finding.status = "fixed"
                except (ProvenanceError, OSError) as error:
                    finding.fix, finding.repair = f"The repair failed: {error}", None
            results.append((name, finding))
    return results
