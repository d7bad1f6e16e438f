"""The facts of a hand-off as the Markdown files that some teams keep."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from git_provenance.handoff.brief import Brief
from git_provenance.views.brief_text import goal_text, heading, reason_text
from git_provenance.views.markdown import escape

Files = dict[str, str]


def _handoff_layout(brief: Brief, _: str) -> Files:
    return {
        "HANDOFF.md": _page(
            brief,
            "Hand-off",
            _next_sections(brief),
            _state_sections(brief),
            _done_section(brief),
            _decision_sections(brief),
            _pointer_section(brief),
        )
    }


def _progress_layout(brief: Brief, _: str) -> Files:
    dated = [*brief.decisions, *brief.constraints]
    labels = {"rejected": "Rejected alternative", "constraint": "Constraint", "decision": "Decision"}
    rows = (
        f"| {escape(d.date)} | {labels.get(d.reason.get('kind', ''), 'Reason')} | {escape(d.reason.get('text', ''))} |"
        for d in dated
    )
    table = "\n".join(
        ["| Date | Kind | What and why |", "|---|---|---|", *(re.sub(r"`[^`]*`", _escape_bars, row) for row in rows)]
    )
    return {
        "PROGRESS.md": _page(
            brief,
            "Progress",
            _next_sections(brief),
            _state_sections(brief),
            _done_section(brief),
            _pointer_section(brief),
        ),
        "DECISIONS.md": _page(brief, "Decisions", table if dated else "None recorded."),
    }


def _session_layout(brief: Brief, folder: str) -> Files:
    timeline = _section("Commits, oldest first", brief.commits[::-1]) + _section("Steps done", brief.done)
    return {
        f"{folder}/session_state.md": _page(brief, "Session state", _state_sections(brief), _decision_sections(brief)),
        f"{folder}/timeline.md": _page(brief, "Timeline", timeline, _section("Last checks", brief.tests)),
        f"{folder}/files.md": _page(brief, "Files", _pointer_section(brief), _section("Check first", brief.drift)),
        f"{folder}/handoff.md": _page(brief, "Hand-off", _next_sections(brief)),
    }


LAYOUTS: dict[str, Callable[[Brief, str], Files]] = {
    "handoff": _handoff_layout,
    "progress": _progress_layout,
    "session": _session_layout,
}


def _escape_bars(code: re.Match[str]) -> str:
    return code[0].replace("|", "\\|")  # in a table, even a code span ends at a bar


def _page(brief: Brief, title: str, *parts: str) -> str:
    text = "\n\n".join([f"# {title}", f"{escape(heading(brief))}.", *(part.strip() for part in parts if part)])
    return text.replace("<!--", "<!\u2060--")  # a code span must not be able to end our block


def _section(title: str, items: Sequence[str]) -> str:
    lines = [f"- {escape(item)}" for item in items if item]
    return "\n".join([f"## {title}", "", *lines, "", ""]) if lines else ""


def _next_sections(brief: Brief) -> str:
    sections = {"Next": [brief.next or "Nothing is open."], "Check first": brief.drift, "Open": brief.open}
    sections |= {"Review points not reported fixed": brief.review_points}
    sections |= {"Flagged": brief.flags, "Blocked by": brief.blockers, "Traps": brief.traps}
    return "".join(_section(title, items) for title, items in sections.items())


def _state_sections(brief: Brief) -> str:
    sections = {"Goal": [goal_text(brief)], "Working on": [brief.subtask, brief.plan]}
    sections |= {"Last words": [brief.last_words], "Last command": [brief.last_command]}
    sections |= {"Known gaps": brief.caveats, "Assumed": brief.assumptions}
    sections |= {"Earlier goal (committed)": [brief.earlier_goal]}
    sections |= {"Last checks": brief.tests, "Skills loaded": brief.skills}
    return "".join(_section(title, items) for title, items in sections.items())


def _done_section(brief: Brief) -> str:
    return _section("Done", [*brief.commits, *brief.done])


def _decision_sections(brief: Brief) -> str:
    return _section("Key decisions", [*map(reason_text, brief.decisions[:15])]) + _section(
        "Constraints", [*map(reason_text, brief.constraints)]
    )


def _pointer_section(brief: Brief) -> str:
    return _section("Read first", [pointer for pointer in brief.pointers if not pointer.endswith(")")])
