"""A stored slice, for reading."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from git_provenance.core import wording
from git_provenance.core.record_with_slice import Row
from git_provenance.core.text import inert, one_line
from git_provenance.views import markdown
from git_provenance.views.layout import Page

_CONTEXT = 2
_SPEAKERS = {"prompt": "user", "message": "agent"}


def is_at(row: Row, source: str, at: int) -> bool:
    return row["at"] == at and row.get("in", "").endswith(source) and bool(source) == ("in" in row)


def around(rows: Sequence[Row], source: str, at: int) -> list[Row]:
    found = [number for number, row in enumerate(rows) if is_at(row, source, at)]
    return list(rows[max(0, found[0] - _CONTEXT) : found[-1] + _CONTEXT + 1]) if found else []


def as_text(page: Page, rows: Sequence[Row], focus: tuple[str, int] | None = None) -> None:
    for row in rows:
        chosen = focus is not None and is_at(row, *focus)
        page.lines.append(page.paint(("▶ " if chosen else "") + _heading(row), "yellow" if chosen else "bold"))
        page.lines += [f"    {line}".rstrip() for line in _body(row)]
        page.gap()


def as_markdown(rows: Sequence[Row]) -> str:
    parts = []
    for row in rows:
        body = "".join(f"    {line}\n" for line in _body(row))  # an indented block cannot be closed from inside
        parts.append(f"### {markdown.escape(_heading(row))}\n\n{body}")
    return "\n".join(parts)


def _heading(row: Row) -> str:
    notes: list[str] = [
        _SPEAKERS.get(row["type"]) or row["type"],
        row.get("name", ""),
        row.get("path", ""),
        "(subagent)" if "subagent" in row else "",
        f"exit {row['exit_code']}" if row.get("exit_code") else row.get("outcome", ""),
    ]
    return one_line(" ".join([wording.reference({"at": row["at"], "in": row.get("in", "")}), *notes]))


def _body(row: Row) -> Iterator[str]:
    parts = [
        ("$ " if row["type"] == "command" else "") + row.get("text", ""),
        *(f"-{line}" for line in row.get("removed", [])),
        *(f"+{line}" for line in row.get("added", [])),
        *(f"[{'x' if todo['done'] else ' '}] {todo.get('text', '')}" for todo in row.get("todos", [])),
        row.get("output", "").rstrip(),
    ]
    for part in filter(None, parts):
        yield from inert(part.replace("\r\n", "\n").replace("\r", "\n")).split("\n")
