"""A clone in which an agent has made any number of commits, all published: notes, a fetched copy and our own files."""

import hashlib
import json
import random
import re
import subprocess
import time
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.speed.bench import Bench
from benchmarks.speed.work import library
from git_provenance.core import plain_yaml
from git_provenance.core.record import canonical

NOTES = "refs/notes/provenance"
POPULAR = "app/settings.py"  # every tenth commit changes it
_FILES, _SHAPES = 500, 200
_NOTES_PER_COMMIT, _COMMITS_PER_SESSION, _APART = 10, 5, 600


def build(bench: Bench, name: str, size: int) -> Path:
    repo = bench.repository(name)
    bench.run(repo, "git", "provenance", "init")
    began = int(time.time()) - (size + 1000) * _APART
    _import(bench, repo, _commits(size, began))
    bench.run(repo, "git", "reset", "-q", "--hard")
    made = bench.run(repo, "git", "log", "--reverse", f"-{size}", "--format=%H %T").splitlines()
    _import(bench, repo, _notes(repo / ".git/provenance", made, began))
    tip = bench.run(repo, "git", "rev-parse", NOTES).strip()
    (repo / ".git/provenance/journal/tip").write_text(tip)
    bench.run(repo, "git", "remote", "add", "origin", bench.folder / "origin")
    bench.run(repo, "git", "update-ref", "refs/remotes/origin/main", "HEAD")
    bench.run(repo, "git", "update-ref", "refs/notes-remote/origin/provenance", f"{tip}~")
    return repo


def _import(bench: Bench, repo: Path, stream: Iterable[str]) -> None:
    command = ["git", "-c", "pack.compression=1", "fast-import", "--quiet"]
    with subprocess.Popen(command, cwd=repo, env=bench.env, stdin=subprocess.PIPE, encoding="utf-8") as git:
        git.stdin.writelines(stream)
    if git.returncode:
        raise RuntimeError("git fast-import failed")


def _commits(size: int, began: int) -> Iterator[str]:
    yield "reset refs/heads/main\nfrom refs/heads/main^0\n"
    for number in range(size):
        trailers = "Agent: Claude Code (bench)\nSession-Duration: 23m\nFiles-Read: 8\nFiles-Written: 2\n"
        message = f"Rework the limits, step {number}\n\n{trailers}Provenance-Id: {_hex('id', number)[:16]}\n"
        yield f"blob\nmark :1\n{_data(f'LIMIT_OF_STEP_{number} = {number}')}"
        yield _header("refs/heads/main", began + number * _APART, message)
        yield from (f"M 100644 :1 {path}\n" for path in _paths(number))


def _notes(state: Path, made: list[str], began: int) -> Iterator[str]:
    """Also writes what each commit leaves in our own folder. No benchmark reads the slices, so they are empty."""
    prose = [line.strip("# ") for line in library() if re.fullmatch(r" *# [A-Za-z ,.'-]{40,}", line)]
    records = [_record(random.Random(seed), prose) for seed in range(_SHAPES)]
    shapes = [[text.split("@") for text in (plain_yaml.dump(r), canonical(r).decode())] for r in records]
    for number, line in enumerate(made):
        commit, tree = line.split()
        name, session = _hex("id", number)[:16], str(uuid.UUID(_hex("session", number // _COMMITS_PER_SESSION)[:32]))
        when = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(began + number * _APART))
        values = {"id": name, "commit": commit, "tree": tree, "patch": _hex("patch", number), "session": session}
        values |= {"time": when, "ticket": f"ticket {number}"} | dict(zip("ab", _paths(number), strict=True))
        note, entry = (
            "".join(values[part] if at % 2 else part for at, part in enumerate(parts))
            for parts in shapes[number % _SHAPES]
        )
        if number % _NOTES_PER_COMMIT == 0:
            yield _header(NOTES, began + number * _APART, "Notes added by git-provenance\n")
        yield f"M 100644 inline {commit[:2]}/{commit[2:]}\n{_data(note)}"
        mark = json.dumps({"commit": commit, "id": name, "last": 240, "ended": when})
        _write(f"{state}/journal/{commit[:2]}/{commit}.{name}.{_sha256(entry)[:12]}.json", entry)
        _write(f"{state}/slices/{name[:2]}/{name}.240.jsonl.gz", "")
        _write(f"{state}/sessions/{_sha256(session)[:16]}/{commit}.json", mark)


def _record(pick: random.Random, prose: list[str]) -> dict:
    """About 3 kB of YAML. What differs from commit to commit stands between two @."""

    def quote(lines: int, start: str = "") -> dict:
        return {"text": start + " ".join(pick.sample(prose, lines)), "at": pick.randrange(240)}

    def ranges() -> list[dict]:
        return [{"lines": f"{n}-{n + 9}", "at": 140, "hash": pick.randbytes(8).hex()} for n in (1, 30, 60)]

    status = pick.choice(["passed", "passed", "passed", "stale", "failed"])
    check = {"kind": "test", "command": "pytest -q", "result": "failed" if status == "failed" else "passed"}
    check |= {"counts": {"passed": 72}, "runs": 3, "evidence": "72 passed in 1.31s", "at": 222}
    return {
        "provenance": 1,
        "id": "@id@",
        "revision": 1,
        "captured": {"at": "@time@", "commit": "@commit@", "tree": "@tree@", "patch_id": "@patch@"},
        "agent": {"name": "Claude Code", "version": "2.1.42", "models": ["bench"]},
        "session": {"id": "@session@", "matched_by": "env", "first": 1, "last": 240, "started": "@time@"},
        "intent": {"goal": quote(3, "@ticket@: "), "prompts": [quote(2), quote(1)]},
        "process": {
            "files_read": [f"app/part_0/module_{pick.randrange(_FILES)}.py" for _ in range(8)],
            "files_written": ["@a@", "@b@"],
            "commands": 22,
            "duration_s": 1380,
            "tokens": {"input": 870_000, "cached": 610_000, "output": 24_000},
            "tools": {"command": 22, "read": 8, "edit": 6},
        },
        "reasoning": [{"kind": "decision", "by": "agent", "how": "quoted", **quote(2)} for _ in range(4)],
        "verification": {"status": status, "checks": [check], "claims": [{"backed": True, **quote(1)}]},
        "lines": {"added": 64, "by_agent": 60, "files": {"@a@": ranges(), "@b@": ranges()}},
    }


def _paths(number: int) -> list[str]:
    one, other = (f"app/part_{n % _FILES // 25}/module_{n % _FILES}.py" for n in (7 * number, 7 * number + 1))
    return [one, other if number % 10 else POPULAR]


def _header(ref: str, when: int, message: str) -> str:
    return f"commit {ref}\ncommitter Bench <bench@example.com> {when} +0000\n{_data(message)}"


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"


def _hex(kind: str, number: int) -> str:
    return _sha256(f"{kind} {number}")[:40]


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _write(path: str, text: str) -> None:
    try:
        with open(path, "wb", buffering=0) as file:
            file.write(text.encode())
    except FileNotFoundError:
        Path(path).parent.mkdir(parents=True)
        _write(path, text)
