"""What the hooks add to a commit that no agent had a part in, and to a rebase.

All 1,000 sessions ran in this repository within the last month, and a hundred of them edited each file that the commit
changes. What the hooks add is the commit's time with them less its time without. The median would hide the commits that
look enough like a session's work for its transcript to be read, so the mean is given too. A rebase's cost for each
commit is the difference between rebasing 31 commits and rebasing one.
"""

import json
import keyword
import os
import random
import re
import statistics
import time
import uuid
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from benchmarks.speed.bench import Bench, Cost, Row, against, ms
from benchmarks.speed.work import library

SESSIONS, FILES, DAYS = 1000, 40, 29
EDITED, LINES = 4, 20  # files that a session edits, and lines that it adds to each
READ = 6  # files that it reads, which bring it to about 100 kB
REBASED = 30
_NAME = re.compile(rf"\b(?!(?:self|{'|'.join(keyword.kwlist)})\b)[a-z_]{{4,}}\b")


class Project:
    """A month of sessions, Claude Code's and Codex's by turns. Each added code to a few files, and it was committed."""

    def __init__(self, bench: Bench) -> None:
        self.bench, self.repo, self._random = bench, bench.repository("by-hand"), random.Random(0)
        self.files: dict[str, list[str]] = {f"app/module_{number}.py": self.code() for number in range(FILES)}
        self._numbers = count()
        start = time.time() - DAYS * 86400
        history = [self._commit(start, list(self.files))]
        for number in range(SESSIONS):
            when = start + (number + 1) * (DAYS * 86400 - 7200) / SESSIONS
            edits = {name: self.code() for name in self._random.sample(list(self.files), EDITED)}
            (self._codex if number % 2 else self._claude)(when, edits)
            for name, lines in edits.items():
                self.files[name] = (lines + self.files[name])[:600]
            history.append(self._commit(when + 60, list(edits)))
        bench.run(self.repo, "git", "fast-import", "--quiet", "--force", stdin="".join(history))
        bench.run(self.repo, "git", "reset", "-q", "--hard")
        bench.run(self.repo, "git", "reflog", "expire", "--expire=now", "--all")
        self.by_hand(hooks=False)

    def code(self, size: int = LINES) -> list[str]:
        """Real code with names of its own. Lines such as `else:` and `return None` stay common to all."""
        at, mark = self._random.randrange(len(library()) - size), f"{self._random.getrandbits(16):x}"
        return [_NAME.sub(rf"\g<0>_{mark}", line) for line in library()[at : at + size]]

    def by_hand(self, *, hooks: bool = True) -> Cost:
        """Adds and removes lines in three of the files that the sessions edited."""
        for name in self._random.sample(list(self.files), 3):
            lines = self.files[name]
            at = self._random.randrange(len(lines) - 2)
            lines[at : at + 2] = self.code(8)
            (self.repo / name).write_text("\n".join(lines) + "\n")
        self.bench.run(self.repo, "git", "add", "-A")
        cost = self.bench.time(self.repo, *_git(hooks), "commit", "-qm", f"Change {next(self._numbers)}")
        if "Provenance-Id" in self.bench.run(self.repo, "git", "log", "-1"):
            raise RuntimeError("a hand-made commit got a record")
        return cost

    def _commit(self, when: float, names: list[str]) -> str:
        head = f"commit refs/heads/main\ncommitter Bench <bench@example.com> {int(when)} +0000\ndata 5\nWork\n"
        texts = {name: "\n".join(self.files[name]) + "\n" for name in names}
        return head + "".join(f"M 644 inline {n}\ndata {len(text.encode())}\n{text}" for n, text in texts.items())

    def _claude(self, when: float, edits: dict[str, list[str]]) -> None:
        name = str(uuid.uuid4())
        calls = [("Read", {"file_path": path}, text) for path, text in self._reads()]
        for path, lines in edits.items():
            old = self.files[path][0]
            change = {"file_path": str(self.repo / path), "old_string": old, "new_string": "\n".join([*lines, old])}
            calls.append(("Edit", change, "Updated."))
        turns: list[tuple[str, object]] = [("user", "Rework the modules")]
        for number, (tool, given, output) in enumerate(calls):
            turns.append(("assistant", [{"type": "tool_use", "id": f"t{number}", "name": tool, "input": given}]))
            turns.append(("user", [{"type": "tool_result", "tool_use_id": f"t{number}", "content": output}]))
        records = [
            {"type": role, "uuid": f"u{n}", "parentUuid": f"u{n - 1}" if n else None, "sessionId": name}
            | {"cwd": str(self.repo), "message": {"role": role, "content": content}}
            for n, (role, content) in enumerate(turns)
        ]
        folder = self.bench.home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(self.repo))
        _write(folder / f"{name}.jsonl", when, records)

    def _codex(self, when: float, edits: dict[str, list[str]]) -> None:
        name, day = str(uuid.uuid4()), datetime.fromtimestamp(when, UTC)
        items: list[dict] = [{"type": "UserMessage", "content": [{"type": "text", "text": "Rework the modules"}]}]
        for path, text in self._reads():
            command = ["/bin/bash", "-lc", f"cat {path}"]
            items.append({"type": "CommandExecution", "command": command, "aggregated_output": text, "exit_code": 0})
        for path, lines in edits.items():
            diff = f"@@ -0,0 +1,{len(lines)} @@\n" + "".join(f"+{line}\n" for line in lines)
            changes = {str(self.repo / path): {"type": "update", "unified_diff": diff}}
            items.append({"type": "FileChange", "status": "completed", "changes": changes})
        meta = {"id": name, "cwd": str(self.repo), "base_instructions": {"text": "\n".join(library()[:400])}}
        records = [{"type": "session_meta", "payload": meta}]
        records += [{"type": "event_msg", "payload": {"type": "item_completed", "item": item}} for item in items]
        file = f"{day:%Y/%m/%d}/rollout-{day:%Y-%m-%dT%H-%M-%S}-{name}.jsonl"
        _write(self.bench.home / ".codex/sessions" / file, when, records)

    def _reads(self) -> list[tuple[str, str]]:
        names = self._random.sample(list(self.files), READ)
        return [(str(self.repo / name), "\n".join(self.files[name][:400])) for name in names]


def measure(bench: Bench) -> Iterator[Row]:
    project = Project(bench)
    setting_up = bench.time(project.repo, "git", "provenance", "init")
    floor, plain, hooked = bench.side_by_side(bench.floor, lambda: project.by_hand(hooks=False), project.by_hand)
    yield against(f"Added to a hand-made commit, with {SESSIONS:,} old sessions", _less(hooked, plain), floor, 0.6)
    turns = [(bench.floor(), project.by_hand(hooks=False), project.by_hand()) for _ in range(4 * bench.rounds)]
    floor, plain, hooked = map(_mean, zip(*turns, strict=True))
    yield against(f"The same, as the mean of {len(turns)} different commits", _less(hooked, plain), floor, 0.6)

    def after_a_session() -> Cost:
        max((bench.home / ".codex/sessions").rglob("*.jsonl")).touch()
        return project.by_hand()

    floor, plain, hooked = bench.side_by_side(bench.floor, lambda: project.by_hand(hooks=False), after_a_session)
    yield against("The same, when a session has changed since the last commit", _less(hooked, plain), floor, 2)
    for cache in (project.repo / ".git/provenance/cache").iterdir():
        cache.unlink()
    yield against("The same, with the cache deleted", _less(project.by_hand(), plain), floor, None)
    yield against("`init`, which fills that cache", setting_up, floor, None)

    def rebasing(commits: int, *, hooks: bool) -> Cost:
        return bench.time(project.repo, *_git(hooks), "rebase", "-q", "--force-rebase", f"HEAD~{commits}")

    trials = [lambda c=c, h=h: rebasing(c, hooks=h) for c in (1, 1 + REBASED) for h in (False, True)]
    plain_one, one, plain_many, many = bench.side_by_side(*trials)
    once = _less(one, plain_one)
    each = _less(_less(many, plain_many), once)
    measured = f"{each.cpu / REBASED * 1000:.1f} ms CPU; {ms(once.wall)} once, when the rebase ends"
    yield Row("Added to each commit of a rebase", measured, each.wall / REBASED * 1000, " ms")


def _git(hooks: bool) -> tuple[str, ...]:
    return ("git",) if hooks else ("git", "-c", f"core.hooksPath={os.devnull}")


def _mean(costs: Sequence[Cost]) -> Cost:
    return Cost(statistics.mean(cost.wall for cost in costs), statistics.mean(cost.cpu for cost in costs))


def _less(cost: Cost, other: Cost) -> Cost:
    return Cost(cost.wall - other.wall, cost.cpu - other.cpu, cost.memory)


def _write(path: Path, when: float, records: list[dict]) -> None:
    stamp = datetime.fromtimestamp(when, UTC).isoformat(timespec="milliseconds")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps({"timestamp": stamp, **record}) + "\n" for record in records))
    os.utime(path, (when, when))
