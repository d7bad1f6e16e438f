"""`show` and `preview`."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import click

from git_provenance.cli import output, report
from git_provenance.core.errors import ProvenanceError, UsageError
from git_provenance.core.files import json_files
from git_provenance.core.record import Record, known_part
from git_provenance.core.state_registry import DRAFTS, UNFINISHED
from git_provenance.core.wording import Title
from git_provenance.git.repository import Commit, Repo
from git_provenance.git.trailers import record_ids_in
from git_provenance.queries import missing_records
from git_provenance.recording import lookup
from git_provenance.store import shared_slices, unfinished
from git_provenance.store.note_text import Note
from git_provenance.store.notes import Store
from git_provenance.views import terminal

if TYPE_CHECKING:
    from git_provenance.core.captured import Row

_FORMATS = ("text", "json", "markdown", "yaml")
_process = click.option(
    "--process", "full", is_flag=True, help="Leave nothing out: files, tools, every check and reason."
)
_transcript = click.option("--transcript", "whole", is_flag=True, help="Print the scrubbed slice of the session.")
_at = click.option("--at", metavar="N", help="Print the event that @N cites, in its context.")


class _Subject(NamedTuple):
    repo: Repo
    commit: Commit | None
    records: Sequence[Record]
    rows: Callable[[Record], list[Row] | None]


@click.command(short_help="Show why a commit was made and how it was checked.")
@click.argument("rev", default="HEAD")
@output.format_option(*_FORMATS)
@_process
@_transcript
@_at
def show(rev: str, form: str, full: bool, whole: bool, at: str | None) -> int:
    """Show the records of REV (default HEAD). Exits 1 if it has none."""
    repo = Repo.discover()
    commit = repo.commit(rev)
    note = _read(repo, commit)
    report.warn(*(f"{commit.id[:7]}: {problem}." for problem in note.problems))
    records = [record for record in note.records if record.get("purged") is not True]
    if any(record.get("cut") is True for record in records):
        report.warn(f"{commit.id[:7]}: its record was too large for a note, so its longest lists are cut short.")
    _print(_Subject(repo, commit, records, partial(_rows, repo)), form, full, whole, at)
    if not records:
        raise ProvenanceError(_why_none(repo, commit, purged=bool(note.records)))
    return 0


@click.command(short_help="Show the record that a commit would get now.")
@click.argument("session", required=False)
@click.option("--session", "names", multiple=True, metavar="SESSION", help="Name a session; may be repeated.")
@output.format_option(*_FORMATS)
@_process
@_transcript
@_at
def preview(session: str | None, names: tuple[str, ...], form: str, full: bool, whole: bool, at: str | None) -> int:
    """Show the records for what is staged or, if nothing is, for all uncommitted work. Stores nothing."""
    from git_provenance.cli.session_argument import sessions_named
    from git_provenance.git import changes
    from git_provenance.recording.destinations import Destination
    from git_provenance.recording.pipeline import record_change
    from git_provenance.recording.session_choice import Request

    repo = Repo.discover().with_work_tree()
    sessions = sessions_named(repo, [*([session] if session else []), *names])
    captured = record_change(repo, changes.uncommitted(repo), Request(sessions), Destination()).captured
    rows = {each.record["id"]: each.rows for each in captured}
    _print(
        _Subject(repo, None, [each.record for each in captured], lambda record: rows[record["id"]]),
        form,
        full,
        whole,
        at,
    )
    if not captured:
        raise ProvenanceError(
            "no session wrote the uncommitted changes. `git provenance sessions` lists those you can name."
        )
    return 0


def _read(repo: Repo, commit: Commit) -> Note:
    """Storing what an earlier run has left undone takes far longer than reading, so only where it may help."""
    store = Store(repo)
    stored = store.read(commit.id)
    held = [*stored.records]
    lacking = set(record_ids_in(commit.message)) - {record["id"] for record in held}
    note = None
    if not (_has_news(repo, commit) or (lacking and json_files(repo.files(DRAFTS).path))):
        note = lookup.read_many(repo, [commit], {commit.id: stored}, by_content=True)[commit.id]
        if lacking <= {record["id"] for record in note.records}:
            return note
    from git_provenance.recording.finishing import finish_records

    finish_records(repo, commit)
    stored = store.read(commit.id)
    if note and stored.records == held:
        return note
    return lookup.read_many(repo, [commit], {commit.id: stored}, by_content=True)[commit.id]


def _has_news(repo: Repo, commit: Commit) -> bool:
    """Whether the transcript of a record that waits for the agent's last word may have grown since it was read."""
    if not json_files(repo.files(UNFINISHED).path, commit.id):
        return False
    from git_provenance import agents

    waiting = [each for each in unfinished.listed(repo) if each.commit == commit.id]
    return any(each.is_behind(found.modified) for each in waiting for found in agents.with_prefix(each.session))


def _rows(repo: Repo, record: Record) -> list[Row] | None:
    from git_provenance.store import slices

    return slices.load(repo.state, record) or shared_slices.load(repo, record)


def _why_none(repo: Repo, commit: Commit, *, purged: bool) -> str:
    short = commit.id[:7]
    if purged:
        return f"the record of {short} was purged."
    if record_ids_in(commit.message):
        return missing_records.explain(repo, commit)
    return f"{short} has no record. `git provenance backfill` or `attach SESSION {short}` adds one."


def _print(subject: _Subject, form: str, full: bool, whole: bool, at: str | None) -> None:
    repo, commit, records = subject.repo, subject.commit, subject.records
    title = Title(commit.id[:7], commit.subject, commit.tree) if commit else Title("preview", "not committed yet", "")
    if records and (whole or at is not None):
        _print_slices(subject, form, None if at is None else _position(at))
    elif form == "json":
        output.print_json({"commit": commit and commit.id, "records": records})
    elif form == "yaml":
        from git_provenance.core import plain_yaml

        sys.stdout.buffer.write("".join(map(plain_yaml.dump, records)).encode())
    elif records and form == "markdown":
        from git_provenance.views import markdown

        output.print_paged(repo, markdown.show(title, [*map(known_part, records)], full=full))
    elif records:
        terminal.show(page := output.new_page(repo), title, [*map(known_part, records)], full=full)
        output.print_paged(repo, str(page))


def _position(at: str) -> tuple[str, int]:
    if not (found := re.fullmatch(r"@?(?:(.+):)?([0-9]{1,12})", at)):
        raise UsageError(f"--at takes a position as `show` prints it, such as 112 or a8cd4e77:5, not {at!r}.")
    return found[1] or "", int(found[2])


def _print_slices(subject: _Subject, form: str, focus: tuple[str, int] | None) -> None:
    from git_provenance.views import transcript

    kept = {record["id"]: rows for record in subject.records if (rows := subject.rows(record)) is not None}
    if not kept:
        raise ProvenanceError("the transcript is not here: it stays with its author unless they share it.")
    if focus:
        kept = {name: near for name, rows in kept.items() if (near := transcript.around(rows, *focus))}
        if not kept:
            raise ProvenanceError(f"no event of this record is at {focus[1]}; --transcript lists them all.")
    document = {
        "commit": subject.commit and subject.commit.id,
        "transcripts": [{"id": n, "events": r} for n, r in kept.items()],
    }
    if form == "json":
        output.print_json(document)
    elif form == "yaml":
        from git_provenance.core import plain_yaml

        sys.stdout.buffer.write(plain_yaml.dump(document).encode())
    elif form == "markdown":
        output.print_paged(
            subject.repo, "\n".join(f"## Record {n}\n\n{transcript.as_markdown(r)}" for n, r in kept.items())
        )
    else:
        page = output.new_page(subject.repo)
        for name, rows in kept.items():
            if len(subject.records) > 1:
                page.row(f"Record {name}", style="cyan")
                page.gap()
            transcript.as_text(page, rows, focus)
        output.print_paged(subject.repo, str(page))
