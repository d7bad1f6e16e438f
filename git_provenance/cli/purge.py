"""`purge` and `edit`."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from git_provenance.cli import report
from git_provenance.core.errors import ProvenanceError, UsageError
from git_provenance.core.record import Record
from git_provenance.core.state_registry import EDITED_QUOTES
from git_provenance.core.text import count, decode_file, inert, one_line
from git_provenance.git import remotes
from git_provenance.git.repository import Commit, Repo
from git_provenance.git.trailers import record_ids_in
from git_provenance.store.notes import Store

if TYPE_CHECKING:
    from git_provenance.sharing.purge import Quoted

_OUT_OF_REACH = """\
If this was a secret, rotate it now. A purge cannot reach:
  - pull request comments, CI logs, exported pages, hand-off files and commit messages
  - the agent's own transcript files
  - other clones until they sync, forks and backups
  - objects on a server until it collects garbage, and packed ones here until `git gc --prune=now`"""


@click.command(short_help="Remove a record, a session or a leaked string for good.")
@click.argument("rev", required=False)
@click.option("--session", metavar="ID", help="Every record of this session, now and later.")
@click.option("--string", is_flag=True, help="One string, read from standard input or a prompt, wherever it is.")
@click.option("--remote", "name", metavar="NAME", help="Also replace that remote's notes and their history.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
def purge(rev: str | None, session: str | None, string: bool, name: str | None, yes: bool) -> None:
    """Remove the records of REV, a session or a string from the notes, their history and our own files.

    It cannot be undone. Neither a teammate's sync nor a later commit brings it back.
    """
    from git_provenance.handoff import handoff_files
    from git_provenance.sharing import purge, shared_checkpoints, state_purge
    from git_provenance.sharing.eraser import Eraser
    from git_provenance.sharing.sync import Exchange

    if (rev is not None) + (session is not None) + string != 1:
        raise UsageError("give one of REV, --session ID or --string. The string itself goes on standard input.")
    repo = Repo.discover()
    remote = remotes.named(repo, name) if name is not None else None
    if remote and not yes and not sys.stdin.isatty():
        raise UsageError(f"nothing was purged: replacing the notes history of {remote.label} needs --yes.")
    ids: list[str] = []
    text, what = "", "that string"
    if rev is not None:
        commit = repo.commit(rev)
        ids = [record["id"] for record in _records(repo, commit)] or record_ids_in(commit.message)
        if not ids:
            raise ProvenanceError(f"{commit.id[:7]} has no record to purge.")
        what = f"{count(len(ids), 'record')} of {commit.id[:7]}"
    elif session is not None:
        session = purge.session_named(repo, session)
        what = f"session {one_line(session)}"
    elif sys.stdin.isatty():
        text = purge.checked_string(click.prompt("String to purge", hide_input=True, err=True))
    else:
        text = purge.checked_string(decode_file(sys.stdin.buffer.read()))
    where = f"here and on {remote.label}" if remote else "here"
    if not yes and sys.stdin.isatty() and not click.confirm(inert(f"Purge {what} {where}, for good?")):
        raise ProvenanceError("nothing was purged.")

    changed = purge.purge(eraser := Eraser(repo), ids, session or "", text)
    shared_checkpoints.forget(repo)
    report.warn(*eraser.warnings)
    report.warn(*(f"the note of {commit[:7]} is too large to look into." for commit in sorted(eraser.refused)))
    click.echo(f"Purged {what} here; {count(len(changed), 'record')} changed.")
    try:
        if remote:
            (exchange := Exchange(repo, remote)).purge()
            shared_checkpoints.publish(repo, remote, offer=False)
            report.warn(*exchange.warnings)
            click.echo(inert(f"Purged it from the notes of {remote.label} and their history."))
        elif remotes.names(repo):
            click.echo("No remote was changed. If it was published, repeat this with `--remote NAME`.")
    finally:
        state_purge.drop_objects(repo)
        click.echo(_OUT_OF_REACH)
        if handed_off := handoff_files.written(repo):
            report.warn(f"it may still be in {', '.join(handed_off)}. Delete our block there, or write it again.")


@click.command(short_help="Drop a quote from a record.")
@click.argument("rev", default="HEAD")
@click.option("--list", "listing", is_flag=True, help="Number the quotes, and change nothing.")
@click.option("--drop", "numbers", type=int, multiple=True, metavar="N", help="Drop quote N; may be repeated.")
def edit(rev: str, listing: bool, numbers: Sequence[int]) -> None:
    """Drop quotes from the records of REV (default HEAD), in your editor or by number, and mark the records as edited.

    Nothing can be reworded, and results cannot be changed.
    """
    from git_provenance.sharing import purge
    from git_provenance.sharing.eraser import Eraser

    repo = Repo.discover()
    commit = repo.commit(rev)
    if not (quotes := purge.quotes(_records(repo, commit))):
        raise ProvenanceError(f"{commit.id[:7]} has no record with a quote to drop.")
    lines = {one_line(f"{n} {each.label}: {each.text}"): each for n, each in enumerate(quotes, 1)}
    if listing:
        click.echo("\n".join(lines))
        return
    if not all(1 <= number <= len(quotes) for number in numbers):
        raise UsageError(f"--drop takes 1 to {len(quotes)}; `git provenance edit {commit.id[:7]} --list` shows them.")
    if not (dropped := {quotes[number - 1] for number in numbers} or _deleted_in_editor(repo, lines)):
        click.echo("Nothing was dropped.")
        return
    purge.drop(eraser := Eraser(repo), dropped)
    report.warn(*eraser.warnings)
    click.echo(f"Dropped {count(len(dropped), 'quote')}; the record is marked as edited.")
    if remotes.names(repo):
        click.echo("If it was published, `git provenance purge --string --remote NAME` takes it out of the history.")


def _records(repo: Repo, commit: Commit) -> list[Record]:
    from git_provenance.recording import lookup

    return Store(repo).read(commit.id).records or lookup.read_many(repo, [commit])[commit.id].records


def _deleted_in_editor(repo: Repo, lines: dict[str, Quoted]) -> set[Quoted]:
    if not (editor := repo.ask("var", "GIT_EDITOR")):
        raise UsageError("no editor is set. Use --list and --drop N, or set core.editor.")
    advice = "# Delete the line of each quote to drop. Nothing else can be changed."
    path = repo.files(EDITED_QUOTES).write("\n".join([advice, *lines, ""]).encode())
    try:
        if subprocess.run(["sh", "-c", f'{editor} "$@"', editor, path], cwd=repo.top, env=repo.env).returncode:
            raise ProvenanceError("the editor failed, so nothing was dropped. --list and --drop N need no editor.")
        left = {line.strip() for line in decode_file(path.read_bytes()).split("\n") if not line.startswith("#")} - {""}
    finally:
        path.unlink(missing_ok=True)
    if left - lines.keys():
        raise ProvenanceError("a quote can be dropped but not reworded, so nothing was changed. Delete whole lines.")
    return {quote for line, quote in lines.items() if line not in left}
