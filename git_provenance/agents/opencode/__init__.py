"""OpenCode: where its sessions are. One database holds them all; version 1.1 has a file for each row."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from git_provenance.agents import listing_watch, places
from git_provenance.agents.base import Stored, Traits
from git_provenance.agents.hook_dialect import HookDialect
from git_provenance.agents.transcript import Transcript
from git_provenance.agents.values import Json, as_text
from git_provenance.core.errors import ProvenanceError
from git_provenance.core.session import Session

NAME = "OpenCode"
TRAITS = Traits(
    hooks=HookDialect(
        "opencode", "opencode", ".opencode/plugins/git-provenance.js", plugin=Path(__file__).with_name("plugin.js")
    ),
)


def current_id(env: Mapping[str, str]) -> str | None:
    return env.get("OPENCODE_SESSION_ID")  # only a plugin sets this


def with_prefix(prefix: str) -> Iterator[Stored]:
    def wanted(info: Json) -> bool:
        return info["id"] == prefix or (info["id"].startswith(prefix) and not info["parent"])

    return _sessions(wanted, 0)


def near(roots: Sequence[str], since: float) -> Iterator[Stored]:
    return _sessions(lambda info: not info["parent"] and places.is_near(info["directory"], roots), since)


def recognises(transcript: Transcript) -> bool:
    """A database, or the file of a session or of one of its messages. None of them stands alone on a pipe."""
    if transcript.path is None:
        return False
    if is_database(transcript.path):
        return True
    return any(
        as_text(record.get("id")) == transcript.path.stem and ("projectID" in record or "sessionID" in record)
        for record in transcript.opening()
    )


def read(transcript: Transcript) -> Session:
    from git_provenance.agents.opencode.conversation import session_in

    return session_in(transcript)


def is_database(path: Path) -> bool:
    return places.start_of(path, 16) == "SQLite format 3\0"


def _sessions(wanted: Callable[[Json], bool], since: float) -> Iterator[Stored]:
    data = places.folder("XDG_DATA_HOME", "~/.local/share") / "opencode"  # on macOS and Windows too
    databases = [Path(e) for e in places.files_in(data) if e.name.startswith("opencode") and e.name.endswith(".db")]
    if chosen := listing_watch.variable("OPENCODE_DB"):
        databases = [data / chosen]
    fresh = [path for path in databases if (when := places.saved(path)) and max(when, _logged(path)) >= since]
    if not fresh and not (data / "storage").is_dir():
        return
    from git_provenance.agents.opencode import rows

    seen, problems = set(), []
    for path in (*fresh, data / "storage"):  # moving to a database leaves the files behind
        try:
            with rows.store_at(path) as store:
                found = store.listed(wanted, since)
        except ProvenanceError as error:
            problems.append(error)
            continue
        for session_id, when in found.items():
            if session_id not in seen and when >= since:
                seen.add(session_id)
                yield Stored(places.agent_in(__name__), session_id, path, when)
    if problems:
        raise problems[0]


def _logged(database: Path) -> float:
    return places.saved(Path(f"{database}-wal")) or 0
