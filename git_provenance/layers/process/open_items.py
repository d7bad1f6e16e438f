"""What a session left to do."""

from __future__ import annotations

import re

from git_provenance.core.record import Quote, quote
from git_provenance.core.session import Slice
from git_provenance.core.text import shorten

_MAX_ITEMS, _ITEM_LENGTH = 10, 200


def open_items(slice_: Slice) -> list[Quote]:
    """The unfinished items of the agent's last list, if it kept one during this work."""
    lists = [event for event in slice_.work + slice_.closing if event.kind == "todos" and event.outcome != "failed"]
    if not lists:
        return []
    last, todos = lists[-1], lists[-1].todos
    if last not in slice_.closing:
        # While git's hooks run, the item that ends in this very commit cannot have been ticked off yet.
        commits = [number for number, todo in enumerate(todos) if re.search(r"\bcommit\b", todo.text, re.I)]
        todos = todos[max(commits, default=-1) + 1 :]
    texts = [" ".join(todo.text.split()) for todo in todos if not todo.done]
    return [quote(shorten(text, _ITEM_LENGTH), last) for text in texts[:_MAX_ITEMS]]
