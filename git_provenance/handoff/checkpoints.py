"""A checkpoint: where a session's work stands, with no commit to hang it on. One per branch and session."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from typing import Any, TypedDict, cast

from git_provenance.core.hashing import sha256
from git_provenance.core.record import AgentInfo, Check, Quote, Reason, conform
from git_provenance.core.state_registry import CHECKPOINTS, CLONE_NAME
from git_provenance.git.repository import Repo
from git_provenance.store import local_state

FORMAT = 1
LIMIT = 1024 * 1024
_FETCHED = "refs/notes-remote/**/provenance-checkpoints"


class Pointer(TypedDict, total=False):
    path: str
    line: int
    anchor: str  # the start of that line's hash, to find it again


class Remarks(TypedDict, total=False):
    """What only the author knows."""

    next: str
    next_at: str
    blockers: list[str]
    traps: list[str]
    assumptions: list[str]


class Checkpoint(TypedDict, total=False):
    checkpoint: int
    branch: str
    session: str  # empty if a person made it
    clone: str  # where a person made it; random
    agent: AgentInfo
    at: str  # of the last thing that it knows of
    head: str
    shared: bool
    purges: int  # how many of the session's records had been purged, and so left out, when it was made
    goal: Quote
    subtask: Quote
    plan: Quote
    interrupted: bool  # it stopped in mid-turn
    done: list[str]
    open: list[str]
    reasoning: list[Reason]
    checks: list[Check]
    untested: list[str]  # code that it changed after its last test run
    changed: list[str]  # other code that was saved after that run
    skills: list[str]
    work_tree: dict[str, str]  # how that differed from `head`: a path's mode and blob id
    uncommitted: list[str]  # the session's own part of that
    pointers: list[Pointer]
    remarks: Remarks


def branch_of(repo: Repo) -> str:
    return repo.ask("symbolic-ref", "--quiet", "--short", "HEAD") or "HEAD"


def name_of(checkpoint: Checkpoint) -> str:
    key = json.dumps([checkpoint.get("branch", ""), owner_of(checkpoint)])
    return f"{sha256(key, 16)}.json"


def owner_of(checkpoint: Checkpoint) -> str:
    return checkpoint.get("session") or checkpoint.get("clone", "")


def this_clone(repo: Repo) -> str:
    """Keeps two people's checkpoints of one branch apart."""
    if not (file := repo.files(CLONE_NAME)).path.exists():
        file.write(os.urandom(8).hex().encode())
    return file.path.read_text()


def save(repo: Repo, checkpoint: Checkpoint) -> None:
    repo.files(CHECKPOINTS).write_json(checkpoint, name_of(checkpoint))
    local_state.clean_up(repo)


def delete(repo: Repo, checkpoint: Checkpoint) -> None:
    (repo.files(CHECKPOINTS).path / name_of(checkpoint)).unlink(missing_ok=True)


def local(repo: Repo) -> list[Checkpoint]:
    return repo.files(CHECKPOINTS).read_all(lambda document, _: _from_json(document))


def of_branch(repo: Repo, branch: str) -> list[Checkpoint]:
    """This clone's and the fetched ones, newest first."""
    newest: dict[str, Checkpoint] = {}
    for each in sorted((*_fetched(repo), *local(repo)), key=lambda each: each.get("at", "")):
        if each.get("branch") == branch:
            newest[name_of(each)] = each
    return sorted(newest.values(), key=lambda each: each.get("at", ""), reverse=True)


def in_commit(repo: Repo, tip: str) -> dict[str, bytes | None]:
    names = [name for name in repo.run("ls-tree", "-z", "--name-only", tip).split("\0") if name.endswith(".json")]
    return {name.partition(":")[2]: data for name, data in repo.blobs((f"{tip}:{n}" for n in names), LIMIT).items()}


def parse(data: bytes | None) -> Checkpoint | None:
    """None for anything but a checkpoint of our format. Anyone can push one, so only known keys are kept."""
    try:
        return _from_json(json.loads(data or b""))
    except (ValueError, RecursionError):
        return None


def _from_json(document: Any) -> Checkpoint:
    known = cast(Checkpoint | None, conform(document, Checkpoint))
    if not known or known.get("checkpoint") != FORMAT:
        raise ValueError("not a checkpoint")
    return known


def _fetched(repo: Repo) -> Iterator[Checkpoint]:
    for tip in repo.run("for-each-ref", "--format=%(objectname)", _FETCHED).split():
        yield from filter(None, map(parse, in_commit(repo, tip).values()))
