"""How a range of commits is put into words, the same in every format. Callers escape what these return."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from git_provenance.core import wording
from git_provenance.core.record import Check, Quote, Reason, Record
from git_provenance.core.text import count, shorten
from git_provenance.queries.commit_entries import MOST_RECORDS_SHOWN, CommitEntry, Totals

if TYPE_CHECKING:  # `log` does without the review's code
    from git_provenance.queries.review.findings import Finding

STATUS = {
    "failed": "tests failed",
    "stale": "tests stale",
    "unknown": "tests unknown",
    "none": "no tests recorded",
    "passed": "tests passed",
    "missing": "no record",
}
_LENGTH, _CHECKS, _COMMITS = 600, 3, 8


@dataclass
class Gist:
    """The part of a record that a digest shows, bounded, since a note can be of any size."""

    record: Record
    byline: str
    goal: str
    prompts: list[Quote]
    reasons: list[Reason]
    checks: list[tuple[Check, str, str]]  # each with its command and its outcome
    open: list[Quote]


def gists(entry: CommitEntry, most: int) -> Iterator[Gist]:
    for record in entry.records[:MOST_RECORDS_SHOWN]:
        intent = record.get("intent", {})
        checks = wording.telling_checks(record.get("verification", {}).get("checks", []), _CHECKS)
        prompts = intent.get("prompts", [])[:most]
        asked = {each.get("text") for each in prompts}  # a short prompt is often quoted as a constraint too
        reasons = [each for each in record.get("reasoning", []) if each.get("text") not in asked][:most]
        yield Gist(
            record,
            shorten_quote(wording.byline(record)),
            shorten_quote(intent.get("goal", {}).get("text", "")),
            [each | {"text": shorten_quote(each.get("text", ""))} for each in prompts],
            [each | {"text": shorten_quote(each.get("text", ""))} for each in reasons],
            [
                (c, shorten(wording.command(c), 120), shorten_quote(wording.outcome(c, record, entry.commit.tree)))
                for c in checks
            ],
            [each | {"text": shorten_quote(each.get("text", ""))} for each in record.get("open", [])[:most]],
        )


def shorten_quote(text: str) -> str:
    return shorten(text, _LENGTH)


def status(entry: CommitEntry) -> str:
    if entry.status:
        return STATUS[entry.status]
    return "record purged" if entry.purged else "unreadable note" if entry.problems else ""


def overview(totals: Totals) -> str:
    parts = [count(totals.commits, "commit")]
    if totals.agent_commits:
        parts[0] += f", {totals.agent_commits} by {shorten_quote(', '.join(list(totals.agents)[:4]))}"
    if totals.lines["by_agent"]:
        parts.append(f"agents wrote {totals.lines['by_agent']} of {count(totals.lines['added'], 'recorded line')}")
    return " · ".join(parts)


def tally(totals: Totals) -> list[tuple[str, str]]:
    """Each status that occurs, worst first, with how many commits have it."""
    labels = {"none": "with no tests recorded", "missing": "with no record"}
    order = ("failed", "missing", "stale", "unknown", "none", "passed")
    return [(name, f"{totals.statuses[name]} {labels.get(name, name)}") for name in order if totals.statuses[name]]


def other_commits(group: Sequence[Finding]) -> str:
    """What follows the text of a finding that further commits share."""
    others = [finding.commit.id[:7] for finding in group[1:]]
    return f" (also {wording.names(others, _COMMITS, whole=True)})" if others else ""


def all_clear(totals: Totals) -> str:
    """What to say when there is no finding. It must not read as "the tests passed"."""
    return "The records raise no warnings." if totals.recorded_commits else "No commit here has a record."
