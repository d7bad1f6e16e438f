"""Labelled, wrapped rows for a terminal."""

from __future__ import annotations

from dataclasses import dataclass, field

from git_provenance.core.text import one_line
from git_provenance.views.text_width import pad, width_of, wrap

_STYLES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "cyan": "36"}
LABEL_WIDTH = 14


@dataclass
class Page:
    width: int = 80
    colour: bool = False
    lines: list[str] = field(default_factory=list)

    def paint(self, text: str, style: str) -> str:
        return f"\x1b[{_STYLES[style]}m{text}\x1b[m" if self.colour and style and text.strip() else text

    def gap(self) -> None:
        if self.lines and self.lines[-1]:
            self.lines.append("")

    def row(
        self, text: str, *, label: str | None = None, tag: str = "", style: str = "", at: str = "", limit: int = 0
    ) -> None:
        """`label` fills the left column, `tag` hangs before the text, `at` stands at the right edge.

        `limit` is the most lines to fill, or 0 for any number.
        """
        left = "" if label is None else pad(label, LABEL_WIDTH)
        tag, at = pad(one_line(tag), width_of(tag)), one_line(at)
        indent = width_of(left + tag)
        room = max(20, self.width - indent - (max(width_of(at), 5) + 1 if at else 0))
        parts = wrap(one_line(text[:20_000]), room, limit or None) or [""]
        for number, part in enumerate(parts):
            start = self.paint(left, "bold") + self.paint(tag, style) if number == 0 else " " * indent
            end = ""
            if at and number == 0:
                end = " " * max(1, self.width - indent - width_of(part) - width_of(at)) + self.paint(at, "dim")
            self.lines.append((start + (part if tag else self.paint(part, style)) + end).rstrip())

    def __str__(self) -> str:
        return "\n".join(self.lines).rstrip("\n") + "\n"
