"""What needs a reviewer's attention, and which of it the policy refuses."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from git_provenance.core import evidence_gate, wording
from git_provenance.core.settings import FINDINGS, Settings
from git_provenance.core.text import count, shorten
from git_provenance.git.repository import Commit
from git_provenance.queries.commit_entries import CommitEntry

_CODE_BY_OPENING = {"Failed:": "failed", "Stale:": "stale", "Unknown:": "unknown", '"': "unbacked"}
_LONGEST_TEXT, _MOST_PER_RECORD = 400, 12  # a note can be of any size
_FIXES = {
    "failed": "fix the failure, run the check again and amend the commit",
    "invalid": "upgrade git-provenance, or repair the note with `git notes --ref=provenance edit COMMIT`",
    "missing": "its author publishes records with `git provenance sync`, and adds one with `git provenance attach`",
    "gate": "answer with `git provenance decide`, then `git provenance amend`",
    "stale": "check out the commit, then `git provenance run -- TEST-COMMAND` and `git provenance amend`",
}
_FIXES |= dict.fromkeys(("unbacked", "unknown", "untested"), _FIXES["stale"])


@dataclass(frozen=True)
class Finding:
    commit: Commit
    code: str
    text: str
    at: str
    fails: bool

    @property
    def fix(self) -> str:
        return _FIXES.get(self.code, "")


def list_findings(entries: list[CommitEntry], policy: Settings, *, strict: bool = False) -> list[Finding]:
    """Most serious first, then in the order of the commits."""
    found = [
        Finding(entry.commit, code, shorten(text, _LONGEST_TEXT), at, strict or code in policy.audit.fail_on)
        for entry in entries
        for code, text, at in dict.fromkeys(_findings_of(entry, policy))
    ]
    return sorted(found, key=lambda finding: (not finding.fails, FINDINGS.index(finding.code)))


def _findings_of(entry: CommitEntry, policy: Settings) -> Iterator[tuple[str, str, str]]:
    """Each finding's code, its text, and the position that it cites."""
    yield from (("invalid", f"Invalid: {problem}", "") for problem in entry.problems[:_MOST_PER_RECORD])
    if why := _why_missing(entry, policy):
        yield "missing", f"No record: {why}", ""
    if entry.purged:
        yield "purged", "Purged: a record of this commit was removed", ""
    for record in entry.records:
        for text, at in islice(wording.warnings(record, entry.commit.tree), _MOST_PER_RECORD):
            yield _code_of_warning(text), text, at
    if entry.records and (unanswered := evidence_gate.missing(entry.records, policy.gate)):
        yield "gate", f"Gate: no answer on {', '.join(unanswered)}", ""
    # Many good commits need no tests, so this is a finding only where the policy asks for them.
    if entry.status == "none" and "untested" in policy.audit.fail_on:
        yield "untested", "Untested: no test run is recorded", ""


def _code_of_warning(text: str) -> str:
    return next((code for opening, code in _CODE_BY_OPENING.items() if text.startswith(opening)), "flagged")


def _why_missing(entry: CommitEntry, policy: Settings) -> str:
    if entry.absent:
        return f"its message names {count(len(entry.absent), 'record')} not fetched or not published"
    if entry.status == "missing":
        return f"its message names {', '.join(entry.agents[:3])} as an author"
    if policy.audit.records == "all" and not (entry.records or entry.purged) and len(entry.commit.parents) < 2:
        return "the policy asks for one on every commit"
    return ""
