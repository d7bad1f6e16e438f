"""`push` and `sync`."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

import click

from git_provenance.core import wording
from git_provenance.core.record import known_part
from git_provenance.core.text import count, inert, one_line, shorten
from git_provenance.git import remotes
from git_provenance.git.notes_refs import CHECKPOINTS_REF, SLICES_REF
from git_provenance.git.remotes import Remote
from git_provenance.git.repository import Repo
from git_provenance.sharing.branch_push import push_branch
from git_provenance.sharing.publication import Publication
from git_provenance.sharing.sync import Mode, SyncResult, sync_remote

_LISTED = 10


def _sharing_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in (
        click.option("--yes", "-y", is_flag=True, help="Do not ask before the first publication."),
        click.option("--transcripts/--no-transcripts", default=None, help="Also publish the scrubbed transcripts."),
        click.argument("name", metavar="[REMOTE]", required=False),
    ):
        command = option(command)
    return command


@click.command(short_help="Push the branch and its records.")
@_sharing_options
@click.option("--force-with-lease", is_flag=True, help="Passed to `git push`, for the branch only.")
def push(name: str | None, transcripts: bool | None, yes: bool, force_with_lease: bool) -> None:
    """Push the current branch to REMOTE and, if that succeeds, exchange records with it as `sync` does.

    REMOTE defaults to the one that `git push` would use.
    """
    repo = Repo.discover()
    remote = remotes.find_remote(repo, name)
    push_branch(repo, remote, force_with_lease=force_with_lease)
    _sync_and_report(repo, remote, Mode.PUBLISH, transcripts, yes=yes)


@click.command(short_help="Fetch teammates' records and publish yours.")
@_sharing_options
@click.option("--dry-run", "-n", is_flag=True, help="List what would be published, and change nothing.")
@click.option("--fetch-only", is_flag=True, help="Publish nothing.")
def sync(name: str | None, transcripts: bool | None, yes: bool, dry_run: bool, fetch_only: bool) -> None:
    """Fetch the records of REMOTE, merge them with yours, and publish those of the commits that it has.

    Records are scanned for secrets again before they leave. No branch is moved, here or there.
    """
    repo = Repo.discover()
    remote = remotes.find_remote(repo, name)
    if dry_run:
        _report_dry_run(remote, sync_remote(repo, remote, Mode.DRY_RUN, transcripts=transcripts), fetch_only)
    else:
        _sync_and_report(repo, remote, Mode.FETCH_ONLY if fetch_only else Mode.PUBLISH, transcripts, yes=yes)


def _sync_and_report(repo: Repo, remote: Remote, mode: Mode, transcripts: bool | None, *, yes: bool) -> None:
    def confirm_first(url: str, publication: Publication) -> bool:
        where = f"{remote.label} ({url})" if remote.key == remote.label else url
        _list_publication(f"First publication to {where}", publication, _LISTED)
        return yes or not sys.stdin.isatty() or click.confirm("Publish?", default=True)

    result = sync_remote(repo, remote, mode, transcripts=transcripts, confirm_first=confirm_first)
    sent, summary = result.published, f"{remote.label}: received {count(result.received, 'record')}"
    if mode is Mode.PUBLISH:
        summary += f", published {count(len(sent.records), 'record')}"
    if sent.count_written(SLICES_REF):
        summary += f" and {count(sent.count_written(SLICES_REF), 'transcript')}"
    click.echo(inert(f"{summary}."))
    _report_held_back(sent)
    if sent.count_written(CHECKPOINTS_REF):
        click.echo(f"Shared {count(sent.count_written(CHECKPOINTS_REF), 'checkpoint')}.")


def _report_dry_run(remote: Remote, result: SyncResult, fetch_only: bool) -> None:
    planned = Publication() if fetch_only else result.published
    if planned.files:
        _list_publication(f"Would publish to {remote.label}", planned, len(planned.records))
    click.echo(inert(f"{remote.label}: would receive {count(result.received, 'record')}."))
    _report_held_back(planned)


def _report_held_back(publication: Publication) -> None:
    if publication.held_back:
        click.echo(f"The records of {count(publication.held_back, 'commit')} that it does not have stay local.")


def _list_publication(heading: str, publication: Publication, most: int) -> None:
    records = publication.records
    parts = [count(len(records), "record"), count(publication.count_written(SLICES_REF), "transcript")]
    if checkpoints := publication.count_written(CHECKPOINTS_REF):
        parts.append(count(checkpoints, "checkpoint"))
    click.echo(inert(f"{heading}: {', '.join(parts[:-1])} and {parts[-1]}."))
    for (commit, _), record in list(records.items())[:most]:
        goal = "".join(each.marked for each in wording.goals([known_part(record)]))
        click.echo(f"  {commit[:7]}  {'(purged)' if record.get('purged') else shorten(one_line(goal), 80)}".rstrip())
    if most < len(records):
        click.echo(f"  and {len(records) - most} more; `git provenance sync --dry-run` lists them all")
    click.echo(remotes.WHAT_LEAVES)
