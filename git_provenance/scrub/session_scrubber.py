"""The one gate between a raw session and anything that is stored or shown."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from git_provenance.core.session import Event, Slice, is_inside
from git_provenance.core.settings import Settings
from git_provenance.core.text import ANSI, well_formed
from git_provenance.scrub import Scrubber, is_secret_file, secret_files
from git_provenance.scrub.known import Secret


class SessionScrubber:
    """Learns the secrets of a whole session first, so that one seen anywhere is removed everywhere."""

    def __init__(self, events: Iterable[Event], policy: Settings, root: str = "", nested: Sequence[str] = ()) -> None:
        self._scrubber = Scrubber.of(policy)
        self._places = _places(root, nested, os.path.expanduser("~"))
        for event in events:
            self.learn(event)

    def learn(self, event: Event) -> list[Secret]:
        """Finds an event's secrets, and returns those that were not known yet."""
        known = self._scrubber.known
        before = len(known)
        self._learn(event)
        return list(known)[before:] if len(known) > before else []

    def add_secrets(self, secrets: Iterable[Secret]) -> None:
        for secret in secrets:
            self._scrubber.known.add(secret)

    def knows(self, values: Iterable[str]) -> bool:
        return all(value in self._scrubber.known for value in values)

    @property
    def redactions(self) -> dict[str, int]:
        return self._scrubber.redactions

    def recount(self) -> None:
        """`redactions` starts again from nothing."""
        self._scrubber.recount()

    def text(self, text: str) -> str:
        for pattern, replacement in self._places:
            text = pattern.sub(replacement, text)
        return self._scrubber.scrub(ANSI.sub("", well_formed(text))) if text else ""

    def strings(self, value: Any) -> Any:
        """Scrub each string in a document. Taking Markdown apart can join what scrubbing saw in pieces."""
        if isinstance(value, dict):
            return {key: self.strings(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.strings(item) for item in value]
        return self.text(value) if isinstance(value, str) else value

    def slice(self, piece: Slice) -> Slice:
        clean = {
            event: self.event(event)
            for event in (*piece.events, *piece.left_out, *piece.tree_runs)
            if event.kind != "context"
        }

        def each(events: Iterable[Event]) -> list[Event]:
            return [clean[event] for event in events if event in clean]

        def paths(saved: dict[str, float | None]) -> dict[str, float | None]:
            return {self.text(path): when for path, when in saved.items()}

        return replace(
            piece,
            earlier=each(piece.earlier),
            own=each(piece.own),
            closing=each(piece.closing),
            left_out=each(piece.left_out),
            tree_runs=each(piece.tree_runs),
            credited={clean[edit]: lines for edit, lines in piece.credited.items() if edit in clean},
            committed=frozenset(map(self.text, piece.committed)),
            unexplained=paths(piece.unexplained),
            unstaged=paths(piece.unstaged),
            base_changes=lambda when: paths(piece.base_changes(when)),
        )

    def event(self, event: Event) -> Event:
        clean = event.but(output="", added=[], removed=[], kept=[], replacements=[], moved_from="")
        for field in ("source", "subagent", "cwd", "name", "path"):
            setattr(clean, field, self.text(getattr(event, field)))
        clean.todos = [replace(todo, text=self.text(todo.text)) for todo in event.todos]
        clean.text = self.text(event.text)
        if event.kind == "edit" and is_inside(event.path) and not is_secret_file(event.path):
            clean.added, clean.removed = (self._lines(lines) for lines in (event.added, event.removed))
        elif event.kind == "command":
            clean.private = secret_files.named_by(event.text)
            if not (clean.private and secret_files.only_prints(event.text)):
                clean.output = self.text(secret_files.split_output(event.output)[0])
        elif event.kind == "subagent":
            clean.output = self.text(event.output)
        elif event.kind == "tool":
            clean.private = secret_files.named_in(event.text)
        return clean

    def _lines(self, lines: list[str]) -> list[str]:
        return self.text("\n".join(lines)).split("\n") if lines else []

    def _learn(self, event: Event) -> None:
        scrubber = self._scrubber
        secret = bool(event.path) and is_secret_file(event.path)
        for lines in (event.added, event.removed, event.kept):
            if lines:
                (scrubber.learn_secret_file if secret else scrubber.learn)("\n".join(lines))
        for text in (event.text, *(todo.text for todo in event.todos)):
            if text:
                scrubber.learn(text)
        if event.kind == "command":
            names_one = secret_files.named_by(event.text)
            secret = names_one and secret_files.only_prints(event.text)
        else:
            names_one = event.kind in ("tool", "context") and secret_files.named_in(event.text)
        if names_one:
            scrubber.learn_secret_file(
                secret_files.assignments(re.sub(r"</?[\w-]+>", "\n", f"{event.text}\n{event.output}"))
            )
        if secret:
            scrubber.learn_secret_file(event.output)
        elif event.output:
            scrubber.learn(event.output)
            if event.kind != "read" and (hidden := secret_files.split_output(event.output)[1]):
                scrubber.learn_secret_file(hidden)


def _places(root: str, nested: Sequence[str], home: str) -> list[tuple[re.Pattern[str], Any]]:
    """Rewrites that make paths relative: where a checkout lives is nobody else's business."""

    def spelled(path: str) -> str:
        short = ["~" + path[len(home) :]] if path.startswith(home + "/") else []
        return "(?:" + "|".join(map(re.escape, [path, *short])) + r")(?![\w-]|\.\w)"

    def relative(match: re.Match[str]) -> str:
        if match.string[match.start() - 1 : match.start()].isalnum():  # the tail of some other path
            return match[0]
        rest = match[1] or ""
        return rest if "/" in rest else f"./{rest}"

    if not root.strip("/"):
        return []
    others = [
        (re.compile(spelled(path)), lambda _, path=path: f"../worktrees/{posixpath.basename(path)}") for path in nested
    ]
    return [*others, (re.compile(spelled(root) + r"(?:/([\w./@+-]*))?"), relative)]
