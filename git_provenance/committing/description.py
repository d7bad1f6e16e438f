"""Four lines for the commit message, since forges show messages and not notes."""

from __future__ import annotations

import re
from collections.abc import Sequence

from git_provenance.core import wording
from git_provenance.core.record import Record, worst_status
from git_provenance.core.text import one_line, shorten

_LENGTH = 200


def describe(records: Sequence[Record]) -> list[str]:
    goals = [goal.marked for goal in wording.goals(records)]
    rejected = [
        r.get("text", "") for record in records for r in record.get("reasoning", []) if r.get("kind") == "rejected"
    ]
    checks = [
        c for record in records for c in wording.telling_checks(record.get("verification", {}).get("checks", []), 2)
    ]
    status = worst_status(records)
    evidence = ["no tests ran" if status == "none" else f"tests {status}"]
    evidence += [f"{check.get('command', '')} ({wording.outcome(check)})" for check in checks]
    sessions = [f"{r['agent'].get('name', '')} {r.get('session', {}).get('id', '')}" for r in records if "agent" in r]
    parts = {"Task": goals, "Alternatives": rejected, "Evidence": evidence, "Session": sessions}
    return [
        f"{name}: {_inert_for_forges('; '.join(filter(None, texts))) or 'none recorded'}"
        for name, texts in parts.items()
    ]


def _inert_for_forges(text: str) -> str:
    """A forge acts on a message: it would notify @names, close "fixes #1", and obey "[skip ci]"."""
    text = re.sub(
        r"(?<![\w/])@(?=\w)|#(?=\d)|\bGH-(?=\d)|/(?:issues|pull)/(?=\d)", r"\g<0> ", shorten(one_line(text), _LENGTH)
    )
    return re.sub(r"(?i)\[([^\]]*(?:skip|no ci)[^\]]*)\]|\*\*\*(NO_CI)\*\*\*", r"(\1\2)", text)
