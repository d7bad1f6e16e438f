"""A record in the order in which things happened, and what it says about one hunk."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from git_provenance.core import wording
from git_provenance.core.record import Check, Cited, LineRange, Quote, Reason, Record
from git_provenance.core.record_with_slice import Row
from git_provenance.layers.sentences import content_words
from git_provenance.matching.line_ranges import bounds
from git_provenance.queries.review.page_diffs import Line

_MOST_REASONS = 3  # shown for one hunk
_MOST_QUOTES, _MOST_ITEMS = 50, 2000  # a note can be of any size, so what is compared is bounded
_END_OF_COMMAND = r" *(?:$|[|;&>]|2>)"


@dataclass
class Step:
    kind: str  # prompt, goal (one that the user did not type), edit or check
    text: str
    result: str = ""  # of a check; `earlier` or `exited` for a run whose outcome the record does not hold
    times: int = 1


@dataclass
class Why:
    record: Record
    prompt: Quote | None
    mark: str  # whose words the prompt is, if it is a goal that the user did not type
    reasons: list[Reason]
    edits: list[LineRange] = field(compare=False)
    lines: set[int] = field(compare=False)
    said: list[str]  # the agent's last words before each edit: transcript text, beyond the record


class RecordStory:
    """The record is enough. The slice, where it is at hand, adds earlier runs and places a subagent's work."""

    def __init__(self, record: Record, rows: Sequence[Row] = (), *, quoting: bool = False) -> None:
        self.record, self._rows, self._quoting = record, rows, quoting
        intent = record.get("intent", {})
        self._prompts = [prompt for prompt in (intent.get("goal"), *intent.get("prompts", [])) if prompt][:_MOST_QUOTES]
        quoted = wording.quoted_goal(record)
        self._goal_mark = quoted.mark if quoted else ""
        self._places: dict[tuple[str, int], tuple[int, int]] = {}
        session_line = 0
        for number, row in enumerate(rows):
            if "in" in row:
                self._places.setdefault((row["in"], row["at"]), (session_line, number))
            else:
                session_line = row["at"]
                self._places.setdefault(("", row["at"]), (session_line, 0))

    def _place_of(self, item: Cited) -> tuple[int, int] | None:
        """The item's line in the session's own file, then its turn in a subagent's. None if that is not known."""
        if "in" in item or "at" not in item:
            return self._places.get((item.get("in", ""), item.get("at", -1)))
        return item["at"], 0

    def timeline(self) -> tuple[list[Step], list[Step]]:
        """The steps in order, and those whose place is not known: a guess could put a pass after an edit."""
        steps = [(self._place_of(cited), step) for cited, step in self._cited_steps()]
        ordered = sorted(((place, step) for place, step in steps if place), key=lambda pair: pair[0])
        return _fold_repeats([step for _, step in ordered]), _fold_repeats([step for place, step in steps if not place])

    def explain_hunk(self, path: str, hunk: Sequence[Line]) -> list[Why]:
        """One `Why` for each prompt that led to lines of the hunk."""
        added = {line.number: line.text for line in hunk if line.mark == "+"}
        turns: dict[int, list[tuple[LineRange, set[int]]]] = {}
        for edit in self.record.get("lines", {}).get("files", {}).get(path, [])[:_MOST_ITEMS]:
            first, last = bounds(edit)
            if inside := {number for number in added if first <= number <= last}:
                place = self._place_of(edit)
                asked = [n for n, each in enumerate(self._prompts) if place and (self._place_of(each) or place) < place]
                turns.setdefault(max(asked, default=0), []).append((edit, inside))
        found = []
        for turn, parts in sorted(turns.items()):
            prompt = self._prompts[turn] if self._prompts else None
            edits = sorted((edit for edit, _ in parts), key=lambda edit: self._place_of(edit) or (0, 0))
            lines = {number for _, inside in parts for number in inside}
            code = " ".join([path.rpartition("/")[2], *(added[number] for number in lines)])
            said = list(dict.fromkeys(filter(None, map(self._last_words_before, edits))))[-_MOST_REASONS:]
            reasons = self._reasons_for(code, prompt, self._place_of(edits[-1]))
            found.append(Why(self.record, prompt, "" if turn else self._goal_mark, reasons, edits, lines, said))
        return found

    def _reasons_for(self, code: str, prompt: Quote | None, edit: tuple[int, int] | None) -> list[Reason]:
        """The reasons that share words with the code, or were given in the turn that wrote it."""
        names, start = content_words(code), (prompt and self._place_of(prompt)) or (0, 0)
        end = min((place for each in self._prompts if (place := self._place_of(each)) and place > start), default=None)
        scored = []
        for reason in self.record.get("reasoning", [])[:_MOST_QUOTES]:
            place = self._place_of(reason)
            if edit and place and end and place >= end:  # said in a later turn, so it did not shape this
                continue
            in_turn = bool(edit and place and start <= place)
            leads_to_it = bool(in_turn and edit and place and place < edit)
            score = len(names & content_words(reason.get("text", "")[:_MOST_ITEMS])) + in_turn + leads_to_it
            if score >= 2 and reason.get("text") != (prompt or {}).get("text"):
                scored.append((score, reason))
        return [reason for _, reason in sorted(scored, key=lambda pair: -pair[0])[:_MOST_REASONS]]

    def _last_words_before(self, edit: LineRange) -> str:
        said = ""
        for row in self._rows if self._quoting else ():
            if row.get("in") == edit.get("in"):
                if row["type"] == "edit" and row["at"] == edit.get("at"):
                    return said
                said = {"message": row.get("text", ""), "prompt": ""}.get(row["type"], said)
        return ""

    def _cited_steps(self) -> Iterator[tuple[Cited, Step]]:
        for turn, prompt in enumerate(self._prompts):
            yield prompt, Step("goal" if self._goal_mark and not turn else "prompt", prompt.get("text", ""))
        files = self.record.get("lines", {}).get("files", {})
        edits: dict[tuple[str, str, int], Cited] = {}
        for path, ranges in files.items():
            edits |= {(path, edit.get("in", ""), edit.get("at", 0)): _citation_of(edit) for edit in ranges}
        checks = self.record.get("verification", {}).get("checks", [])[:_MOST_ITEMS]
        yield from ((check, Step("check", check.get("command", ""), _result_of(check))) for check in checks)
        listed = {(check.get("in", ""), check.get("at")) for check in checks}
        for row in self._rows:
            where = row.get("in", ""), row["at"]
            if row["type"] == "edit" and row.get("path") in files and row.get("outcome") != "failed":
                edits[row["path"], *where] = _citation_of(row)
            elif row["type"] == "command" and where not in listed and (command := self._command_run_again(row, checks)):
                yield _citation_of(row), Step("check", command, "exited" if row.get("exit_code") else "earlier")
        yield from ((cited, Step("edit", path)) for (path, *_), cited in edits.items())

    def _command_run_again(self, row: Row, checks: Sequence[Check]) -> str:
        """The recorded command that this row is an earlier run of."""
        place = self._place_of(_citation_of(row)) or (0, 0)
        for check in checks:
            command = check.get("command")
            ran_again_later = check.get("runs", 1) > 1 and place < (self._place_of(check) or place)
            if command and ran_again_later and re.search(re.escape(command) + _END_OF_COMMAND, row.get("text", "")):
                return command
        return ""


def _citation_of(item: Row | LineRange) -> Cited:
    cited: Cited = {"at": item["at"]} if "at" in item else {}
    return cited | {"in": item["in"]} if "in" in item else cited


def _result_of(check: Check) -> str:
    return check["result"] if check.get("result") in ("passed", "failed") else "unknown"


def _fold_repeats(steps: list[Step]) -> list[Step]:
    runs = groupby(steps, key=lambda step: (step.kind, step.text, step.result))
    return [Step(*key, times=len(list(same))) for key, same in runs]
