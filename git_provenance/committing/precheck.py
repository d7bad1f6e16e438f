"""Tells, before most of our code is loaded, that a commit is made by hand and has no record to get.

It says so only when it is sure: any doubt or error leads to `hook.py`, which decides afresh and renews the caches.
Importing `re`, `json` or `subprocess` would cost more than all of it, so it uses only what is built into Python.
"""

from __future__ import annotations

import os
import time

from git_provenance.core.limits import MOVES_SINCE_RESET, UNCOMMITTED_WORK_SECONDS
from git_provenance.git.calling_git import ancestors
from git_provenance.matching import edit_search, session_index

_DAY = 86400
_UNUSUAL = ("GIT_COMMITTER_DATE", "GIT_COMMON_DIR", "GIT_WORK_TREE")
_UNDER_WAY = {"MERGE_HEAD", "SQUASH_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"}
_DIFF = ("-c", "core.bigFileThreshold=4m", "diff-index", "--cached", "-p", "--raw", "-z", "-M", "--no-abbrev")
_MARKS = ("--output-indicator-new=>", "--output-indicator-old=<")  # so that no line looks like a header


def is_by_hand(args: list[str]) -> bool:
    """Takes the arguments of prepare-commit-msg, which git runs at the top of the work tree."""
    try:
        return _nothing_to_do(*args[:2])
    except Exception:  # if something is really wrong, the full path says what
        return False


def _nothing_to_do(message_file: str, source: str = "") -> bool:
    if source not in ("", "message", "template") or any(map(os.environ.get, _UNUSUAL)):
        return False
    git_dir = common_dir = os.path.dirname(message_file)
    present = set(os.listdir(git_dir))
    if "commondir" in present:
        common_dir = os.path.join(git_dir, os.fsdecode(_read(f"{git_dir}/commondir")).rstrip("\n"))
    state, now = f"{common_dir}/provenance", time.time()
    if "HEAD" not in present or present & _UNDER_WAY or b"provenance-id" in _read(message_file).lower():
        return False
    if _waiting(f"{state}/drafts") or _waiting(f"{git_dir}/provenance/decisions") or not _is_new_commit():
        return False
    sessions = session_index.Index(os.getcwd(), git_dir, common_dir).listed(now - UNCOMMITTED_WORK_SECONDS)
    if sessions is None or any(now < until for _, (until, _) in sessions):
        return False
    for looked in map(os.path.getmtime, _waiting(f"{state}/unfinished")):  # see completion.py
        if now - looked > _DAY or (sessions and sessions[0][0] > looked - 2):
            return False
    if "reftable" in present and b"missing" not in _git("cat-file", "--batch-check", stdin=b"CHERRY_PICK_HEAD\n"):
        return False
    if _has_history_to_settle(state):
        return False
    files, blobs = _staged()
    if _run_may_count(_waiting(f"{git_dir}/provenance/runs"), blobs):
        return False
    return next(edit_search.Search([edits for _, (_, edits) in sessions], files, "HEAD", _git).likely(), None) is None


def _is_new_commit() -> bool:
    """Git takes any unique start of `--amend`. A value that only looks like one costs time and nothing else."""
    words = next((words for words in ancestors() if words and os.path.basename(words[0]) == "git"), [])
    return "commit" in words and not any(word.startswith("--am") for word in words)


def _has_history_to_settle(state: str) -> bool:
    """Commits that a reset undid may come back, and the last commit may name a record that was never stored."""
    form = ("--no-show-signature", "--no-notes", "--encoding=UTF-8", "-z", "--format=%H %gs%n%B")
    listed = _git("log", "--walk-reflogs", f"-{MOVES_SINCE_RESET + 1}", *form, "HEAD", "--").decode(errors="replace")
    moves = [entry.split(" ", 1) for entry in listed.split("\0") if entry]
    for number, (commit, text) in enumerate(moves[:-1]):
        if text.startswith("reset") and commit != moves[number + 1][0]:  # `git stash` resets to where it is
            return True
    if not moves:
        return True
    head = moves[0][0]
    if not (made := next((text for commit, text in moves if commit == head and text.startswith("commit")), "")):
        return False
    named = {line.partition(":")[2].strip() for line in made.split("\n") if line.lower().startswith("provenance-id")}
    stored = _waiting(f"{state}/journal/{head[:2]}") if named else []
    return not all(any(f"/{head}.{name}." in path for path in stored) for name in named)


def _staged() -> tuple[list[edit_search.File], dict[str, str]]:
    """The change, and the blob that it gives each file."""
    listing, _, patch = _git(*_DIFF, *_MARKS, "HEAD", "--").decode(errors="surrogateescape").partition("\0\0")
    fields, sections = iter(filter(None, listing.split("\0"))), iter(f"\n{patch}".split("\ndiff --git ")[1:])
    files, blobs = [], {}
    for entry in fields:
        old_mode, _, before, blob, status = entry.split(" ")
        paths = [next(fields) for _ in range(2 if status[0] in "RC" else 1)]
        lines = next(sections).split("\n")
        added, removed = ([line[1:] for line in lines if line.startswith(mark)] for mark in "><")
        files.append(edit_search.File(paths, before if old_mode[:3] == ":10" else "", added, removed, status == "D"))
        if status != "D":
            blobs[paths[-1]] = blob
    if next(sections, None) is not None:  # a file that becomes a link has two
        raise ValueError("the patch does not follow the list of files")
    return files, blobs


def _run_may_count(paths: list[str], blobs: dict[str, str]) -> bool:
    """A `run` counts if it was on top of HEAD, or on this very tree. One file with other content rules that out."""
    if not paths:
        return False
    name, blob = next((each for each in blobs.items() if "\n" not in each[0]), ("", ""))
    runs = [_read(path) for path in paths]
    if not name or any(blob.encode() in run for run in runs):
        return True
    bases = {run.rpartition(b'"base": "')[2].partition(b'"')[0] for run in runs}
    asked = b"HEAD\n" + b"".join(b"%s:%s\n" % (base, os.fsencode(name)) for base in bases)
    head, *versions = _git("cat-file", "--batch-check=%(objectname)", stdin=asked).split(b"\n")
    return head in bases or blob.encode() in versions


def _waiting(folder: str) -> list[str]:
    return [f"{folder}/{n}" for n in os.listdir(folder) if n.endswith(".json")] if os.path.isdir(folder) else []


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def _git(*args: str, stdin: bytes = b"") -> bytes:
    (given, giving), (taking, printed) = os.pipe(), os.pipe()
    os.set_blocking(giving, False)
    whole = os.write(giving, stdin) == len(stdin)
    os.close(giving)
    quiet = (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)
    actions = [(os.POSIX_SPAWN_DUP2, given, 0), (os.POSIX_SPAWN_DUP2, printed, 1), quiet]
    child = os.posix_spawnp("git", ["git", *args], os.environ, file_actions=actions)
    os.close(given)
    os.close(printed)
    with open(taking, "rb") as stream:
        output = stream.read()
    if os.waitpid(child, 0)[1] or not whole:
        raise ChildProcessError("git failed")
    return output
