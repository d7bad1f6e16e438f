"""From a line of a file back to the edit that wrote it, and to what was said around that edit."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from git_provenance.core.errors import UsageError
from git_provenance.core.record import LineRange, Quote, Reason, Record, known_part
from git_provenance.git.diff_parser import unquote
from git_provenance.git.repository import LOG, Commit, Repo, literal, parse_log
from git_provenance.git.runner import GitError, encode
from git_provenance.matching.line_ranges import bounds
from git_provenance.recording import lookup
from git_provenance.store import slices

_NEAREST, _HISTORY = 3, 200
_BLAME_ENTRY = re.compile(r"^([0-9a-f]{40,64}) (\d+) (\d+).*\n(?:[^\t\n].*\n)*?filename (.*)\n\t(.*)$", re.M)


@dataclass
class Line:
    number: int
    text: str
    commit: str  # empty if it is not committed yet
    path: str  # in that commit
    original: int  # its number there
    record: Record | None = None
    edit: LineRange | None = None


@dataclass
class Origin:
    commit: Commit
    record: Record
    prompt: Quote | None
    reasons: list[Reason]
    edit: LineRange | None = None


def repository_path(repo: Repo, typed: str) -> str:
    folder, name = os.path.split(os.path.abspath(typed))
    return os.path.relpath(os.path.join(os.path.realpath(folder), name), repo.top)


def blame(repo: Repo, path: str, only: int | None = None) -> list[Line]:
    """Git follows renames and moves; -w looks through a formatter's changes to white space."""
    span = ("-L", f"{only},{only}") if only is not None else ()
    try:
        out = repo.run("blame", "--line-porcelain", "-w", "-M", "-C", *span, "--", path)
    except GitError as error:
        raise UsageError(
            f"{str(error).partition('fatal: ')[2] or error}. Give a tracked file, as FILE or FILE:LINE."
        ) from None
    lines = [
        Line(int(now), text, commit if commit.strip("0") else "", unquote(name), int(then))
        for commit, then, now, name, text in _BLAME_ENTRY.findall(out)
    ]
    records = _records(repo, [line.commit for line in lines if line.commit])
    for line in lines:
        line.record, line.edit = _claim(records.get(line.commit, []), line.path, line.original, line.original)
    return lines


def of_line(repo: Repo, line: Line) -> Origin | None:
    """The record that claims the line or, if it has been changed since, the last one that claimed it."""
    if line.record and line.edit:
        return _origin(repo, repo.commit(line.commit), line.record, line.path, line.edit, line.text)
    versions = list(_versions(repo, line)) if line.commit else []
    records = _records(repo, [commit for commit, *_ in versions])
    for commit, path, first, last in versions:
        record, edit = _claim(records[commit], path, first, last) if commit != line.commit else (None, None)
        if record and edit:
            return _origin(repo, repo.commit(commit), record, path, edit, line.text)
    return None


def of_file(repo: Repo, path: str) -> list[Origin]:
    """Newest first."""
    out = repo.run(
        "log",
        "--follow",
        f"-{_HISTORY}",
        "--no-show-signature",
        "--format=%x01%H",
        "--name-only",
        "-z",
        "--",
        *literal([path]),
    )
    names = {entry[0]: entry[1].lstrip("\n") for part in out.split("\x01") if len(entry := part.split("\0")) > 1}
    if not names:
        raise UsageError(f"no commit has {path!r}. Give a tracked file, as FILE or FILE:LINE.")
    found = []
    recorded = {commit: records for commit, records in _records(repo, list(names)).items() if records}
    commits = {commit.id: commit for commit in repo.log("--no-walk", *recorded)} if recorded else {}
    for commit, records in recorded.items():
        for record in records:
            edits = record.get("lines", {}).get("files", {}).get(names[commit], [])
            if edits or "agent" not in record or names[commit] in record.get("process", {}).get("files_written", []):
                found.append(_origin(repo, commits[commit], record, names[commit], edits[0] if edits else None, ""))
    return found


def _records(repo: Repo, commits: Sequence[str]) -> dict[str, list[Record]]:
    listed = encode("".join(f"{commit}\n" for commit in dict.fromkeys(commits)))
    found = parse_log(repo.run(*LOG, "--no-walk=unsorted", "--stdin", "--", stdin=listed)) if commits else []
    notes = lookup.read_many(repo, found)
    return {commit: [known_part(r) for r in note.records if not r.get("purged")] for commit, note in notes.items()}


def _claim(records: Sequence[Record], path: str, first: int, last: int) -> tuple[Record | None, LineRange | None]:
    for record in records:
        for edit in record.get("lines", {}).get("files", {}).get(path, []):
            start, end = bounds(edit)
            if start <= last and first <= end:
                return record, edit
    return None, None


def _versions(repo: Repo, line: Line) -> Iterator[tuple[str, str, int, int]]:
    """Each commit that touched the line, with the path and the lines that it was there."""
    span = f"-L{line.original},{line.original}:{line.path}"
    plain = ("--no-show-signature", "--no-color", "--src-prefix=a/", "--dst-prefix=b/", "--format=%x01%H")
    for part in (repo.ask("log", "-20", *plain, span, line.commit) or "").split("\x01")[1:]:
        if found := re.search(r"^\+\+\+ (.*?)\t?\n@@ \S+ \+(\d+)(?:,(\d+))? @@", part, re.M):
            first = int(found[2])
            yield part.partition("\n")[0], unquote(found[1])[2:], first, first + int(found[3] or 1) - 1


def _origin(repo: Repo, commit: Commit, record: Record, path: str, edit: LineRange | None, text: str) -> Origin:
    intent = record.get("intent", {})
    prompts = [prompt for prompt in (intent.get("goal"), *intent.get("prompts", [])) if prompt]
    at = _position(repo, record, edit)
    led_here = [prompt for prompt in prompts[1:] if prompt.get("at", 0) <= at and "in" not in prompt]
    names = set(re.findall(r"\w{4,}", f"{text} {os.path.splitext(os.path.basename(path))[0]}".lower()))

    def distance(reason: Reason) -> tuple[bool, bool, float]:
        """Declared reasons and those that name the code come first; then what was said just before the edit."""
        gap = at - reason.get("at", 0)
        mentions = not names.isdisjoint(re.findall(r"\w{4,}", reason.get("text", "").lower()))
        return reason.get("how") != "declared", not mentions, gap if gap >= 0 else -2 * gap

    prompt = led_here[-1] if led_here else next(iter(prompts), None)
    return Origin(commit, record, prompt, sorted(record.get("reasoning", []), key=distance)[:_NEAREST], edit)


def _position(repo: Repo, record: Record, edit: LineRange | None) -> int:
    """The edit's line in the session's own file. For a subagent's edit only the local slice can say."""
    if not edit or "in" not in edit:
        return edit.get("at", 0) if edit else 0
    at = 0
    for row in slices.load(repo.state, record) or []:
        if (row.get("in"), row["at"]) == (edit["in"], edit.get("at")):
            return at
        at = at if "in" in row else row["at"]
    return 0
