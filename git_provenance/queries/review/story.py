"""A record in the order in which things happened, and what it says about one hunk."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from git_provenance.core.captured import Row
from git_provenance.core.record import Check, Cited, LineRange, Quote, Reason, Record
from git_provenance.layers.prose import content_words
from git_provenance.matching.line_ranges import bounds
from git_provenance.queries.review.diffs import Line

_REASONS, _RIVALS, _MOST = 3, 50, 2000


@dataclass
class Step:
    kind: str  # prompt, edit or check
    text: str
    result: str = ""  # of a check; `earlier` or `exited` for a run whose outcome the record does not hold
    times: int = 1


@dataclass
class Why:
    record: Record
    prompt: Quote | None
    reasons: list[Reason]
    edits: list[LineRange] = field(compare=False)
    lines: set[int] = field(compare=False)
    said: list[str]  # the agent's last words before each edit: transcript text, beyond the record


class Story:
    """The record is enough. The slice, where it is at hand, adds earlier runs and places a subagent's work."""

    def __init__(self, record: Record, rows: Sequence[Row] = (), *, quoting: bool = False) -> None:
        self.record, self._rows, self._quoting = record, rows, quoting
        intent = record.get("intent", {})
        self._prompts = [prompt for prompt in (intent.get("goal"), *intent.get("prompts", [])) if prompt][:_RIVALS]
        self._places: dict[tuple[str, int], tuple[int, int]] = {}
        own = 0
        for number, row in enumerate(rows):
            own = own if "in" in row else row["at"]
            self._places.setdefault((row.get("in", ""), row["at"]), (own, number if "in" in row else 0))

    def place(self, item: Cited) -> tuple[int, int] | None:
        """Its line in the session's own file, then its turn in a subagent's. None if that is not known."""
        if "in" in item or "at" not in item:
            return self._places.get((item.get("in", ""), item.get("at", -1)))
        return item["at"], 0

    def timeline(self) -> tuple[list[Step], list[Step]]:
        """The steps in order, and those whose place is not known: a guess could put a pass after an edit."""
        steps = [(self.place(cited), step) for cited, step in self._steps()]
        ordered = sorted(((place, step) for place, step in steps if place), key=lambda pair: pair[0])
        return _folded([step for _, step in ordered]), _folded([step for place, step in steps if not place])

    def whys(self, path: str, hunk: Sequence[Line]) -> list[Why]:
        """One for each prompt that led to lines of the hunk."""
        added = {line.number: line.text for line in hunk if line.mark == "+"}
        turns: dict[int, list[tuple[LineRange, set[int]]]] = {}
        for edit in self.record.get("lines", {}).get("files", {}).get(path, [])[:_MOST]:
            first, last = bounds(edit)
            if inside := {number for number in added if first <= number <= last}:
                place = self.place(edit)
                asked = [n for n, each in enumerate(self._prompts) if place and (self.place(each) or place) < place]
                turns.setdefault(max(asked, default=0), []).append((edit, inside))
        found = []
        for turn, parts in sorted(turns.items()):
            prompt = self._prompts[turn] if self._prompts else None
            edits = sorted((edit for edit, _ in parts), key=lambda edit: self.place(edit) or (0, 0))
            lines = {number for _, inside in parts for number in inside}
            code = " ".join([path.rpartition("/")[2], *(added[number] for number in lines)])
            said = list(dict.fromkeys(filter(None, map(self._said, edits))))[-_REASONS:]
            found.append(
                Why(self.record, prompt, self._reasons(code, prompt, self.place(edits[-1])), edits, lines, said)
            )
        return found

    def _reasons(self, code: str, prompt: Quote | None, edit: tuple[int, int] | None) -> list[Reason]:
        """Those that share words with the code, or were given in the turn that wrote it."""
        names, start = content_words(code), (prompt and self.place(prompt)) or (0, 0)
        end = min((place for each in self._prompts if (place := self.place(each)) and place > start), default=None)
        scored = []
        for reason in self.record.get("reasoning", [])[:_RIVALS]:
            place = self.place(reason)
            if edit and place and end and place >= end:  # said in a later turn, so it did not shape this
                continue
            in_turn = bool(edit and place and start <= place)
            leads_to_it = bool(in_turn and edit and place and place < edit)
            score = len(names & content_words(reason.get("text", "")[:_MOST])) + in_turn + leads_to_it
            if score >= 2 and reason.get("text") != (prompt or {}).get("text"):
                scored.append((score, reason))
        return [reason for _, reason in sorted(scored, key=lambda pair: -pair[0])[:_REASONS]]

    def _said(self, edit: LineRange) -> str:
        said = ""
        for row in self._rows if self._quoting else ():
            if row.get("in") == edit.get("in"):
                if row["type"] == "edit" and row["at"] == edit.get("at"):
                    return said
                said = {"message": row.get("text", ""), "prompt": ""}.get(row["type"], said)
        return ""

    def _steps(self) -> Iterator[tuple[Cited, Step]]:
        yield from ((prompt, Step("prompt", prompt.get("text", ""))) for prompt in self._prompts)
        files = self.record.get("lines", {}).get("files", {})
        edits = {(path, e.get("in", ""), e.get("at", 0)): _cited(e) for path, each in files.items() for e in each}
        checks = self.record.get("verification", {}).get("checks", [])[:_MOST]
        yield from ((check, Step("check", check.get("command", ""), _result(check))) for check in checks)
        listed = {(check.get("in", ""), check.get("at")) for check in checks}
        for row in self._rows:
            where = row.get("in", ""), row["at"]
            if row["type"] == "edit" and row.get("path") in files and row.get("outcome") != "failed":
                edits[row["path"], *where] = _cited(row)
            elif row["type"] == "command" and where not in listed and (command := self._rerun(row, checks)):
                yield _cited(row), Step("check", command, "exited" if row.get("exit_code") else "earlier")
        yield from ((cited, Step("edit", path)) for (path, *_), cited in edits.items())

    def _rerun(self, row: Row, checks: Sequence[Check]) -> str:
        """The recorded command that this row is an earlier run of."""
        place = self.place(_cited(row)) or (0, 0)
        repeated = (c for c in checks if c.get("runs", 1) > 1 and place < (self.place(c) or place))
        commands = (check["command"] for check in repeated if check.get("command"))
        return next((c for c in commands if re.search(rf"{re.escape(c)} *(?:$|[|;&>]|2>)", row.get("text", ""))), "")


def _cited(item: Row | LineRange) -> Cited:
    cited: Cited = {"at": item["at"]} if "at" in item else {}
    return cited | {"in": item["in"]} if "in" in item else cited


def _result(check: Check) -> str:
    return check["result"] if check.get("result") in ("passed", "failed") else "unknown"


def _folded(steps: list[Step]) -> list[Step]:
    runs = groupby(steps, key=lambda step: (step.kind, step.text, step.result))
    return [Step(*key, times=len(list(same))) for key, same in runs]
