"""Times whole processes side by side, in a home of their own."""

import ctypes
import importlib
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_SET_CHILD_SUBREAPER = 36


@dataclass(frozen=True)
class Cost:
    wall: float = 0  # seconds
    cpu: float = 0  # seconds, of the process and all that it started
    memory: float = 0  # MB, of the largest of them

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.wall + other.wall, self.cpu + other.cpu, max(self.memory, other.memory))


@dataclass(frozen=True)
class Row:
    work: str
    measured: str
    result: float
    unit: str = "x"
    at_most: float | None = None
    at_least: float | None = None

    def __str__(self) -> str:
        target = met = ""
        if self.at_most is not None:
            target, met = f"≤ {self.at_most:g}{self.unit}", "yes" if self.result <= self.at_most else "no"
        if self.at_least is not None:
            target, met = f"≥ {self.at_least:g}{self.unit}", "yes" if self.result >= self.at_least else "no"
        return f"| {self.work} | {self.measured} | {self.result:.3g}{self.unit} | {target} | {met} |"


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.0f} ms"


def against(work: str, cost: Cost, base: Cost, at_most: float | None, base_name: str = "the floor") -> Row:
    measured = f"{ms(cost.wall)} ({ms(cost.cpu)} CPU); {base_name} {ms(base.wall)} ({ms(base.cpu)} CPU)"
    return Row(work, measured, cost.wall / base.wall, at_most=at_most)


class Bench:
    def __init__(self, folder: Path, rounds: int, gitvow: Path | None) -> None:
        self.folder, self.rounds, self.gitvow = folder, rounds, gitvow
        self.home = folder / "home"
        self.home.mkdir()
        (self.home / ".gitconfig").write_text(
            "[user]\nname = Bench\nemail = bench@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n"
            "[maintenance]\nauto = false\n"
        )
        # Nothing else is passed on: no agent's variables, and none that stop Python from caching bytecode.
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        self.env = {"PATH": path, "HOME": str(self.home), "GIT_CONFIG_NOSYSTEM": "1", "LC_ALL": "C.UTF-8"}
        if sys.platform == "linux":  # to count a process that outlives the one that started it
            ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        self._plain = self.repository("floor")

    def repository(self, name: str) -> Path:
        (path := self.folder / name).mkdir()
        (path / "README.md").write_text("# Project\n")
        for args in (("init", "-q"), ("add", "-A"), ("commit", "-qm", "Start")):
            self.run(path, "git", *args)
        return path

    def run(self, cwd: Path, *command: object, env: Mapping[str, str] = {}, stdin: str = "") -> str:
        """Untimed. Returns what it printed."""
        args = [*map(str, command)]
        done = subprocess.run(args, cwd=cwd, env={**self.env, **env}, input=stdin, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{args} failed:\n{done.stderr}")
        return done.stdout

    def time(self, cwd: Path, *command: object, env: Mapping[str, str] = {}, stdin: str = "", status: int = 0) -> Cost:
        args = [*map(str, command)]
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as printed:
            given.write(stdin.encode())
            given.seek(0)
            _cpu_of_orphans()  # those of untimed commands
            began = time.perf_counter()
            child = subprocess.Popen(
                args, cwd=cwd, env={**self.env, **env}, stdin=given, stdout=printed, stderr=printed
            )
            _, ended, used = os.wait4(child.pid, 0)
            wall = time.perf_counter() - began
            child.returncode = os.waitstatus_to_exitcode(ended)
            cpu = used.ru_utime + used.ru_stime + _cpu_of_orphans()
            printed.seek(0)
            said = printed.read().decode(errors="replace")
        if child.returncode != status or "git-provenance: warning" in said:  # failing is often quick
            raise RuntimeError(f"{args} exited with {child.returncode}:\n{said}")
        return Cost(wall, cpu, used.ru_maxrss / (1e6 if sys.platform == "darwin" else 976.6))

    def plain_commit(self) -> Cost:
        (self._plain / "README.md").write_text(f"# Project {time.time()}\n")
        self.run(self._plain, "git", "add", "-A")
        return self.time(self._plain, "git", "commit", "-qm", "Change")

    def floor(self) -> Cost:
        return self.time(self._plain, sys.executable, "-c", "import pygit2, click, yaml") + self.plain_commit()

    def side_by_side(self, *trials: Callable[[], Cost], rounds: int = 0) -> list[Cost]:
        """Each trial's median. They take turns, so that a busy moment slows them all; the first turn is not counted."""
        turns = [[trial() for trial in trials] for _ in range((rounds or self.rounds) + 1)][1:]
        return [_median(costs) for costs in zip(*turns, strict=True)]


class Snapshot:
    """A folder as it is now, to start each round from."""

    def __init__(self, path: Path) -> None:
        self._path, self._copy = path, Path(tempfile.mkdtemp(dir=path.parent), "copy")
        shutil.copytree(path, self._copy, symlinks=True)

    def restore(self) -> None:
        shutil.rmtree(self._path)
        shutil.copytree(self._copy, self._path, symlinks=True)


def _cpu_of_orphans() -> float:
    cpu = 0.0
    with suppress(ChildProcessError):
        while True:
            used = os.wait3(0)[2]
            cpu += used.ru_utime + used.ru_stime
    return cpu


def _median(costs: Sequence[Cost]) -> Cost:
    return Cost(*(statistics.median(getattr(cost, name) for cost in costs) for name in ("wall", "cpu", "memory")))


def print_rows(name: str, rounds: int, gitvow: Path | None) -> None:
    module = importlib.import_module(f"benchmarks.speed.{name}")
    with tempfile.TemporaryDirectory(prefix="bench-") as folder:
        for row in module.measure(Bench(Path(folder).resolve(), rounds, gitvow)):
            print(row, flush=True)
