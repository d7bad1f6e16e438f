"""Commits in a session of 100 MB."""

from collections.abc import Iterator

from benchmarks.speed.bench import Bench, Row, against, ms
from benchmarks.speed.commit import Commit
from benchmarks.speed.work import MB


def measure(bench: Bench) -> Iterator[Row]:
    short, tenth, long = (Commit(bench, f"of-{size}", hooks=False, size=size * MB) for size in (1, 10, 100))
    first_of_tenth, first = bench.side_by_side(tenth.trial, long.trial, rounds=min(3, bench.rounds))
    measured = f"{ms(first.wall)}; {ms(first_of_tenth.wall)} for 10 MB"
    yield Row(
        "First commit in a 100 MB session, against a tenth of it",
        measured,
        first.wall / first_of_tenth.wall,
        at_most=10,
    )
    yield Row("Its memory", "largest process", first.memory, " MB", at_most=200)
    long.finish()
    for work in ("Next commit in it", "The commit after, which also completes that one's record"):
        long.prepare(MB)
        base, cost = bench.side_by_side(short.trial, long.trial)
        yield against(f"{work}, 1 MB later", cost, base, 1.5, "the 1 MB case")
        long.finish()
