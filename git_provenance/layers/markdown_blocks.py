"""The block structure of the Markdown that people and agents write. Each block's words stay as they were written."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import Any, Literal, NamedTuple

import pyromark

from git_provenance.layers.sentences import sentences

_LONGEST = 30_000  # characters; what follows is pasted material
_BLOCK_TAGS = frozenset(
    "Paragraph Heading BlockQuote CodeBlock List Item Table TableHead TableRow TableCell Rule".split()
)
# The parser is shown no tags or links, so that it takes no prompt for HTML or for a link's definition.
_WITHOUT_TAGS_AND_LINKS = bytes.maketrans(b"<[", b"((")
_LINE_START = re.compile(r"\n[ \t>]+")
_EMPHASIS = re.compile(r"(`[^`]*`)|(?<![\w*/])\*\*(?=\S)|(?<=[^\s/])\*\*(?![\w*/])")
_BOLD_LINE = re.compile(r"\*\*[^*\n]{1,80}\*\*:?")
_ITEM_NUMBER = re.compile(rb"\s*(\d*)")
_BOLD_LINE_LEVEL = 7  # below every real heading


class Block(NamedTuple):
    kind: Literal["heading", "paragraph", "item", "row"]
    text: str  # its words as written, with line breaks, and without bold marks
    heading: str = ""  # the heading or bold line that it stands under
    lead_in: str = ""  # the sentence that introduces its list, the item that it is nested in, or its table's header
    depth: int = 0  # how many lists it is in; for a heading, its level
    number: str = ""  # of an item in a numbered list


@lru_cache(maxsize=2048)
def blocks(markdown: str) -> tuple[Block, ...]:
    """Everything but the fenced code."""
    return tuple(_in_context(_parts(markdown[:_LONGEST])))


def _in_context(parts: Iterator[tuple[str, str]]) -> Iterator[Block]:
    heading = number = ""
    lead_ins = [""]  # the latest text at each depth of list
    cells: list[str] = []
    for part, source in parts:
        text, depth = _without_bold(source), len(lead_ins) - 1
        if part == "Item":
            number = source
            lead_ins.append("")
        elif part == "/Item":
            lead_ins.pop()
        elif part == "TableCell":
            cells.append("")
        elif part == "/TableHead":
            lead_ins[-1], cells = " | ".join(cells), []
        elif part == "/TableRow":
            yield Block("row", " | ".join(cells), heading, lead_ins[-1])
            cells = []
        elif cells and text:
            cells[-1] = text
        elif not text:
            continue
        elif part.isdigit() or (not depth and _BOLD_LINE.fullmatch(source)):
            heading, lead_ins[0] = text, ""
            yield Block("heading", text, depth=int(part) if part.isdigit() else _BOLD_LINE_LEVEL)
        elif depth:
            yield Block("item", text, heading, lead_ins[-2], depth, number)
            lead_ins[-1], number = lead_ins[-1] or text, ""
        else:
            yield Block("paragraph", text, heading)
            lead_ins[0] = sentences(text)[-1] if text.endswith((":", "?", "：")) else ""


def _parts(markdown: str, *, was_indented: bool = False) -> Iterator[tuple[str, str]]:
    """Where each block starts (`Item`, with its number) and ends (`/Item`), and between those the runs of text.

    A run of text comes as `Text`, or as the level of the heading that it is.
    """
    source = markdown.encode(errors="replace")  # the parser counts in bytes
    shown = source.translate(_WITHOUT_TAGS_AND_LINKS).decode()
    events = pyromark.events_with_range(shown, options=pyromark.Options.ENABLE_TABLES)
    opened, opening = "", b""
    for boundary, group in groupby(events, key=lambda event: _boundary(event[0])):
        spans = [slice(span["start"], span["end"]) for _, span in group]
        if boundary:
            for span in spans:
                opened, opening = boundary, source[span][:80]
                number = _ITEM_NUMBER.match(opening) if boundary == "Item" else None
                yield boundary, number[1].decode() if number else ""
        elif opened == "IndentedCode" and not was_indented:
            # Pasted prompts are often indented, which does not make them code.
            yield from _parts(textwrap.dedent(b"".join(source[span] for span in spans).decode()), was_indented=True)
        elif opened != "CodeBlock":
            text = _LINE_START.sub("\n", source[spans[0].start : spans[-1].stop].decode().replace("\r\n", "\n"))
            level = len(opening) - len(opening.lstrip(b"#")) if opened == "Heading" else 0  # 0 if it is underlined
            yield str(level) if level else "Text", text


def _boundary(event: Any) -> str:
    """`Item` for the start of an item, `/Item` for its end, and so on. Empty for what is within a run of text."""
    [(name, tag)] = event.items() if isinstance(event, dict) else [("Start", event)]
    if name not in ("Start", "End"):
        return ""
    if tag == {"CodeBlock": "Indented"}:
        return "IndentedCode"
    tag = next(iter(tag)) if isinstance(tag, dict) else tag
    return ("/" if name == "End" else "") + tag if tag in _BLOCK_TAGS else ""


def _without_bold(text: str) -> str:
    return (_EMPHASIS.sub(lambda match: match[1] or "", text) if "**" in text else text).strip()
