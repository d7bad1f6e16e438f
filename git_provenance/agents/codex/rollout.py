"""Turns the records of one Codex rollout file into events."""

from __future__ import annotations

import re

from git_provenance.agents.codex.tools import Tools
from git_provenance.agents.event_history import rewind
from git_provenance.agents.json_values import Json, as_dict, as_int, as_list, as_text, joined_text
from git_provenance.agents.transcript import Transcript
from git_provenance.core.session import Event, Kind, Tokens
from git_provenance.core.timestamps import parse_time

_INJECTED = re.compile(
    r"<(?:environment_context|user_instructions|turn_aborted|user_shell_command|subagent_notification|skill"
    r"|hook_prompt|user_action|recommended_plugins|/?image)\b|# AGENTS\.md instructions|Warning: apply_patch was"
)
_IDE_REQUEST = re.compile(r"^#+ My request(?: for Codex)?:?[ \t]*$", re.M)
_SKILL = re.compile(r"<skill>\s*<name>([^<]+)</name>")
_SPEAKERS: dict[str, Kind] = {
    "UserMessage": "prompt",
    "user_message": "prompt",
    "user": "prompt",
    "AgentMessage": "message",
    "agent_message": "message",
    "assistant": "message",
    "Reasoning": "thinking",
    "agent_reasoning": "thinking",
    "Plan": "plan",
}


class Rollout:
    def __init__(self, source: str, subagent: str) -> None:
        self.meta: Json = {}
        self.window = 0
        self.events: list[Event] = []
        self.tools = Tools(self.events, self._new)
        self.subagents = self.tools.subagents
        self._here = Event("tool", 0, source, subagent)  # the place and time of the record being read
        self._model = ""
        self._running_total: Json = {}
        # Talk and token counts are each logged twice. The second stream serves only where the first is absent.
        self._duplicates: dict[Event, str] = {}

    @classmethod
    def of(cls, transcript: Transcript, source: str = "", subagent: str = "", before: int | None = None) -> Rollout:
        rollout = cls(source, subagent)
        for at, record in transcript.records():
            ordinal = as_int(record.get("ordinal"))
            if ordinal is not None and before is not None and ordinal >= before:
                break
            # A subagent's file opens with a copy of its parent's history.
            if ordinal is None or ordinal >= (as_int(rollout.meta.get("subagent_history_start_ordinal")) or 0):
                rollout._feed(at, record)
        rollout._drop_duplicates()
        return rollout

    def _feed(self, at: int, record: Json) -> None:
        kind, payload, here = record.get("type"), as_dict(record.get("payload")), self._here
        here.at, here.time = at, parse_time(record.get("timestamp")) or here.time
        if "payload" not in record:  # the first releases wrote a header and then bare items
            kind, payload = "response_item" if kind else "session_meta", record
        if kind == "session_meta" and not self.meta:
            self.meta, here.cwd = payload, as_text(payload.get("cwd"))
        elif kind == "turn_context":
            self._model, here.cwd = as_text(payload.get("model")), as_text(payload.get("cwd")) or here.cwd
            self.events.append(self._new("usage").copy_with(name=self._model))
        elif kind == "token_usage_record":
            self._add_usage(as_dict(payload.get("usage")))
        elif kind == "compacted":
            self._say("summary", as_text(payload.get("message")))
        elif kind == "event_msg":
            self._read_event(payload)
        elif kind == "response_item":
            self._read_response(payload)

    def _new(self, kind: Kind) -> Event:
        here = self._here
        return Event(kind, here.at, here.source, here.subagent, here.time, here.cwd)

    def _say(self, kind: Kind, text: str, may_be_duplicate: bool = False) -> None:
        text = _IDE_REQUEST.split(text)[-1].strip() if kind == "prompt" else text.strip()
        if text and not (kind == "prompt" and (self._here.subagent or _INJECTED.match(text))):
            self.events.append(self._new(kind).copy_with(text=text))
            if may_be_duplicate:
                self._duplicates[self.events[-1]] = kind

    def _add_usage(self, usage: Json, may_be_duplicate: bool = False) -> None:
        numbers = (max(as_int(usage.get(f"{key}_tokens")) or 0, 0) for key in ("input", "cached_input", "output"))
        self.events.append(self._new("usage").copy_with(name=self._model, tokens=Tokens(*numbers)))
        if may_be_duplicate:
            self._duplicates[self.events[-1]] = "usage"

    def _read_event(self, payload: Json) -> None:
        kind = as_text(payload.get("type"))
        self.window = as_int((as_dict(payload.get("info")) or payload).get("model_context_window")) or self.window
        if kind == "item_completed":
            item = as_dict(payload.get("item"))
            if speaker := _SPEAKERS.get(as_text(item.get("type"))):
                self._say(speaker, joined_text(item.get("content") or item.get("summary_text") or item.get("text")))
            else:
                self.tools.completed(item)
        elif kind in _SPEAKERS:
            self._say(_SPEAKERS[kind], as_text(payload.get("message") or payload.get("text")))
        elif kind == "token_count":
            # It repeats, and its total restarts on resume: count a request when the total moves.
            info = as_dict(payload.get("info"))
            if (total := as_dict(info.get("total_token_usage"))) and total != self._running_total:
                self._running_total = total
                self._add_usage(as_dict(info.get("last_token_usage")), may_be_duplicate=True)
        elif kind == "turn_aborted":
            self.tools.abort()
        elif kind == "thread_rolled_back":
            self._drop_duplicates()
            turns = [n for n, event in enumerate(self.events) if event.kind == "prompt"]
            if turns and (undone := as_int(payload.get("num_turns")) or 0) > 0:
                rewind(self.events, turns[-undone:][0])

    def _read_response(self, payload: Json) -> None:
        kind = as_text(payload.get("type"))
        if kind == "message" and (speaker := _SPEAKERS.get(as_text(payload.get("role")))):
            blocks = [joined_text([block]) for block in as_list(payload.get("content"))]
            for name in _SKILL.findall("".join(blocks)) if speaker == "prompt" else ():
                self.events.append(self._new("skill").copy_with(name=name))
            if speaker == "prompt":
                self._say("context", "\n".join(blocks))
            self._say(speaker, "\n".join(b for b in blocks if not _INJECTED.match(b.lstrip())), may_be_duplicate=True)
        elif kind == "reasoning":
            self._say("thinking", joined_text(payload.get("summary")), may_be_duplicate=True)
        elif kind.endswith("_call_output"):
            self.tools.output(payload)
        elif kind.endswith("_call"):
            self.tools.call(payload)

    def _drop_duplicates(self) -> None:
        """Once a kind has come from the first stream, drops its copies in the second, the one just before included."""
        kept: list[Event] = []
        live: set[str] = set()
        last_duplicate: dict[str, Event] = {}
        copies = set()
        for event in self.events:
            if event in self._duplicates:
                last_duplicate[event.kind] = event
                if event.kind in live:
                    continue
            elif event.kind not in live and (event.text or event.tokens):
                live.add(event.kind)
                twin = last_duplicate.get(event.kind)
                if twin and (twin.text, twin.tokens) == (event.text, event.tokens):
                    copies.add(twin)
            kept.append(event)
        self.events[:] = [event for event in kept if event not in copies]
