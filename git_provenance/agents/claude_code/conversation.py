"""Turns the records of one Claude Code agent, main or subagent, into events."""

from __future__ import annotations

import re
from pathlib import Path

from git_provenance.agents.claude_code.tools import Tools, text_in_tag
from git_provenance.agents.event_history import rewind
from git_provenance.agents.json_values import Json, as_dict, as_dicts, as_int, as_text, joined_text
from git_provenance.agents.transcript import Transcript
from git_provenance.core.session import Event, Kind, Tokens
from git_provenance.core.timestamps import parse_time

# The harness adds these around or instead of what a person typed.
_INJECTED_TAG = re.compile(
    r"<(system-reminder|ide_\w+|local-command-\w+|bash-\w+|task-notification|user-prompt-submit-hook"
    r"|session-start-hook|teammate-message|tools-used-before-summary)\b[^>]{0,1000}>.*?(?:</\1>|\Z)",
    re.S,
)
_INJECTED_START = re.compile(
    r"\[Request interrupted by user|\w+ hook feedback|Caveat: The messages below|Base directory for this skill"
    r"|This session is being continued from|Unknown (?:skill|slash command)|\[Image[: ][^\]]*\]$"
)
_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")
_PLAN_FOOTER = "\nIf you need specific details from before exiting plan mode"


class Conversation:
    def __init__(self, saved_outputs: Path | None, subagent: str = "", source: str = "") -> None:
        self.events: list[Event] = []
        self.session_id = self.version = self.started_in = ""
        self.inline: dict[str, Conversation] = {}  # subagents that older versions log in the parent's file
        self.tools = Tools(saved_outputs)
        self._here = Event("tool", 0, source, subagent)  # the place and time of the record being read
        self._seen: set[str] = set()
        self._usage: dict[str, Event] = {}
        self._prompt_after: dict[str, Event] = {}
        self._queue: list[Event] = []
        self._slash: Event | None = None

    @classmethod
    def of(cls, transcript: Transcript, saved_outputs: Path | None, subagent: str = "") -> Conversation:
        conversation = cls(saved_outputs, subagent, source=subagent)
        for at, record in transcript.records():
            conversation.feed(at, record)
        return conversation

    def feed(self, at: int, record: Json) -> None:
        kind, here = record.get("type"), self._here
        if record.get("isSidechain") and not here.subagent:
            return self._inline_subagent(record.get("agentId")).feed(at, record)
        data = as_dict(record.get("data"))
        if kind == "progress" and data.get("type") == "agent_progress" and not here.source:
            outer = {key: record.get(key) for key in ("cwd", "timestamp")}
            return self._inline_subagent(data.get("agentId")).feed(at, outer | as_dict(data.get("message")))
        if uuid := as_text(record.get("uuid")):
            if uuid in self._seen:  # resuming can write earlier records again
                return None
            self._seen.add(uuid)
        here.at, here.time = at, parse_time(record.get("timestamp")) or here.time
        here.cwd = as_text(record.get("cwd")) or here.cwd
        self.started_in = self.started_in or here.cwd
        self.session_id = as_text(record.get("sessionId")) or self.session_id
        self.version = as_text(record.get("version")) or self.version
        if kind == "assistant":
            self._read_assistant(as_dict(record.get("message")))
        elif kind == "user":
            self._read_user(record)
        elif kind == "attachment":
            self._read_attachment(as_dict(record.get("attachment")))
        elif kind == "queue-operation":
            self._read_queue_operation(record)
        return None

    def _inline_subagent(self, agent_id: object) -> Conversation:
        name = as_text(agent_id) or "sidechain"
        if name not in self.inline:
            self.inline[name] = Conversation(self.tools.saved_outputs, name)
        return self.inline[name]

    def _new(self, kind: Kind, text: str = "") -> Event:
        here = self._here
        return Event(kind, here.at, here.source, here.subagent, here.time, here.cwd, text)

    def _say(self, kind: Kind, text: str) -> None:
        if text.strip():
            self.events.append(self._new(kind, text.strip()))

    def _read_assistant(self, message: Json) -> None:
        model = as_text(message.get("model"))
        if model == "<synthetic>":
            return
        self._count_tokens(message, model)
        self._say("message", as_text(message.get("content")))
        for block in as_dicts(message.get("content")):
            if block.get("type") == "text":
                self._say("message", as_text(block.get("text")))
            elif block.get("type") == "thinking":
                self._say("thinking", as_text(block.get("thinking")))
            elif block.get("type") == "tool_use":
                self.events.append(self.tools.call(block, self._new("tool")))

    def _count_tokens(self, message: Json, model: str) -> None:
        """Each block of a message repeats its usage, and only the last one is complete."""
        key = as_text(message.get("id")) or str(self._here.at)
        if key not in self._usage:
            self._usage[key] = self._new("usage").copy_with(name=model)
            self.events.append(self._usage[key])
        usage = as_dict(message.get("usage"))
        fresh, stored, cached, output = (max(as_int(usage.get(name)) or 0, 0) for name in _TOKENS)
        self._usage[key].tokens = Tokens(fresh + stored + cached, cached, output)

    def _read_user(self, record: Json) -> None:
        content = as_dict(record.get("message")).get("content")
        results = [block for block in as_dicts(content) if block.get("type") == "tool_result"]
        for block in results:
            if said := self.tools.result(block, as_dict(record.get("toolUseResult")), self._here.time):
                self._say("prompt", said)
        text = joined_text(content)
        slash, self._slash = self._slash, None
        if not results and (record.get("isMeta") or "<" in text):
            # What the user ran with `!` and what it printed come apart, but only together show a secret file.
            ran = self.events[-1].text if self.events and text.startswith("<bash-stdout>") else ""
            self._say("context", f"{ran if ran.startswith('<bash-input>') else ''}\n{text}")
        if record.get("isCompactSummary"):
            self._say("summary", text)
        elif record.get("isMeta"):
            if slash and not text.startswith("<"):  # it expanded to a prompt, so it is no built-in like /exit
                self.events += [slash, self._new("skill").copy_with(name=slash.text.split()[0].lstrip("/"))]
        elif not (results or self._here.subagent):
            self._add_typed_text(text, as_text(record.get("parentUuid")))

    def _add_typed_text(self, text: str, parent: str = "") -> None:
        if text.lstrip().startswith("<task-notification>"):
            return self._read_task_notice(text)
        if text.lstrip().startswith(("<command-name>", "<command-message>")):
            if name := text_in_tag(text, "command-name"):
                self._slash = self._new("prompt", f"{name} {text_in_tag(text, 'command-args')}".strip())
            return None
        words = _INJECTED_TAG.sub("…", text).partition(_PLAN_FOOTER)[0].strip("… \t\r\n")
        if not words or _INJECTED_START.match(words):
            return None
        if (earlier := self._prompt_after.get(parent)) and earlier in self.events:
            rewind(self.events, self.events.index(earlier))  # two prompts with one parent: a branch
        last = next((event for event in reversed(self.events) if event.kind == "prompt"), None)
        if not (last and last.name == "queued" and last.text == words):
            self._say("prompt", words)
            if parent:
                self._prompt_after[parent] = self.events[-1]
        return None

    def _read_task_notice(self, notice: str) -> None:
        """The event tells a read of the task's whole log from one that was made while the task still ran."""
        if log := self.tools.finish_background_task(notice):
            self.events.append(self._new("context").copy_with(path=log))

    def _read_attachment(self, attachment: Json) -> None:
        if attachment.get("type") == "file":  # named with @ in a prompt
            body = as_text(as_dict(as_dict(attachment.get("content")).get("file")).get("content"))
            self.events.append(self._new("read").copy_with(path=as_text(attachment.get("filename")), output=body))
        elif attachment.get("type") == "queued_command" and not attachment.get("isMeta"):
            text = joined_text(attachment.get("prompt"))
            if attachment.get("commandMode") == "task-notification":
                self._read_task_notice(text)
            elif attachment.get("commandMode") in ("prompt", None) and not self._here.subagent:
                self._add_typed_text(text)

    def _read_queue_operation(self, record: Json) -> None:
        """In older versions, words typed in mid-turn are only here: `remove` hands them to the model."""
        operation = record.get("operation")
        if operation == "enqueue":
            self._queue.append(self._new("prompt", joined_text(record.get("content")).strip()))
        elif operation == "popAll":
            self._queue.clear()
        elif self._queue:
            queued = self._queue.pop(0)
            if operation == "remove" and queued.text.startswith("<task-notification>"):
                self._read_task_notice(queued.text)
            elif operation == "remove" and queued.text and queued.text[0] not in "</":
                place = next((n for n in range(len(self.events), 0, -1) if self.events[n - 1].at < queued.at), 0)
                self.events.insert(place, queued.copy_with(name="queued"))
