"""`resume` and an agent's stop hook, in a session of 1 MB whose work is not committed yet."""

import json
from collections.abc import Iterator

from benchmarks.speed.bench import Bench, Cost, Row, against
from benchmarks.speed.commit import Commit


def measure(bench: Bench) -> Iterator[Row]:
    session = Commit(bench, "continuing", hooks=True)
    repo, work = session.repo, session.work
    work.end_commit("nothing was committed")
    payload = json.dumps({"hook_event_name": "Stop", "session_id": work.id, "transcript_path": str(work.path)})
    transcript, size = work.path, work.path.stat().st_size

    def stop() -> Cost:
        """After one more turn, as the hook of the turn before left things."""
        bench.run(repo, "git", "checkout", "--", ".")
        with transcript.open("r+b") as file:
            file.truncate(size)
        bench.run(repo, "git", "provenance", "hook", "agent", stdin=payload)
        work.turn()
        return bench.time(repo, "sh", ".git/provenance/launcher", "agent", stdin=payload)

    floor, stopped, resumed = bench.side_by_side(
        bench.floor, stop, lambda: bench.time(repo, "git", "provenance", "resume")
    )
    yield against("An agent's stop hook", stopped, floor, 1.5)
    yield against("`resume`", resumed, floor, 1.5)
