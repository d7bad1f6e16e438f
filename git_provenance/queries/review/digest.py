"""All that is known about a branch, for `review` and `audit`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from git_provenance.core.settings import Settings
from git_provenance.git.repository import Repo
from git_provenance.queries import entries
from git_provenance.queries.entries import Entry, Totals
from git_provenance.queries.review import commit_range, findings
from git_provenance.queries.review.commit_range import Span
from git_provenance.queries.review.findings import Finding


@dataclass
class Digest:
    span: Span
    policy: Settings
    entries: list[Entry]
    findings: list[Finding]
    totals: Totals

    @classmethod
    def of(cls, repo: Repo, span: Span, *, strict: bool = False) -> Digest:
        policy, found = commit_range.read_policy(repo, span), entries.read_entries(repo, span.commits)
        return cls(
            span, policy, found, findings.list_findings(found, policy, strict=strict), entries.count_totals(found)
        )

    @property
    def ok(self) -> bool:
        return not any(finding.fails for finding in self.findings)

    def as_json(self) -> dict[str, Any]:
        return {
            "range": {"name": self.span.name, "base": self.span.base, "head": self.span.head},
            "stats": vars(self.totals),
            "findings": [
                {
                    "commit": finding.commit.id,
                    "code": finding.code,
                    "level": "error" if finding.fails else "warning",
                    "message": finding.text,
                }
                for finding in self.findings
            ],
        }
