"""`why` and `blame`."""

from __future__ import annotations

import os
import re
from typing import Any

import click

from git_provenance.cli import output
from git_provenance.core.errors import ProvenanceError
from git_provenance.git.repository import Repo
from git_provenance.queries import line_origins
from git_provenance.queries.line_origins import Line, Origin
from git_provenance.views import why as view


@click.command(short_help="Show why a line, or a file, is the way it is.")
@click.argument("place", metavar="FILE[:LINE]")
@output.format_option("text", "json")
def why(place: str, form: str) -> None:
    """For a line: its commit, the prompt that led to the edit, the nearest reasons and the verification.

    For a file: the decisions that shaped it, newest first. Exits 1 if no record has any.
    """
    repo = Repo.discover()
    numbered = None if os.path.lexists(place) else re.fullmatch(r"(.+?):([0-9]{1,9})(?::[0-9]+)?:?", place)
    path = line_origins.repository_path(repo, numbered[1] if numbered else place)
    line = line_origins.blame(repo, path, int(numbered[2]))[0] if numbered else None
    found = [*filter(None, [line_origins.of_line(repo, line)])] if line else line_origins.of_file(repo, path)
    if form == "json":
        output.print_json({"file": path, "line": line and _line(line), "origins": [*map(_origin, found)]})
    elif found:
        page = output.new_page(repo)
        if line:
            view.why_line(page, path, line, found[0])
        else:
            view.why_file(page, found)
        output.print_paged(repo, str(page))
    if not found:
        raise ProvenanceError(_unclaimed(repo, path, line))


@click.command(short_help="Mark each line of a file with the agent that wrote it.")
@click.argument("file")
@output.format_option("text", "json")
def blame(file: str, form: str) -> None:
    """Print FILE with each line's commit and agent. A line that no record claims is left unmarked."""
    repo = Repo.discover()
    path = line_origins.repository_path(repo, file)
    lines = line_origins.blame(repo, path)
    if form == "json":
        output.print_json({"file": path, "lines": [*map(_line, lines)]})
    else:
        view.blame(page := output.new_page(repo), lines)
        output.print_paged(repo, str(page))


def _unclaimed(repo: Repo, path: str, line: Line | None) -> str:
    if line is None:
        return f"no commit that changed {path} has a record of it."
    if not line.commit:
        return f"{path}:{line.number} is not committed yet; `git provenance preview` shows what it would get."
    return f"no record claims {path}:{line.number}. It comes from {line.commit[:7]} {repo.commit(line.commit).subject}"


def _line(line: Line) -> dict[str, Any]:
    record = line.record or {}
    agent = record.get("agent", {}).get("name")
    return {
        "line": line.number,
        "text": line.text,
        "commit": line.commit or None,
        "agent": agent,
        "record": record.get("id"),
    }


def _origin(origin: Origin) -> dict[str, Any]:
    record = origin.record
    return {
        "commit": origin.commit.id,
        "subject": origin.commit.subject,
        "record": record["id"],
        "agent": record.get("agent"),
        "goal": record.get("intent", {}).get("goal"),
        "prompt": origin.prompt,
        "edit": origin.edit,
        "reasoning": origin.reasons,
        "verification": record.get("verification"),
    }
