"""A checkpoint: where a session's work stands, with no commit to hang it on. One per branch and session."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypedDict, cast

from git_provenance.core import clock
from git_provenance.core.hashing import sha256
from git_provenance.core.record import AgentInfo, Check, Goal, Quote, Reason, conform
from git_provenance.core.state_registry import CHECKPOINTS, CLONE_NAME
from git_provenance.core.timestamps import format_time, parse_time
from git_provenance.git import branches
from git_provenance.git.repository import Repo
from git_provenance.recording.draft_storage import clean_up_unless_drafts_wait
from git_provenance.store import purged_sessions, quotes
from git_provenance.store.dropped_quotes import DroppedQuotes

FORMAT = 1
_SIZE_LIMIT = 1024 * 1024
_CLOCK_SKEW = 5  # seconds
_QUOTING_KEYS = (
    "goal subtask plan done open reasoning caveats last_words last_command review_points checks skills".split()
)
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


class LastCommand(Quote, total=False):
    outcome: str
    exit_code: int  # unless it was 0
    output: str  # its last lines
    edits_followed: bool


class ReviewPoint(Quote, total=False):
    by: str  # `reviewer`, `user` or `agent`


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
    goal: Goal
    subtask: Quote
    plan: Quote
    interrupted: bool  # it stopped in mid-turn
    awaits_answer: bool  # its last words ask the user something
    done: list[str]
    open: list[str]
    listed_at: str  # when it last wrote those two lists
    last_words: Quote
    last_command: LastCommand
    review_points: list[ReviewPoint]
    reasoning: list[Reason]
    caveats: list[Quote]
    checks: list[Check]
    untested: list[str]  # code that it changed after its last test run
    unlisted: dict[str, int]  # how many more of those there are
    changed: list[str]  # other code that was saved after that run
    skills: list[str]
    work_tree: dict[str, str]  # how that differed from `head`: a path's mode and blob id
    uncommitted: list[str]  # the session's own part of that
    folders: list[str]  # where it edited
    pointers: list[Pointer]
    remarks: Remarks


def branch_of(repo: Repo) -> str:
    return branches.checked_out(repo) or "HEAD"


def name_of(checkpoint: Checkpoint) -> str:
    key = json.dumps([checkpoint.get("branch", ""), owner_of(checkpoint)])
    return f"{sha256(key, 16)}.json"


def owner_of(checkpoint: Checkpoint) -> str:
    return checkpoint.get("session") or checkpoint.get("clone", "")


def this_clone(repo: Repo) -> str:
    """A random name, which keeps two people's checkpoints of one branch apart."""
    file = repo.files(CLONE_NAME)
    if not (name := file.read("", str)):
        name = os.urandom(8).hex()
        file.write(name.encode())
    return name


def save(repo: Repo, checkpoint: Checkpoint) -> None:
    repo.files(CHECKPOINTS).write_json(checkpoint, name_of(checkpoint))
    clean_up_unless_drafts_wait(repo)


def local(repo: Repo) -> list[Checkpoint]:
    return repo.files(CHECKPOINTS).read_all(lambda document, _: _from_json(document))


def of_branch(repo: Repo, branch: str) -> list[Checkpoint]:
    """This clone's checkpoints and the fetched ones, newest first."""
    newest: dict[str, Checkpoint] = {}
    found = [each for each in (*_fetched_checkpoints(repo), *local(repo)) if each.get("branch") == branch]
    for each in found:
        saved = believable_time(parse_time(each.get("at")) or 0)
        each["at"] = format_time(saved) if saved else ""
    for each in sorted(found, key=time_of):
        newest[name_of(each)] = without_dropped_quotes(repo, each)
    return sorted(newest.values(), key=time_of, reverse=True)


def time_of(checkpoint: Checkpoint) -> float:
    return parse_time(checkpoint.get("at")) or 0


def believable_time(seconds: float) -> float:
    """0 for a time in the future, which would otherwise count as later than all the work that follows it."""
    return seconds if seconds <= clock.now() + _CLOCK_SKEW else 0


def in_commit(repo: Repo, tip: str | None) -> dict[str, Checkpoint]:
    """The checkpoints in a commit of the shared ref, by file name. Anyone can push one, so only known keys are kept."""
    if not tip:
        return {}
    names = [name for name in repo.run("ls-tree", "-z", "--name-only", tip).split("\0") if name.endswith(".json")]
    found = {}
    for name, data in repo.blobs((f"{tip}:{name}" for name in names), _SIZE_LIMIT).items():
        with suppress(ValueError, RecursionError):  # not a checkpoint of our format
            found[name.partition(":")[2]] = _from_json(json.loads(data or b""))
    return found


def without_purged_quotes(repo: Repo, checkpoint: Checkpoint) -> Checkpoint | None:
    """None if its session was purged. If one of the session's records was purged since, it loses all its quotes."""
    spans = purged_sessions.spans(repo.state, checkpoint.get("session", ""))
    if purged_sessions.WHOLE in spans:
        return None
    if len(spans) > checkpoint.get("purges", 0):
        checkpoint = cast(Checkpoint, {key: value for key, value in checkpoint.items() if key not in _QUOTING_KEYS})
    return without_dropped_quotes(repo, checkpoint)


def without_dropped_quotes(repo: Repo, checkpoint: Checkpoint) -> Checkpoint:
    cited = (str(entry.get("in", "")) for _, entry in quotes.entries_in(checkpoint))
    if not (dropped := DroppedQuotes(repo.state, [checkpoint.get("session", ""), *cited])):
        return checkpoint
    prose = {*_QUOTING_KEYS, "remarks"} - {"checks", "skills"}
    return cast(Checkpoint, quotes.change_quotes(checkpoint, prose, dropped.cut_quote))


def _from_json(document: Any) -> Checkpoint:
    known = cast(Checkpoint | None, conform(document, Checkpoint))
    if not known or known.get("checkpoint") != FORMAT:
        raise ValueError("not a checkpoint")
    return known


def _fetched_checkpoints(repo: Repo) -> Iterator[Checkpoint]:
    for tip in repo.run("for-each-ref", "--format=%(objectname)", _FETCHED).split():
        yield from in_commit(repo, tip).values()
