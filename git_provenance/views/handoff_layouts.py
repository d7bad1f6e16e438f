"""The facts of a hand-off as the Markdown files that some teams keep."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from git_provenance.views.brief import heading, reason
from git_provenance.views.markdown import escape

if TYPE_CHECKING:
    from git_provenance.handoff.brief import Brief

Files = dict[str, str]


def handoff(brief: Brief, _: str) -> Files:
    return {
        "HANDOFF.md": _page(
            brief, "Hand-off", _next(brief), _state(brief), _done(brief), _decided(brief), _pointers(brief)
        )
    }


def progress(brief: Brief, _: str) -> Files:
    dated = [*brief.decisions, *brief.constraints]
    labels = {"rejected": "Rejected alternative", "constraint": "Constraint", "decision": "Decision"}
    rows = (
        f"| {escape(d.date)} | {labels.get(d.reason.get('kind', ''), 'Reason')} | {escape(d.reason.get('text', ''))} |"
        for d in dated
    )
    table = "\n".join(
        ["| Date | Kind | What and why |", "|---|---|---|", *(re.sub(r"`[^`]*`", _in_cell, row) for row in rows)]
    )
    return {
        "PROGRESS.md": _page(brief, "Progress", _next(brief), _state(brief), _done(brief), _pointers(brief)),
        "DECISIONS.md": _page(brief, "Decisions", table if dated else "None recorded."),
    }


def session(brief: Brief, folder: str) -> Files:
    timeline = _section("Commits, oldest first", brief.commits[::-1]) + _section("Steps done", brief.done)
    return {
        f"{folder}/session_state.md": _page(brief, "Session state", _state(brief), _decided(brief)),
        f"{folder}/timeline.md": _page(brief, "Timeline", timeline, _section("Last checks", brief.tests)),
        f"{folder}/files.md": _page(brief, "Files", _pointers(brief), _section("Check first", brief.drift)),
        f"{folder}/handoff.md": _page(brief, "Hand-off", _next(brief)),
    }


LAYOUTS: dict[str, Callable[[Brief, str], Files]] = {"handoff": handoff, "progress": progress, "session": session}


def _in_cell(code: re.Match[str]) -> str:
    return code[0].replace("|", "\\|")  # in a table, even a code span ends at a bar


def _page(brief: Brief, title: str, *parts: str) -> str:
    text = "\n\n".join([f"# {title}", f"{escape(heading(brief))}.", *(part.strip() for part in parts if part)])
    return text.replace("<!--", "<!\u2060--")  # a code span must not be able to end our block


def _section(title: str, items: Sequence[str]) -> str:
    lines = [f"- {escape(item)}" for item in items if item]
    return "\n".join([f"## {title}", "", *lines, "", ""]) if lines else ""


def _next(brief: Brief) -> str:
    sections = {"Next": [brief.next or "Nothing is open."], "Check first": brief.drift, "Open": brief.open}
    sections |= {"Blocked by": brief.blockers, "Traps": brief.traps}
    return "".join(_section(title, items) for title, items in sections.items())


def _state(brief: Brief) -> str:
    sections = {"Goal": [brief.goal], "Working on": [brief.subtask, brief.plan], "Assumed": brief.assumptions}
    sections |= {"Last checks": brief.tests, "Skills loaded": brief.skills}
    return "".join(_section(title, items) for title, items in sections.items())


def _done(brief: Brief) -> str:
    return _section("Done", [*brief.commits, *brief.done])


def _decided(brief: Brief) -> str:
    return _section("Key decisions", [*map(reason, brief.decisions[:15])]) + _section(
        "Constraints", [*map(reason, brief.constraints)]
    )


def _pointers(brief: Brief) -> str:
    return _section("Read first", [pointer for pointer in brief.pointers if not pointer.endswith(")")])
