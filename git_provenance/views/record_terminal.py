"""A commit's records on one screen: warnings first, and the process folded to a line."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, repeat

from git_provenance.core import wording
from git_provenance.core.record import Reason, Record, worst_status
from git_provenance.views.layout import Page
from git_provenance.views.text_width import pad, shorten_in_middle, shorten_to, width_of

_COLOURS = {"passed": "green", "failed": "red"}
_VERDICTS = {"approve": "passed", "request-changes": "failed"}
_PROMPTS, _REASONS, _REASON_LINES, _CHECKS, _OPEN = 2, 5, 8, 4, 2
_WARNINGS = 30  # more than we ever record, but a fetched record can have thousands


def show(page: Page, commit: wording.Title, records: Sequence[Record], *, full: bool) -> None:
    page.row(commit.subject, tag=f"{commit.short_id}  ", style="yellow", limit=2)
    if len(records) > 1:
        page.row(f"{len(records)} records · tests: {worst_status(records)}")
        page.gap()
    hidden = 0
    for record in records:
        page.row(wording.byline(record), style="cyan", limit=4)
        page.gap()
        add_warnings(page, record)
        hidden += _add_layers(page, record, commit.tree, sharing_screen=0 if full else len(records))
        page.gap()
    if answers := wording.gate(records):
        page.row(answers, label="Gate")
        page.gap()
    if hidden:
        page.row(f"{hidden} more with --process; --at N shows where @N was said", style="dim")


def add_warnings(page: Page, record: Record) -> None:
    concerns = list(wording.warnings(record))
    for concern in concerns[:_WARNINGS]:
        page.row(concern.text, tag="! ", style="red", at=concern.at, limit=4)
    if more := len(concerns[_WARNINGS:]):
        page.row(f"and {more} more, which `show --format markdown` lists", tag="! ", style="red")
    page.gap()


def add_reasons(page: Page, items: Sequence[Reason], lines: int = 1000) -> int:
    """Stops once `lines` are filled, and returns how many it showed."""
    start = len(page.lines)
    for number, (reason, label) in enumerate(zip(items, _label_once("Reasoning"), strict=False)):
        if len(page.lines) - start >= lines:
            return number
        tag = pad(shorten_to(reason.get("kind", "").replace("-", " "), 10), 11)
        page.row(reason.get("text", ""), label=label, tag=tag, style="dim", at=wording.source(reason))
    return len(items)


def add_verification(page: Page, record: Record, tree: str, limit: int) -> None:
    """`limit` is how many checks to show, or 0 for all."""
    if not (layer := record.get("verification")):
        return
    checks, labels = layer.get("checks", []), _label_once("Verification")

    def row(result: str, text: str, at: str) -> None:
        tag, style = f"{wording.MARKS.get(result, '?' if result else '-')} ", _COLOURS.get(result, "yellow")
        page.row(text, label=next(labels), tag=tag, style=style, at=at, limit=2 if limit else 0)

    if layer.get("status") == "none":
        row("", "no tests ran", "")
    for check in wording.telling_checks(checks, limit) if limit else checks:
        command, outcome = wording.command(check), wording.outcome(check, record, tree)
        if limit:  # what tells one long test command from another is at its end
            command = shorten_in_middle(command, max(30, page.width - 25 - width_of(outcome)))
        row(check.get("result", "unknown"), f"{command} · {outcome}", wording.reference(check))
    for review in layer.get("reviews", [])[-limit:]:
        row(
            _VERDICTS.get(review.get("verdict", ""), ""),
            wording.review(review, notes=not limit),
            wording.reference(review),
        )
    for claim in () if limit else layer.get("claims", []):
        if claim.get("backed"):
            row("passed", f'"{claim.get("text", "")}" has a run behind it', wording.reference(claim))
    for said in () if limit else layer.get("unjudged_claims", []):
        row("unknown", f'"{said.get("text", "")}" is neither backed nor contradicted', wording.reference(said))


def _label_once(first: str) -> Iterator[str]:
    return chain([first], repeat(""))


def _add_layers(page: Page, record: Record, tree: str, sharing_screen: int) -> int:
    """Returns how many items are left out. `sharing_screen` is how many records must fit, or 0 for no limit."""

    def most(limit: int) -> int:
        return max(1, limit // sharing_screen) if sharing_screen else 1000

    intent, why, todos = record.get("intent", {}), record.get("reasoning", []), record.get("open", [])
    prompts, labels = intent.get("prompts", []), _label_once("Intent")
    if goal := intent.get("goal"):
        page.row(goal.get("text", ""), label=next(labels), at=wording.reference(goal), limit=most(4))
    elif "agent" in record and "process" in record and "intent" not in record:
        page.row("none recorded", label=next(labels), style="dim")
    for prompt in prompts[: most(_PROMPTS)]:
        text, at = prompt.get("text", ""), wording.reference(prompt)
        page.row(text, label=next(labels), tag="then: ", style="dim", at=at, limit=most(1))
    shown = add_reasons(page, why[: most(_REASONS)], most(_REASON_LINES))
    add_verification(page, record, tree, most(_CHECKS) if sharing_screen else 0)
    if "process" in record:
        page.row(wording.effort(record["process"]), label="Process")
    for name, text, at in () if sharing_screen else wording.details(record):
        page.row(text, label="", tag=name.ljust(11), style="dim", at=at)
    for todo, label in zip(todos[: most(_OPEN)], _label_once("Open"), strict=False):
        page.row(todo.get("text", ""), label=label, at=wording.reference(todo), limit=most(2))
    return len(prompts[most(_PROMPTS) :]) + len(why) - shown + len(todos[most(_OPEN) :])
