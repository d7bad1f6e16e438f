"""Where Claude Code keeps the transcripts of a session's subagents."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

from git_provenance.agents import file_lookup
from git_provenance.agents.json_values import as_dict, as_text
from git_provenance.agents.transcript import Transcript

_HOUSEKEEPING = ("acompact", "aprompt_")  # compaction and prompt suggestions run as subagents, but do none of the work


def possible_files(session_file: Path) -> list[Path]:
    """All that `files_by_id` may choose from, whatever the session says."""
    return _files_below(session_file) or _files_in(session_file.parent)


def files_by_id(session_file: Path, session_id: str, answered: Collection[str], any_running: bool) -> dict[str, Path]:
    """`answered` has the ids of the subagents that the session names."""
    found = _files_below(session_file)
    # Version 2.0 keeps the files beside the sessions, and a session names one only once it has answered.
    if not found and (answered or any_running):
        beside = _files_in(session_file.parent)
        found = [path for path in beside if _id_of(path) in answered or (any_running and _serves(path, session_id))]
    return {_id_of(path): path for path in found if not _id_of(path).startswith(_HOUSEKEEPING)}


def _files_below(session_file: Path) -> list[Path]:
    found, folders = [], [session_file.parent / session_file.stem / "subagents"]
    while folders:
        for entry in file_lookup.entries_in(folders.pop()):
            if entry.is_dir(follow_symlinks=False):
                folders.append(Path(entry))
            elif _is_transcript(entry.name):
                found.append(Path(entry))
    return sorted(found)


def _files_in(folder: Path) -> list[Path]:
    return sorted(Path(entry) for entry in file_lookup.entries_in(folder) if _is_transcript(entry.name))


def _is_transcript(name: str) -> bool:
    return name.startswith("agent-") and name.endswith(".jsonl")


def _id_of(path: Path) -> str:
    return path.stem.removeprefix("agent-")


def _serves(path: Path, session_id: str) -> bool:
    _, first = next(Transcript(path).records(), (0, {}))
    task = as_text(as_dict(first.get("message")).get("content"))
    return first.get("sessionId") == session_id and task not in ("", "Warmup")
