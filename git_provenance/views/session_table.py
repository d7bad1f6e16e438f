"""A list of sessions."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from git_provenance.core.text import count, one_line
from git_provenance.views.text_width import shorten_to

if TYPE_CHECKING:
    from git_provenance.queries.session_list import SessionOverview


def sessions(found: Sequence[SessionOverview], width: int) -> str:
    lines = []
    for each in found:
        when = datetime.fromisoformat(each.updated).astimezone().strftime("%Y-%m-%d %H:%M")
        wrote = f"  wrote {count(each.uncommitted_lines, 'uncommitted line')}" if each.uncommitted_lines else ""
        lines += [
            f"{one_line(each.id)}  {each.agent}  {when}{wrote}",
            f"    {shorten_to(one_line(each.prompt), max(20, width - 4))}",
        ]
    return "".join(f"{line}\n" for line in lines)
