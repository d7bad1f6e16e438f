"""Labelled, wrapped rows for a terminal."""

from __future__ import annotations

from dataclasses import dataclass, field

from git_provenance.core.text import one_line
from git_provenance.views.text_width import pad, width_of, wrap

_STYLES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "cyan": "36"}
# All in columns.
_LABEL_WIDTH, _NARROW_INDENT = 14, 2
_NARROW_BELOW = 70
_USUAL_ROOM = 60  # for the text of a row; a limit on its lines is meant for this much
_LEAST_HANGING_ROOM = 32  # with less, the lines after the first are only indented a little
_LEAST_ROOM = 12  # with less on the first line, the reference or the tag gets a line of its own


@dataclass
class Page:
    width: int = 80
    colour: bool = False
    lines: list[str] = field(default_factory=list)

    @property
    def is_narrow(self) -> bool:
        """Whether there is no room for a column of labels."""
        return self.width < _NARROW_BELOW

    def paint(self, text: str, style: str) -> str:
        return f"\x1b[{_STYLES[style]}m{text}\x1b[m" if self.colour and style and text.strip() else text

    def gap(self) -> None:
        if self.lines and self.lines[-1]:
            self.lines.append("")

    def row(
        self, text: str, *, label: str | None = None, tag: str = "", style: str = "", at: str = "", limit: int = 0
    ) -> None:
        """`label` fills the left column, `tag` hangs before the text, `at` stands at the right edge.

        `limit` is the most lines to fill, or 0 for any number. One above 1 grows where lines are short.
        """
        left = "" if label is None else self._label_column(label)
        tag, at = pad(one_line(tag), width_of(tag)), one_line(at)
        text_style, margin = "" if tag else style, width_of(left)
        room = max(_LEAST_ROOM, self.width - margin)
        if tag and room - width_of(tag) < _LEAST_ROOM:
            self._add_lines(left, [self.paint(part, style) for part in wrap(tag, room, None)])
            left, tag = " " * margin, ""
        edge = max(width_of(at), 5) + 1 if at else 0
        is_at_beside = room - width_of(tag) - edge >= _LEAST_ROOM
        room -= edge if is_at_beside else 0
        hanging = width_of(tag) if room - width_of(tag) >= _LEAST_HANGING_ROOM else min(width_of(tag), _NARROW_INDENT)
        room -= hanging
        if limit > 1:
            limit = max(limit, limit * _USUAL_ROOM // room)
        first, *rest = wrap(one_line(text[:20_000]), room, limit or None, width_of(tag) - hanging) or [""]
        start = self.paint(tag, style) + self.paint(first, text_style)
        if at and is_at_beside:
            start += self._at_right_edge(at, margin + width_of(tag + first))
        self._add_lines(left, [start, *(" " * hanging + self.paint(part, text_style) for part in rest)])
        if at and not is_at_beside:
            self.lines.append(self._at_right_edge(at, 0))

    def _label_column(self, label: str) -> str:
        """On a narrow page the label becomes a heading, and the column an indent."""
        if not self.is_narrow:
            return pad(label, _LABEL_WIDTH)
        if label:
            self.lines.append(self.paint(label, "bold"))
        return " " * _NARROW_INDENT

    def _add_lines(self, left: str, lines: list[str]) -> None:
        for number, line in enumerate(lines):
            self.lines.append(((" " * width_of(left) if number else self.paint(left, "bold")) + line).rstrip())

    def _at_right_edge(self, at: str, filled: int) -> str:
        return " " * max(1, self.width - filled - width_of(at)) + self.paint(at, "dim")

    def __str__(self) -> str:
        return "\n".join(self.lines).rstrip("\n") + "\n"
