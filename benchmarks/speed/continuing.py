"""`resume` and an agent's stop hook, in a session whose work is not committed yet."""

import json
from collections.abc import Iterator
from functools import partial

from benchmarks.speed.bench import Bench, Cost, Row, Snapshot, against
from benchmarks.speed.commit import Commit
from benchmarks.speed.work import MB


class Pause:
    """A session that has ended a turn. Its stop hook last ran a turn ago."""

    def __init__(self, bench: Bench, size: float) -> None:
        session = Commit(bench, f"continuing-{size}", hooks=True, size=size * MB)
        self.bench, self.repo, work = bench, session.repo, session.work
        work.end_commit("nothing was committed")
        self.never_stopped = Snapshot(self.repo / ".git/provenance")
        for each in (session.earlier, work):
            self.payload = json.dumps({"hook_event_name": "Stop", "session_id": each.id})
            self.stop(Snapshot(self.repo / ".git/provenance"))
        self.a_turn_ago = Snapshot(self.repo / ".git/provenance")
        work.turn()
        self.stop(self.a_turn_ago)
        self.stopped = Snapshot(self.repo / ".git/provenance")

    def stop(self, state: Snapshot) -> Cost:
        state.restore()
        return self.bench.time(self.repo, "sh", ".git/provenance/launcher", "agent", stdin=self.payload)

    def resume(self, state: Snapshot) -> Cost:
        state.restore()
        return self.bench.time(self.repo, "git", "provenance", "resume")


def measure(bench: Bench) -> Iterator[Row]:
    for size in (0.5, 1):  # the first is about the median of the real sessions
        pause = Pause(bench, size)
        trials = {
            f"An agent's stop hook, in a {size} MB session": partial(pause.stop, pause.a_turn_ago),
            "`resume` after it": partial(pause.resume, pause.stopped),
            "`resume` with no stop hook, from two transcripts": partial(pause.resume, pause.never_stopped),
        }
        floor, *costs = bench.side_by_side(bench.floor, *trials.values())
        for work, cost in zip(trials, costs, strict=True):
            yield against(work, cost, floor, 1.5)
