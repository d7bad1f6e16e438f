"""What Copilot CLI's tools mean, and the todo list that it keeps in a database."""

from __future__ import annotations

from pathlib import Path

from git_provenance.agents import file_lookup
from git_provenance.agents.tool_calls import Action, todo_list
from git_provenance.core.errors import ProvenanceError
from git_provenance.core.session import Session

TOOLS: dict[str, Action] = {
    "bash": "shell",
    "powershell": "shell",
    "view": "read",
    "create": "write",
    "edit": "replace",
    "str_replace": "replace",
    "apply_patch": "patch",
    "task": "subagent",
    "skill": "skill",
}


def add_todos(session: Session, database: Path) -> None:
    """The transcript's SQL is never run. The table is the list as the last call that changed it left it."""
    calls = [event for event in session.events if event.name == "sql" and event.outcome == "done"]
    changes = [
        e for e in calls if "todos" in e.text and any(w in e.text.lower() for w in ("insert", "update", "delete"))
    ]
    if not (changes and file_lookup.modified_time(database)):
        return
    from git_provenance.agents.sqlite_reader import open_read_only  # on demand: sqlite3 is slow to load

    try:
        with open_read_only(database, ("todos",)) as connection:
            rows = [dict(row) for row in connection.execute("SELECT title, status FROM todos ORDER BY rowid")]
    except ProvenanceError as error:
        session.warnings.append(f"{error} The record has no todo list.")
        return
    last = changes[-1]
    last.kind, last.todos, last.name, last.text = "todos", todo_list(rows), "", ""
