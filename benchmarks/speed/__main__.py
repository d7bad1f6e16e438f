"""Runs the benchmarks and prints one Markdown table."""

import argparse
import importlib
import multiprocessing
import sys
import tempfile
from pathlib import Path

from benchmarks.speed.bench import Bench

MODULES = ("commit", "by_hand", "long_session", "continuing", "history", "scrubbing")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("modules", nargs="*", metavar="MODULE", help=f"any of {', '.join(MODULES)}; default: all")
    parser.add_argument("--rounds", type=int, default=15, help="how often each command is timed")
    parser.add_argument("--gitvow", type=Path, help="the gitvow program to compare with")
    options = parser.parse_args()
    if unknown := set(options.modules) - set(MODULES):
        parser.error(f"there is no benchmark {min(unknown)}; choose from {', '.join(MODULES)}")
    gitvow = options.gitvow and options.gitvow.absolute()
    print("| Work | Measured | Result | Target | Met |\n|---|---|---|---|---|", flush=True)
    for name in options.modules or MODULES:
        print(f"{name}…", file=sys.stderr)
        # A child's peak memory counts its parent's, so no benchmark may leave this process large for the next.
        process = multiprocessing.get_context("spawn").Process(target=_run, args=(name, options.rounds, gitvow))
        process.start()
        process.join()
        if process.exitcode:
            sys.exit(f"the benchmark {name} failed")


def _run(name: str, rounds: int, gitvow: Path | None) -> None:
    module = importlib.import_module(f"benchmarks.speed.{name}")
    with tempfile.TemporaryDirectory(prefix="bench-") as folder:
        for row in module.measure(Bench(Path(folder).resolve(), rounds, gitvow)):
            print(row, flush=True)


if __name__ == "__main__":
    main()
