"""`show` and `preview`."""

from __future__ import annotations

import re
import sys

import click

from git_provenance.cli import output
from git_provenance.core import plain_yaml
from git_provenance.core.errors import ProvenanceError, UsageError
from git_provenance.core.record import known_part
from git_provenance.git.repository import Repo
from git_provenance.queries.commit_records import CommitRecords, read_commit_records
from git_provenance.views import record_terminal

_FORMATS = ("text", "json", "markdown", "yaml")
_process = click.option(
    "--process", "full", is_flag=True, help="Leave nothing out: files, tools, every check and reason."
)
_transcript = click.option("--transcript", "whole", is_flag=True, help="Print the scrubbed slice of the session.")
_at = click.option("--at", metavar="N", help="Print the event that @N cites, in its context.")


@click.command(short_help="Show why a commit was made and how it was checked.")
@click.argument("rev", default="HEAD")
@output.format_option(*_FORMATS)
@_process
@_transcript
@_at
def show(rev: str, form: str, full: bool, whole: bool, at: str | None) -> None:
    """Show the records of REV (default HEAD). Exits 1 if it has none."""
    _print_records(read_commit_records(Repo.discover(), rev), form, full, whole, at)


@click.command(short_help="Show the record that a commit would get now.")
@click.argument("session", required=False)
@click.option("--session", "names", multiple=True, metavar="SESSION", help="Name a session; may be repeated.")
@output.format_option(*_FORMATS)
@_process
@_transcript
@_at
def preview(session: str | None, names: tuple[str, ...], form: str, full: bool, whole: bool, at: str | None) -> None:
    """Show the records for what is staged or, if nothing is, for all uncommitted work. Stores nothing."""
    # On demand: these load the agents and the pipeline, which `show` does without.
    from git_provenance.cli.session_argument import sessions_named
    from git_provenance.queries.preview import preview_records

    repo = Repo.discover().with_work_tree()
    sessions = sessions_named(repo, [session, *names] if session else names)
    _print_records(preview_records(repo, sessions), form, full, whole, at)


def _print_records(found: CommitRecords, form: str, full: bool, whole: bool, at: str | None) -> None:
    repo, records = found.repo, found.records
    if records and (whole or at is not None):
        _print_slices(found, form, None if at is None else _parse_position(at))
    elif form == "json":
        output.print_json({"commit": found.commit and found.commit.id, "records": records})
    elif form == "yaml":
        sys.stdout.buffer.write("".join(map(plain_yaml.dump, records)).encode())
    elif records and form == "markdown":
        from git_provenance.views import markdown  # on demand, to keep a plain `show` quick

        output.print_paged(repo, markdown.show(found.title, [*map(known_part, records)], full=full))
    elif records:
        page = output.new_page(repo)
        record_terminal.show(page, found.title, [*map(known_part, records)], full=full)
        output.print_paged(repo, str(page))
    if not records:
        raise ProvenanceError(found.explain_absence())


def _parse_position(at: str) -> tuple[str, int]:
    """The subagent, or "" for the session itself, and the line."""
    if not (found := re.fullmatch(r"@?(?:(.+):)?([0-9]{1,12})", at)):
        raise UsageError(f"--at takes a position as `show` prints it, such as 112 or a8cd4e77:5, not {at!r}.")
    return found[1] or "", int(found[2])


def _print_slices(found: CommitRecords, form: str, focus: tuple[str, int] | None) -> None:
    from git_provenance.views import transcript  # on demand, to keep a plain `show` quick

    slices = found.load_slices()
    if focus:
        slices = {name: near for name, rows in slices.items() if (near := transcript.around(rows, *focus))}
        if not slices:
            raise ProvenanceError(f"no event of this record is at {focus[1]}; --transcript lists them all.")
    document = {
        "commit": found.commit and found.commit.id,
        "transcripts": [{"id": name, "events": rows} for name, rows in slices.items()],
    }
    if form == "json":
        output.print_json(document)
    elif form == "yaml":
        sys.stdout.buffer.write(plain_yaml.dump(document).encode())
    elif form == "markdown":
        sections = (f"## Record {name}\n\n{transcript.as_markdown(rows)}" for name, rows in slices.items())
        output.print_paged(found.repo, "\n".join(sections))
    else:
        page = output.new_page(found.repo)
        for name, rows in slices.items():
            if len(found.records) > 1:
                page.row(f"Record {name}", style="cyan")
                page.gap()
            transcript.as_text(page, rows, focus)
        output.print_paged(found.repo, str(page))
