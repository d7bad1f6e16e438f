"""Ties a log that the agent read later to the checks that wrote it: by `>` or `tee`, or as the agent's own file.

A read is judged as if one shell line had run the check and then printed the log, so that all the rules on exit codes
and on what `tail` or `grep` may have cut apply to it.
"""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from git_provenance.core.session import SHELL, Event, Slice
from git_provenance.core.shell_lines import Step, directory_after_cd, steps
from git_provenance.git.commit_args import git_call
from git_provenance.layers.verification.checks import check_runs_in
from git_provenance.layers.verification.checks.check_run import CheckRun, CustomChecks
from git_provenance.layers.verification.checks.command_tree import Node, parse_command_tree

_READERS = ("cat", "tail", "head", "sed", "awk", "less", "grep", "egrep", "fgrep", "rg")
# These may share a line with a read, since nothing that they print can pass for a runner's words.
_BYSTANDERS = "cd sleep wait echo printf true : test [ [[ for break ls wc date ps pgrep kill rm".split()
_GIT_BYSTANDERS = ("add", "commit", "status", "push")
_LINE_NUMBER = r" *(\d{1,9})(?:→|\t|\| ?|[.:] ?|-|$)"
_READ_TOOL_LINES = 2000  # where agents' tools stop unasked
_UNKNOWN_FILTER = "| filter"
_STAND_IN = "saved-output"  # names a log that no `>` in the check's own line names


@dataclass
class _Log:
    writer: Event
    commands: set[str]  # the checks that wrote to it
    redirected_to: str = ""  # the word after `>`, if that is how they did
    has_ended: bool = False  # the agent was told that the writer, a background task, is over


class _Read(NamedTuple):
    log: _Log
    line: str  # shell commands that print what was seen
    output: str


def follow_output(events: list[Event], slice_: Slice, custom: CustomChecks) -> None:
    """Replaces each command whose result a later read shows by a copy with that output, and notes its checks."""
    places = {event: place for place, event in enumerate(events)}
    for reader, read in _reads_of_logs(events, slice_, custom):
        writer = read.log.writer
        known = events[places[writer]]
        runs = _merge_runs(slice_.check_runs[known], _judge_read(reader, read, slice_, custom), read.log.commands)
        if runs != slice_.check_runs[known]:
            outcome = "done" if writer.outcome == "pending" else writer.outcome
            followed = writer.copy_with(output=read.output, outcome=outcome)
            events[places[writer]], slice_.check_runs[followed] = followed, runs


def _reads_of_logs(events: Sequence[Event], slice_: Slice, custom: CustomChecks) -> Iterator[tuple[Event, _Read]]:
    logs: dict[str, _Log] = {}  # by absolute path, or by name alone for the agent's own files, whose names are unique
    for event in events:
        path = _absolute(event.path, slice_.root)
        if event.kind == "context" and (log := _log_at(path, logs)):
            for each in logs.values():
                each.has_ended |= each.writer is log.writer
        elif event.is_edit and (log := logs.get(path)):
            if (event.source, event.at) != (log.writer.source, log.writer.at):
                del logs[path]
        elif event.kind == "command" and slice_.check_runs[event]:
            _note_logs(event, logs, slice_, custom)
        elif logs and event.outcome == "done" and event.output.strip() and event.name != SHELL:
            if event.kind == "command" and (read := _shell_read(event, logs, slice_.root)):
                yield event, read
            elif event.kind in ("read", "tool") and (log := _log_at(path, logs)):
                yield event, _tool_read(event, log)


def _absolute(path: str, folder: str) -> str:
    return posixpath.normpath(directory_after_cd(folder, path or "."))


def _log_at(path: str, logs: dict[str, _Log]) -> _Log | None:
    return logs.get(path) or logs.get(posixpath.basename(path))


def _note_logs(writer: Event, logs: dict[str, _Log], slice_: Slice, custom: CustomChecks) -> None:
    tree = parse_command_tree(writer.text, "", custom)
    folder = _absolute(writer.cwd, slice_.root)
    for node in filter(lambda node: node.check, tree.leaves()):
        command = slice_.relative_paths(" ".join(node.step.typed))
        for word, appends in _files_written(node):
            path = _absolute(word, _absolute(node.step.cwd, folder))
            if appends or "$" in posixpath.basename(word) or word.startswith("/dev/"):
                logs.pop(path, None)  # it may also hold an earlier run, or be another file by the time it is read
                continue
            if path not in logs or logs[path].writer is not writer:
                logs[path] = _Log(writer, set(), word if word in node.writes else "")
            logs[path].commands.add(command)
    if writer.path:
        logs[posixpath.basename(writer.path)] = _Log(writer, {run.command for run in slice_.check_runs[writer]})


def _files_written(check: Node) -> Iterator[tuple[str, bool]]:
    """Each file that gets the check's output, and whether that is appended."""
    for step in check.pipes:
        if step.program == "tee":
            appends = "-a" in step.words or "--append" in step.words
            yield from ((word, appends) for word in step.words[1:] if not word.startswith("-"))
    if check.writes:
        yield check.writes[-1], check.appends


def _shell_read(event: Event, logs: dict[str, _Log], root: str) -> _Read | None:
    """None unless all that the line prints of any file is from one log."""
    log, parts, is_piped = None, [], False
    for step in steps(event.text):
        words = step.words + step.reads
        if step.program in _READERS and not is_piped:
            folder = _absolute(step.cwd, _absolute(event.cwd, root))
            named = _log_at(_absolute(words[-1], folder), logs)
            if not named or (log and named is not log) or step.writes or _names_several_files(words):
                return None
            log, words = named, [*words[:-1], named.redirected_to or _STAND_IN]
        elif not (is_piped or _is_bystander(step)):
            return None
        is_piped = step.then == "|"
        parts.append(shlex.join(words) + (" | " if is_piped else "\n"))
    if not log:
        return None
    numbers_lines = any(re.match(r"nl\b|(?:cat|[ef]?grep|rg)\b.* -[a-zA-Z]*n\b", part) for part in parts)
    return _Read(log, "".join(parts), _without_line_numbers(event.output)[0] if numbers_lines else event.output)


def _names_several_files(words: Sequence[str]) -> bool:
    operands = [word for word in words[1:] if not re.match(r"[-+]|\d+$", word)]
    if posixpath.basename(words[0]) in ("cat", "tail", "head", "less"):
        return len(operands) > 1
    return len(operands) > 2 + max(words.count("-e") - 1, 0)  # the others take a pattern or a script first


def _is_bystander(step: Step) -> bool:
    call = git_call(step.words)
    return call.subcommand in _GIT_BYSTANDERS if call else step.program in _BYSTANDERS


def _tool_read(event: Event, log: _Log) -> _Read:
    """A read has a `text` only if it was limited to some lines. Any other tool, such as a search, shows some."""
    output, numbers = _without_line_numbers(event.output)
    line = f"cat {shlex.quote(log.redirected_to or _STAND_IN)}"
    if event.kind != "read" or event.text or output.count("\n") + 1 >= _READ_TOOL_LINES:
        line += f" {_UNKNOWN_FILTER}"
    elif numbers and numbers[0] > 1:
        line += f" | tail -n +{numbers[0]}"
    return _Read(log, line, output)


def _without_line_numbers(text: str) -> tuple[str, list[int]]:
    """The text and its lines' numbers, if most lines start with one and these rise. Otherwise the text as it is."""
    lines = text.split("\n")
    marks = [re.match(_LINE_NUMBER, line) for line in lines]
    numbers = [int(mark[1]) for mark in marks if mark]
    if 2 * len(numbers) < sum(map(bool, lines)) or numbers != sorted(set(numbers)):
        return text, []
    return "\n".join(line[mark.end() :] if mark else line for line, mark in zip(lines, marks, strict=True)), numbers


def _judge_read(reader: Event, read: _Read, slice_: Slice, custom: CustomChecks) -> list[CheckRun]:
    log, writer = read.log, read.log.writer
    script = f"{{ {writer.text}\n}}" + ("" if log.redirected_to else f" > {_STAND_IN}")
    ended_before = log.has_ended or bool(writer.ended and reader.time and writer.ended <= reader.time)
    if ended_before and writer.outcome != "pending":
        script += f"\nwriter_status=$?\n{read.line}\nexit $writer_status"
        as_one_line = writer.copy_with(text=script, output=read.output)
    else:
        outcome = "interrupted" if writer.outcome == "interrupted" else "done"
        as_one_line = writer.copy_with(text=f"{script} &\n{read.line}", output=read.output, outcome=outcome)
        as_one_line.exit_code = None
    return check_runs_in(slice_.with_relative_paths(as_one_line), custom)


def _merge_runs(known: list[CheckRun], later: list[CheckRun], writers: set[str]) -> list[CheckRun]:
    """`later` is what one read shows of the line's checks, of which only `writers` wrote what was read."""
    # A failure that was put down to another check of the line may really be a writer's.
    doubts_passes = any(run.result == "failed" and run.command not in writers for run in later)
    seen = {(run.command, run.cwd): run for run in later if run.command in writers}
    merged = []
    for run in known:
        new = seen.get((run.command, run.cwd))
        merged.append(new if new and _says_more(new, run) and not (doubts_passes and new.result == "passed") else run)
    return merged


def _says_more(new: CheckRun, old: CheckRun) -> bool:
    if old.result == "failed":
        return new.result == "failed" and (len(new.failing), len(new.counts)) > (len(old.failing), len(old.counts))
    if new.result == "unknown":  # an exit code of 0 does not stand against a whole log in which no test ran
        reach = new.reach
        return bool(reach and reach.whole and reach.formats and not (reach.good or new.counts.get("passed")))
    return new.result != old.result or (bool(new.counts) and not old.counts) or new.kind != old.kind
