"""`review`, `audit` and `log`, for a terminal."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import chain, repeat
from typing import TYPE_CHECKING

from git_provenance.core import wording
from git_provenance.core.text import count
from git_provenance.queries.commit_entries import CommitEntry, Totals
from git_provenance.views import range_wording
from git_provenance.views.layout import Page
from git_provenance.views.text_width import pad, shorten_to

if TYPE_CHECKING:  # `log` does without the review's code
    from git_provenance.queries.review.branch_review import BranchReview
    from git_provenance.queries.review.findings import Finding

_COLOURS = {"passed": "green", "failed": "red", "missing": "red", "stale": "yellow", "unknown": "yellow"}
_INDENT = " " * 9
_ITEMS, _LAST_YEAR = 3, 253_402_300_799


def review(page: Page, digest: BranchReview) -> None:
    _add_heading(page, digest)
    if digest.findings:
        page.row("Needs attention", style="bold")
        for group in digest.grouped_findings:
            finding, others = group[0], range_wording.other_commits(group)
            text = shorten_to(finding.text, 3 * page.width) + others
            page.row(text, tag=f"{finding.commit.id[:7]}  ", style=_colour_of(finding), at=finding.at)
    else:
        page.row(range_wording.all_clear(digest.totals))
    page.gap()
    goals: set[str] = set()
    for entry in digest.entries:
        if entry.records:
            page.gap()
        _add_title(page, entry)
        for gist in range_wording.gists(entry, _ITEMS):
            _add_gist(page, gist, goal_known=gist.goal in goals)
            goals.add(gist.goal)
            page.gap()


def audit(page: Page, digest: BranchReview) -> None:
    _add_heading(page, digest)
    for finding in digest.findings:
        tag = f"{finding.commit.id[:7]} {'error' if finding.fails else 'warning'}:".ljust(17)
        page.row(f"{finding.text} [{finding.code}]", tag=tag, style=_colour_of(finding))
    page.gap()
    for code, fix in {f.code: f.fix for f in digest.findings if f.fails and f.fix}.items():
        page.row(fix, tag=f"{code}:".ljust(10), style="dim")
    page.gap()
    errors = sum(finding.fails for finding in digest.findings)
    counts = f"{count(errors, 'error')}, {count(len(digest.findings) - errors, 'warning')}"
    page.row(f"Policy {'met' if digest.ok else 'not met'}: {counts}.", style="green" if digest.ok else "red")


def log(page: Page, entry: CommitEntry, matches: Sequence[tuple[str, str]]) -> None:
    _add_title(page, entry)
    if entry.records or entry.agents:
        date = datetime.fromtimestamp(min(entry.commit.authored, _LAST_YEAR), UTC).date()
        who = [wording.byline(record) for record in entry.records[:_ITEMS]] or entry.agents
        _add_indented_row(page, "", f"{date} · {'; '.join(who)}", limit=1, style="cyan")
    goals = (record.get("intent", {}).get("goal", {}).get("text", "") for record in entry.records[:_ITEMS])
    said = [("goal", goal) for goal in goals if goal]
    for label, text in dict.fromkeys([*said, *matches[:_ITEMS]]):
        _add_indented_row(page, label, text, limit=0 if (label, text) in matches else 2)
    if entry.records or entry.agents:
        page.gap()


def stats(page: Page, totals: Totals) -> None:
    lines, tokens = totals.lines, totals.tokens
    at_least = "at least " if totals.output_is_lower_bound else ""
    agents = ", ".join(f"{name} {number}" for name, number in totals.agents.most_common(8))
    judged = sum(totals.statuses.values())
    rows = {
        "Commits": f"{totals.commits:,}, {totals.recorded_commits:,} with a record",
        "By agents": _percentage(totals.agent_commits, totals.commits, "commits") + (f": {agents}" if agents else ""),
        "Lines": _percentage(lines["by_agent"], lines["added"], "added lines in commits with a record"),
        "Verified": _percentage(totals.statuses["passed"], judged, "commits by an agent or with a record"),
        "Tests": ", ".join(text for _, text in range_wording.tally(totals)) or "none recorded",
        "Tokens": f"{tokens['input']:,} in ({tokens['cached']:,} cached), {at_least}{tokens['output']:,} out",
        "Active time": "{} h {} min".format(*divmod(round(totals.duration_s / 60), 60)),
    }
    for label, text in rows.items():
        page.row(text, label=label)


def _percentage(part: int, whole: int, noun: str) -> str:
    """Rounded down, so that 100% means all."""
    return f"{100 * part // whole}% ({part:,} of {whole:,} {noun})" if whole > 0 else f"no {noun}"


def _add_heading(page: Page, digest: BranchReview) -> None:
    page.row(range_wording.overview(digest.totals), tag=f"{digest.span.name}  ", style="bold")
    if tally := range_wording.tally(digest.totals):
        page.row("Tests: " + ", ".join(text for _, text in tally))
    page.gap()


def _colour_of(finding: Finding) -> str:
    return "red" if finding.fails else "yellow"


def _add_title(page: Page, entry: CommitEntry) -> None:
    status = range_wording.status(entry)
    page.row(entry.commit.subject, tag=f"{entry.commit.id[:7]}  ", style="yellow", at=status, limit=1)
    if status and (colour := _COLOURS.get(entry.status or "")):
        page.lines[-1] = page.lines[-1].removesuffix(page.paint(status, "dim")) + page.paint(status, colour)


def _add_gist(page: Page, gist: range_wording.Gist, *, goal_known: bool) -> None:
    _add_indented_row(page, "", gist.byline, style="cyan")
    if gist.goal:
        _add_indented_row(page, "goal", gist.goal, limit=1 if goal_known else 4)
    for prompt in gist.prompts:
        _add_indented_row(page, "then", prompt["text"], limit=2)
    for reason in gist.reasons:
        by_model = " (a model's summary)" if reason.get("how") == "summarised" else ""
        _add_indented_row(page, reason.get("kind", "reason"), reason["text"] + by_model)
    for (check, command, outcome), label in zip(gist.checks, chain(["checks"], repeat(" ")), strict=False):
        _add_indented_row(
            page, label, f"{wording.MARKS.get(check.get('result', ''), '?')} {command} · {outcome}", limit=2
        )
    for todo in gist.open:
        _add_indented_row(page, "open", todo["text"], limit=2)


def _add_indented_row(page: Page, label: str, text: str, *, limit: int = 0, style: str = "") -> None:
    """Indented under a commit's subject."""
    inner = Page(page.width - len(_INDENT), page.colour)
    tag = label and pad(shorten_to(label.replace("-", " "), 10), 12)
    inner.row(range_wording.shorten_quote(text), tag=tag, style="dim" if tag else style, limit=limit)
    page.lines += [_INDENT + line for line in inner.lines]
