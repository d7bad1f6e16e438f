"""`push` and `sync`."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from git_provenance.cli import report
from git_provenance.core.errors import ProvenanceError, UsageError
from git_provenance.core.record import known_part
from git_provenance.core.text import count, inert, one_line, shorten
from git_provenance.git import remotes
from git_provenance.git.remotes import Remote
from git_provenance.git.repository import Repo

if TYPE_CHECKING:
    from git_provenance.sharing.outgoing_records import Publication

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
    remote = remotes.named(repo, name)
    if not (branch := remotes.branch(repo)):
        raise UsageError("HEAD is not on a branch. Push it with `git push`, then run `git provenance sync`.")
    upstream = repo.config.get(f"branch.{branch}.remote")
    options = ["--force-with-lease"] * force_with_lease + ["-u"] * (not upstream and remote.key == remote.address)
    command = ["git", "push", *options, "--", remote.address, *([] if upstream == remote.address else ["HEAD"])]
    if subprocess.run(command, cwd=repo.top, env={**repo.env, "PROVENANCE_WRAPPED": "pre-push"}).returncode:
        raise ProvenanceError("the branch was not pushed, so no records were published.")
    _sync(repo, remote, transcripts, yes=yes)


@click.command(short_help="Fetch teammates' records and publish yours.")
@_sharing_options
@click.option("--dry-run", "-n", is_flag=True, help="Fetch, and list what would be published.")
@click.option("--fetch-only", is_flag=True, help="Publish nothing.")
def sync(name: str | None, transcripts: bool | None, yes: bool, dry_run: bool, fetch_only: bool) -> None:
    """Fetch the records of REMOTE, merge them with yours, and publish those of the commits that it has.

    Records are scanned for secrets again before they leave. No branch is moved, here or there.
    """
    repo = Repo.discover()
    _sync(repo, remotes.named(repo, name), transcripts, yes=yes, dry_run=dry_run, fetch_only=fetch_only)


def _sync(
    repo: Repo, remote: Remote, transcripts: bool | None, *, yes: bool, dry_run: bool = False, fetch_only: bool = False
) -> None:
    from git_provenance.recording.finishing import finish_records
    from git_provenance.sharing import shared_checkpoints
    from git_provenance.sharing.sync import Exchange

    settled, declined = remotes.published_mark(repo, remote).exists(), False

    def approve(publication: Publication) -> bool:
        nonlocal settled, declined
        if dry_run or not settled:
            _announce(publication, remote, dry_run=dry_run)
            settled = not dry_run and (yes or not sys.stdin.isatty() or click.confirm("Publish?", default=True))
        declined = not settled
        return settled

    finish_records(repo)
    wanted = repo.enabled(remotes.TRANSCRIPTS) if transcripts is None else transcripts
    exchange = Exchange(repo, remote, wanted, approve=approve)
    try:
        tip = shared_checkpoints.receive(repo, remote)  # first, as it may tell of a purge
        exchange.receive() if fetch_only else exchange.sync()
    finally:
        report.warn(*exchange.warnings)
    sent = exchange.sent
    also = f" and {count(sent.transcripts_sent, 'transcript')}" if sent.transcripts_sent else ""
    published = "" if fetch_only or dry_run else f", published {count(len(sent.records), 'record')}{also}"
    click.echo(inert(f"{remote.label}: received {count(exchange.received, 'record')}{published}."))
    if sent.held_back:
        click.echo(f"The records of {count(sent.held_back, 'commit')} that it does not have stay local.")
    if not (fetch_only or dry_run or declined) and (
        shared := shared_checkpoints.publish(repo, remote, offer=True, received=tip)
    ):
        click.echo(f"Shared {count(shared, 'checkpoint')}.")


def _announce(publication: Publication, remote: Remote, *, dry_run: bool) -> None:
    what = f"{count(len(publication.records), 'record')} and {count(publication.transcripts_sent, 'transcript')}"
    click.echo(inert(f"{'Would publish' if dry_run else 'First publication'} to {remote.label}: {what}."))
    shown = publication.records if dry_run else publication.records[:_LISTED]
    for commit, record in shown:
        goal = known_part(record).get("intent", {}).get("goal", {}).get("text", "")
        click.echo(f"  {commit[:7]}  {'(purged)' if record.get('purged') else shorten(one_line(goal), 80)}".rstrip())
    if len(shown) < len(publication.records):
        click.echo(
            f"  and {len(publication.records) - len(shown)} more; `git provenance sync --dry-run` lists them all"
        )
    click.echo(remotes.WHAT_LEAVES)
