"""How full a session's context is, if the agent has said how large it is. Nothing is assumed."""

from __future__ import annotations

from git_provenance.agents.json_values import Json, as_dict, as_int, as_text
from git_provenance.core.hashing import sha256
from git_provenance.core.session import Session
from git_provenance.core.state_registry import CONTEXT_WINDOWS
from git_provenance.git.repository import Repo

_LARGE_SUFFIX, _LARGE_WINDOW = "[1m]", 1_000_000


def remember_window(repo: Repo, session_id: str, payload: Json) -> None:
    """The size comes with a start or a stop, and is needed at a prompt."""
    stated = as_int(as_dict(payload.get("context_window")).get("context_window_size"))
    size = stated or _window_of_model(as_text(payload.get("model")))
    if session_id and size and size != _remembered_window(repo, session_id):
        repo.files(CONTEXT_WINDOWS).write(str(size).encode(), sha256(session_id, 16))


def share_in_use(repo: Repo, session: Session) -> float:
    """From 0 to 1; 0 if it is not known."""
    used, model = 0, ""
    for event in session.events:
        if event.kind == "summary" and not event.subagent:
            used = 0
        elif event.tokens and not event.subagent:
            used, model = event.tokens.input + event.tokens.output, event.name
    sizes = (_remembered_window(repo, session.id), _window_of_model(model), session.window)
    # A window that the last request did not fit into is that of a model which the user has left since.
    return next((used / size for size in sizes if size > 0 and size >= used), 0)


def _window_of_model(model: str) -> int:
    return _LARGE_WINDOW if model.lower().endswith(_LARGE_SUFFIX) else 0


def _remembered_window(repo: Repo, session_id: str) -> int:
    return repo.files(CONTEXT_WINDOWS).read(sha256(session_id, 16), int) or 0
