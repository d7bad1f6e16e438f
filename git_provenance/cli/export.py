"""`export`."""

from __future__ import annotations

import json
import re
import sys

import click

from git_provenance.cli import output, report
from git_provenance.core.text import well_formed
from git_provenance.git.repository import Repo
from git_provenance.queries import history
from git_provenance.queries.export import agent_trace, repository_name, rows

# JSON leaves these raw, but a terminal acts on them, and some loaders end a line at them.
_ACTIVE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


@click.command(short_help="Print records as JSON Lines, for DuckDB, Spark or Agent Trace.")
@click.argument("revisions", metavar="[RANGE]", nargs=-1)
@click.option("--repository", "name", metavar="NAME", help="What to call this repository; by default, its remote.")
@output.format_option("jsonl", "agent-trace")
def export(revisions: tuple[str, ...], name: str | None, form: str) -> None:
    """Print one line of JSON for each record of each commit in RANGE (default: all of HEAD), newest first."""
    repo, printed = Repo.discover(), False
    name, convert = name or repository_name.name(repo), rows.rows if form == "jsonl" else agent_trace.traces
    for entry in history.walk(repo, history.commits(repo, revisions, [], None), history.Filter()):
        problems = [*entry.problems[:3], *(f"record {each} is not in this clone" for each in entry.absent[:3])]
        report.warn(*(f"{entry.commit.id[:7]}: {problem}." for problem in problems))
        for row in convert(entry, name):
            sys.stdout.buffer.write(_line(row))
            printed = True
    if not printed:
        report.say("these commits have no records to export; `git provenance sync --fetch-only` brings a remote's.")


def _line(row: rows.Row) -> bytes:
    text = well_formed(json.dumps(row, ensure_ascii=False))  # DuckDB refuses a file with a lone surrogate
    return _ACTIVE.sub(lambda found: f"\\u{ord(found[0]):04x}", text).encode() + b"\n"
