"""Turns an Aider session into events. It says which commands ran, but never how they ended."""

from __future__ import annotations

import re
import shlex
from bisect import bisect_right
from dataclasses import replace

from git_provenance.agents.aider.edit_blocks import split_answer
from git_provenance.agents.aider.history_file import Passage, local_time, passages, prompt_times, read_chats
from git_provenance.agents.event_log import EventLog
from git_provenance.agents.tool_calls import set_result
from git_provenance.agents.transcript import Transcript
from git_provenance.core.errors import ProvenanceError
from git_provenance.core.session import Event, Session, Tokens

_THINKING = re.compile(r"<(thinking-content-\w{1,64})>(.*?)(?:</\1>|\Z)", re.S)
_AMOUNT = re.compile(r"(\d{1,9}(?:\.\d{1,3})?)([kM]?) (sent|cache hit|received)")
# The command line is logged without its quotes, so this option's value runs up to the next one of Aider's.
_TEST_COMMAND = re.compile(r" --test-cmd[ =]((?:\S{0,500}python[\d.]{0,9} -m )?.+?)(?= --| -m |$)")


def read_session(transcript: Transcript, agent: str) -> Session:
    """Unless one session is asked for, the whole file counts as one."""
    chats = [chat for chat in read_chats(transcript) if transcript.session in ("", chat.id)]
    if not chats:
        raise ProvenanceError(f"cannot read {transcript.label}: the session is no longer in it.")
    path = transcript.path
    cwd = str(path.parent) if path and (path.parent / ".git").exists() else ""
    reader = _Conversation(EventLog({"run": "shell"}, cwd), prompt_times(path))
    for passage in passages([line for chat in chats for line in chat.lines]):
        reader.feed(passage)
    reader.end_answer()
    log = reader.log
    return Session(chats[0].id, agent, reader.version, cwd, events=log.events, warnings=log.warnings(transcript.label))


class _Conversation:
    def __init__(self, log: EventLog, typed: list[tuple[float, str]]) -> None:
        self.log, self.version = log, ""
        self._typed: dict[str, list[float]] = {}
        for when, line in sorted(typed):
            self._typed.setdefault(line, []).append(when)
        self._model = self._test_command = ""
        self._tests_itself = self._untested = False
        self._proposed: list[Event] = []

    def feed(self, passage: Passage) -> None:
        if not (text := "\n".join(passage.lines).strip()):
            return
        if passage.speaker != "aider":
            self.end_answer()
        self.log.move(passage.at)
        if passage.speaker == "start":
            self.log.move(passage.at, local_time(text))
            self._test_command, self._tests_itself = "", False
        elif passage.speaker == "user":
            self._read_user(text)
        elif passage.speaker == "aider":
            self.log.say("context", text)  # the command line is among these, with any key given on it
            self._read_note(text)
        else:
            self._read_answer(passage)

    def end_answer(self) -> None:
        """With `--auto-test`, the tests run after the edits and the commit. A pass leaves no trace."""
        if self._untested and self._tests_itself:
            self._add_command(self._test_command)
        self._untested, self._proposed = False, []

    def _read_user(self, text: str) -> None:
        log, first = self.log, text.partition("\n")[0].strip()
        times = self._typed.get(first, [])
        later = bisect_right(times, log.here.time or 0)
        log.move(log.here.at, times[later] if later < len(times) else None)
        command = re.fullmatch(r"(/[a-z-]+(?=\s|$)|!)\s*(.*)", text, re.S)
        if not command or command[1] in ("/ask", "/code", "/architect"):
            log.hear(command[2] if command else text.removeprefix("<blank>"))
        elif command[1] in ("/run", "!", "/test"):
            self._add_command(command[2] or (self._test_command if command[1] == "/test" else ""))
        else:
            log.say("context", text)

    def _read_answer(self, passage: Passage) -> None:
        log = self.log
        words, self._proposed = split_answer(passage.lines, replace(log.new("edit"), outcome="failed"))
        log.move(passage.at + next(n for n, line in enumerate(passage.lines) if line.strip()))
        for _, thought in _THINKING.findall(words):
            log.say("thinking", thought)
        log.say("message", _THINKING.sub("", words))
        log.events += self._proposed  # each counts once Aider says that it applied it

    def _read_note(self, text: str) -> None:
        log = self.log
        if found := re.fullmatch(r"Aider v(\S+)", text):
            self.version = found[1]
        elif found := re.match(r"(?:Main model|Models?): (\S+)", text):
            self._model = found[1]
        elif found := re.fullmatch(r"Added (?!\d+ lines? of output)(.+) to the chat(?: \(read-only\))?\.?", text):
            log.events.append(replace(log.new("read"), path=found[1]))
        elif text.startswith("Tokens: "):
            used = {
                what: round(float(n) * {"k": 1e3, "M": 1e6}.get(unit, 1)) for n, unit, what in _AMOUNT.findall(text)
            }
            log.usage(self._model, Tokens(*(used.get(what, 0) for what in ("sent", "cache hit", "received"))))
        elif found := re.fullmatch(r"Applied edit to (.+)", text):
            self._mark_applied(found[1])
        elif re.match(r"# The other \d+ SEARCH/REPLACE blocks? were applied", text):  # it does not say which
            set_result(self._proposed, "done", "", None)
        elif found := re.fullmatch(r"Commit ([0-9a-f]{7,64}) (.+)", text.partition("\n")[0]):
            # In git's words, which is how a session's own commits are recognised.
            call = log.call("run", {"command": f"git commit -m {shlex.quote(found[2])}"})
            set_result(call, "done", f"[HEAD {found[1]}] {found[2]}", None, 0)
        elif found := re.fullmatch(r"Running (.+)", text):
            self._add_command(found[1])
        elif text.startswith("Attempt to fix test errors?"):
            self._tests_itself = self._untested = True
        elif found := _TEST_COMMAND.search(text.partition("\n")[0]):
            self._test_command, self._tests_itself = found[1], " --auto-test" in text

    def _mark_applied(self, path: str) -> None:
        self._untested = True
        name = path.replace("\\", "/")
        edits = [edit for edit in self._proposed if f"/{name}".endswith("/" + edit.path.replace("\\", "/"))]
        if not edits:  # the file changed, but we cannot tell how
            self.log.note_odd_record()
            self.log.events += (edits := [self.log.new("edit")])
        for edit in edits:
            edit.path, edit.outcome = name, "done"

    def _add_command(self, command: str) -> None:
        if command:
            self.log.call("run", {"command": command})
