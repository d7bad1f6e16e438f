"""Turns the records of one Claude Code agent, main or subagent, into events."""

from __future__ import annotations

from pathlib import Path

from git_provenance.agents.claude_code.tools import Tools, text_in_tag
from git_provenance.agents.event_history import rewind
from git_provenance.agents.json_values import Json, as_dict, as_dicts, as_int, as_text, joined_text, text_parts
from git_provenance.agents.transcript import Transcript
from git_provenance.agents.user_turns import summary_events, turn_events
from git_provenance.agents.wrappers import users_words
from git_provenance.core.session import PLAN, Event, Kind, Tokens
from git_provenance.core.timestamps import parse_time

_PEOPLE = (None, "human", "channel", "unclassified")  # a record's origins; a channel relays a chat app
_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


class Conversation:
    def __init__(self, saved_outputs: Path | None, subagent: str = "", source: str = "") -> None:
        self.events: list[Event] = []
        self.session_id = self.version = self.started_in = ""
        self.inline: dict[str, Conversation] = {}  # subagents that older versions log in the parent's file
        self.tools = Tools(saved_outputs)
        self._here = Event("tool", 0, source, subagent)  # the place and time of the record being read
        self._began: float | None = None
        self._advice: dict[tuple[str, int], Event] = {}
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
        self._began = self._began or here.time
        here.cwd = as_text(record.get("cwd")) or here.cwd
        self.started_in = self.started_in or here.cwd
        self.session_id = as_text(record.get("sessionId")) or self.session_id
        self.version = as_text(record.get("version")) or self.version
        if kind == "assistant":
            self._read_assistant(as_dict(record.get("message")), self._is_copy(record))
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

    def _is_copy(self, record: Json) -> bool:
        """Whether a fork has this answer from its parent: it names that session, or is older than the file."""
        if self._here.subagent:
            return False
        asked_in = as_dict(record.get("forkedFrom")).get("sessionId") or record.get("requestSessionId")
        return asked_in != self.session_id if asked_in else (self._here.time or 0) < (self._began or 0)

    def _read_assistant(self, message: Json, is_copy: bool) -> None:
        model = as_text(message.get("model"))
        if model == "<synthetic>":
            return
        self._count_tokens(message, model, is_copy)
        self._say("message", as_text(message.get("content")))
        for block in as_dicts(message.get("content")):
            if block.get("type") == "text":
                self._say("message", as_text(block.get("text")))
            elif block.get("type") == "thinking":
                self._say("thinking", as_text(block.get("thinking")))
            elif block.get("type") == "tool_use":
                self.events.append(self.tools.call(block, self._new("tool")))

    def _count_tokens(self, message: Json, model: str, is_copy: bool) -> None:
        """Each block of a message repeats its usage, and only the last one is complete."""
        key = as_text(message.get("id")) or str(self._here.at)
        if key not in self._usage:
            self._usage[key] = self._new("usage").copy_with(name=model)
            self.events.append(self._usage[key])
        if is_copy:  # the parent has paid for it
            return
        usage = as_dict(message.get("usage"))
        self._usage[key].tokens = _tokens(usage)
        for number, step in enumerate(as_dicts(usage.get("iterations"))):
            if step.get("type") == "advisor_message":  # another model's, and not in the answer's own counts
                if (key, number) not in self._advice:
                    self._advice[key, number] = self._new("usage").copy_with(subagent="advisor")
                    self.events.append(self._advice[key, number])
                advice = self._advice[key, number]
                advice.name, advice.tokens = as_text(step.get("model")), _tokens(step)

    def _read_user(self, record: Json) -> None:
        content = as_dict(record.get("message")).get("content")
        results = [block for block in as_dicts(content) if block.get("type") == "tool_result"]
        for block in results:
            if said := self.tools.result(block, as_dict(record.get("toolUseResult")), self._here.time):
                self.events += turn_events([said], self._new("prompt"))
        parts = text_parts(content)
        text = "\n".join(parts)
        slash, self._slash = self._slash, None
        if record.get("isCompactSummary"):
            self.events += summary_events(text, self._new("summary"))
        elif results:
            return
        elif text.startswith("<bash-stdout>"):
            # What the user ran with `!` and what it printed come apart, but only together show a secret file.
            ran = self.events[-1].text if self.events else ""
            self._say("context", f"{ran if ran.startswith('<bash-input>') else ''}\n{text}")
        else:
            self._read_turn(parts, record)
        if slash and record.get("isMeta") and not text.startswith(("<local-command-", "<system-reminder>")):
            # The command expanded to a prompt, so it is no built-in like /exit.
            self.events += [slash, self._new("skill").copy_with(name=slash.text.split()[0].lstrip("/"))]

    def _read_turn(self, parts: list[str], marks: Json) -> None:
        """Takes a message in the user's role. `marks` is the record or attachment, which may say who wrote it."""
        text = "\n".join(parts).strip()
        from_person = _is_from_person(marks) and not self._here.subagent
        is_command = text.startswith(("<command-name>", "<command-message>"))
        if from_person and not is_command:
            self._add_turn(turn_events(parts, self._new("prompt")), marks)
        else:
            self._say("context", text)
        if text.startswith("<task-notification>"):
            self._read_task_notice(text)
        elif from_person and is_command and (name := text_in_tag(text, "command-name")):
            self._slash = self._new("prompt", f"{name} {users_words([text_in_tag(text, 'command-args')])}".strip())

    def _add_turn(self, events: list[Event], marks: Json) -> None:
        if events and (prompt := events[-1]).kind == "prompt":
            plan = as_text(marks.get("planContent")).strip()
            if plan and plan in prompt.text and prompt.name != PLAN:  # handed over in words that we do not know
                events = [events[0].copy_with(kind="context"), prompt]
                prompt.name, prompt.text = PLAN, plan
            parent = as_text(marks.get("parentUuid"))
            if (earlier := self._prompt_after.get(parent)) and earlier in self.events:
                rewind(self.events, self.events.index(earlier))  # two prompts with one parent: a branch
            last = next((event for event in reversed(self.events) if event.kind == "prompt"), None)
            if last and last.name == "queued" and last.text == prompt.text:
                events.pop()
            elif parent:
                self._prompt_after[parent] = prompt
        self.events += events

    def _read_task_notice(self, notice: str) -> None:
        """The event tells a read of the task's whole log from one that was made while the task still ran."""
        if log := self.tools.finish_background_task(notice):
            self.events.append(self._new("context").copy_with(path=log))

    def _read_attachment(self, attachment: Json) -> None:
        if attachment.get("type") == "file":  # named with @ in a prompt
            body = as_text(as_dict(as_dict(attachment.get("content")).get("file")).get("content"))
            self.events.append(self._new("read").copy_with(path=as_text(attachment.get("filename")), output=body))
        elif attachment.get("type") == "queued_command":
            self._read_turn(text_parts(attachment.get("prompt")), attachment)

    def _read_queue_operation(self, record: Json) -> None:
        """In older versions, words typed in mid-turn are only here: `remove` hands them to the model."""
        operation = record.get("operation")
        if operation == "enqueue":
            self._queue.append(self._new("prompt", joined_text(record.get("content")).strip()))
        elif operation == "popAll":
            self._queue.clear()
        elif self._queue:
            queued = self._queue.pop(0)
            if operation == "remove":
                self._add_queued(queued)

    def _add_queued(self, queued: Event) -> None:
        if queued.text.startswith("<task-notification>"):
            self._read_task_notice(queued.text)
        if queued.text.startswith("/"):  # a command has a record of its own when it runs, and so has a summary
            return
        events = turn_events([queued.text], queued.copy_with(name="queued"))
        place = next((n for n in range(len(self.events), 0, -1) if self.events[n - 1].at < queued.at), 0)
        self.events[place:place] = [event for event in events if event.kind != "summary"]


def _tokens(usage: Json) -> Tokens:
    fresh, stored, cached, output = (max(as_int(usage.get(name)) or 0, 0) for name in _TOKENS)
    return Tokens(fresh + stored + cached, cached, output)


def _is_from_person(marks: Json) -> bool:
    origin = as_dict(marks.get("origin")).get("kind")
    if marks.get("isMeta") or marks.get("promptSource") == "system":
        return origin == "channel"
    return origin in _PEOPLE and marks.get("commandMode") in ("prompt", None)
