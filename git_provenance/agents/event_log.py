"""The events of one conversation, as a reader comes upon them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from git_provenance.agents.format_changes import format_warning
from git_provenance.agents.tool_calls import Action, events_for
from git_provenance.agents.user_turns import summary_events, turn_events
from git_provenance.core.session import Event, Kind, Tokens
from git_provenance.core.text import count


class EventLog:
    def __init__(self, tools: Mapping[str, Action], cwd: str = "", subagent: str = "") -> None:
        """A `subagent` given here has a file or rows of its own."""
        self.events: list[Event] = []
        self.here = Event("tool", 0, subagent, subagent, cwd=cwd)  # the place and time of the record being read
        self._tools = tools
        self._odd: list[int] = []
        self._feedback: list[str] = []

    def move(self, at: int, time: float | None = None) -> None:
        self.here.at, self.here.time = at, time or self.here.time

    def new(self, kind: Kind, text: str = "") -> Event:
        here = self.here
        return Event(kind, here.at, here.source, here.subagent, here.time, here.cwd, text)

    def say(self, kind: Kind, text: str) -> None:
        if kind == "summary":
            self.events += summary_events(text, self.new(kind))
        elif text.strip():
            self.events.append(self.new(kind, text.strip()))

    def hear(self, *parts: str) -> None:
        """Takes a message in the user's role. Whoever prompts a subagent is not a person."""
        events = turn_events(parts, self.new("prompt"))
        if self.here.subagent or (events and self._is_feedback(events[-1].text)):
            self.say("context", "\n".join(parts))
        else:
            self.events += events

    def expect_feedback(self, reason: str) -> None:
        """A hook has held the agent back, and the harness will pass on its reason as if the user had typed it."""
        if reason.strip():
            self._feedback.append(reason.strip())

    def _is_feedback(self, words: str) -> bool:
        """The reasons of several hooks may come as one message."""
        rest = words
        for reason in self._feedback:
            rest = rest.replace(reason, "", 1)
        if rest.strip():
            self._feedback = self._feedback[-1:]  # words that a person had queued may go first
            return False
        self._feedback = [reason for reason in self._feedback if reason not in words]
        return True

    def usage(self, model: str, tokens: Tokens | None = None) -> None:
        if model or tokens:
            self.events.append(replace(self.new("usage"), name=model, tokens=tokens))

    def call(self, name: str, given: object) -> list[Event]:
        if not name:
            self.note_odd_record()
        made = events_for(self._tools.get(name), name, given, self.new("tool"))
        self.events += made
        return made

    def note_odd_record(self) -> None:
        """The record being read is of a kind that matters, but not in the shape that we know."""
        self._odd.append(self.here.at)

    def warnings(self, label: str) -> list[str]:
        kinds = {event.kind for event in self.events}
        if self._odd:
            places = count(len(set(self._odd)), "record")
            return [format_warning(label, f"could not understand {places}, first at {self._odd[0]}")]
        if not self.here.source and "prompt" not in kinds and kinds & {"message", "edit"}:
            return [format_warning(label, "the agent answers, but no prompt was found")]
        return []
