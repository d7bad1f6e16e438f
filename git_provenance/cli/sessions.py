"""`sessions`."""

from __future__ import annotations

from dataclasses import asdict

import click

from git_provenance import agents
from git_provenance.cli import output, report
from git_provenance.git.repository import Repo
from git_provenance.queries import session_list
from git_provenance.views import session_table


@click.command(short_help="List the sessions that have worked in this repository.")
@click.option(
    "-n", "--max-count", "limit", type=click.IntRange(1), default=10, metavar="N", help="How many; 10 by default."
)
@output.format_option("text", "json")
def sessions(limit: int, form: str) -> None:
    """List this repository's sessions, newest first, with how many uncommitted lines each one wrote."""
    repo = Repo.discover()
    unreadable: list[str] = []
    found = session_list.list_overviews(repo, agents.near(repo.worktrees, warnings=unreadable), limit)
    report.warn(*unreadable)
    if form == "json":
        output.print_json({"sessions": [asdict(each) for each in found]})
    elif found:
        output.print_paged(repo, session_table.sessions(found, output.new_page(repo).width))
    else:
        report.say(
            "no agent's session has worked in this repository. To use a transcript from elsewhere, name its file: "
            f"`git provenance commit FILE`.\nLooked for: {', '.join(agent.NAME for agent in agents.AGENTS)}."
        )
