"""A commit's records as Markdown in which no link, image, mention or HTML from a transcript is live."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from git_provenance.core import wording
from git_provenance.core.record import Reason, Record
from git_provenance.core.text import one_line

_JOINER = "\u2060"  # invisible, and enough to keep a forge from linking what it splits


def escape(text: str) -> str:
    """Code spans stay code; everything else is literal."""
    parts = re.split(r"(?<!`)`([^`]+)`(?!`)", one_line(text))
    return "".join(code(part) if number % 2 else _escape_literal(part) for number, part in enumerate(parts))


def code(text: str) -> str:
    text = one_line(text)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"{fence}{text}{fence}" if text else ""


def _escape_literal(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]<>|~&$!#]|^[-+=]|(?<=^\d)[.)]", r"\\\g<0>", text)
    return re.sub(r"@|#|:(?=//)|\bwww(?=\.)|\bGH(?=-\d)", rf"\g<0>{_JOINER}", text, flags=re.I)


def show(commit: wording.Title, records: Sequence[Record], *, full: bool) -> str:
    lines = [f"## {code(commit.short_id)} {escape(commit.subject)}", ""]
    for record in records:
        lines += _record_lines(record, commit.tree, full=full)
    if answers := wording.gate(records):
        lines += [f"**Gate:** {escape(answers)}", ""]
    return "\n".join(lines)


def _record_lines(record: Record, tree: str, *, full: bool) -> Iterator[str]:
    yield from (escape(wording.byline(record)), "")
    for concern in wording.warnings(record):
        yield from (f"> **!** {escape(concern.text)} {code(concern.at)}".rstrip(), "")
    sections = {
        "Intent": _intent_items(record),
        "Reasoning": map(reason_item, record.get("reasoning", [])),
        "Verification": _verification_items(record, tree),
        "Process": _process_items(record, full=full),
        "Open": (_list_item(escape(todo.get("text", "")), wording.reference(todo)) for todo in record.get("open", [])),
    }
    for title, section in sections.items():
        if items := list(section):
            yield from (f"### {title}", "", *items, "")


def reason_item(item: Reason) -> str:
    kind = escape(item.get("kind", "reason").replace("-", " "))
    return _list_item(f"**{kind}:** {escape(item.get('text', ''))}", wording.source(item))


def _intent_items(record: Record) -> Iterator[str]:
    intent = record.get("intent", {})
    if goal := intent.get("goal"):
        yield _list_item(escape(goal.get("text", "")), wording.reference(goal))
    for prompt in intent.get("prompts", []):
        yield _list_item(f"then: {escape(prompt.get('text', ''))}", wording.reference(prompt))


def _verification_items(record: Record, tree: str) -> Iterator[str]:
    layer = record.get("verification", {})
    if status := layer.get("status"):
        yield f"- Tests: **{escape(status)}**"
    for check in layer.get("checks", []):
        mark, outcome = wording.MARKS.get(check.get("result", ""), "?"), wording.outcome(check, record, tree)
        yield _list_item(f"{mark} {code(wording.command(check))} {escape(outcome)}", wording.reference(check))
    for review in layer.get("reviews", []):
        yield _list_item(escape(wording.review(review, notes=True)), wording.reference(review))


def _process_items(record: Record, *, full: bool) -> Iterator[str]:
    if "process" in record:
        yield f"- {escape(wording.effort(record['process']))}"
    for name, text, at in wording.details(record) if full else ():
        yield _list_item(f"{name}: {escape(text)}", at)


def _list_item(text: str, at: str) -> str:
    return f"- {text} {code(at)}".rstrip()
