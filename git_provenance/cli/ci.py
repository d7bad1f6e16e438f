"""The three jobs that a forge runs for a pull request."""

from __future__ import annotations

import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import click

from git_provenance.cli import report
from git_provenance.core.errors import ProvenanceError, UsageError
from git_provenance.integrations.forges import pull_requests
from git_provenance.integrations.forges.rest_client import Refused
from git_provenance.integrations.forges.scratch_repository import HEAD, Scratch
from git_provenance.queries.review import commit_range
from git_provenance.queries.review.digest import Digest
from git_provenance.views import comment
from git_provenance.views import review as view
from git_provenance.views.layout import Page

_BUG = 3


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("mode", type=click.Choice(["comment", "gate", "merge-carry"]))
@click.option("--strict", type=bool, default=False, metavar="BOOL", help="In gate: fail on warnings too.")
@click.option("--page", metavar="FILE", default="", help="In comment and gate: also write the HTML review here.")
def ci(mode: str, strict: bool, page: str) -> int:
    """Act on the pull request of this GitHub Actions or GitLab CI job. The token is $PROVENANCE_TOKEN."""
    forge = pull_requests.detect(os.environ)
    if mode == "merge-carry" and not (forge.request and forge.request.landed):
        report.say("no pull request was merged, so there is nothing to carry")
        return 0
    if not forge.request or (mode == "comment" and not forge.comments):
        raise UsageError(f"{mode} needs a pull request: run it on pull_request, or in a merge request's pipeline.")
    with tempfile.TemporaryDirectory(prefix="git-provenance-") as folder, _log_is_only_text():
        scratch = Scratch.fetch(Path(folder), forge, forge.request)
        report.warn(*scratch.warnings)
        if mode == "merge-carry":
            return _carry(scratch)
        # A verdict belongs to the commit that the job is for; a comment should show the latest.
        digest = _digest(scratch, forge.request.head if mode == "gate" else HEAD, strict=strict)
        _publish(scratch, digest, page)
        return _gate(digest) if mode == "gate" else _comment(forge, scratch, digest)


def main(args: list[str]) -> int:
    try:
        status: int = ci.main(args, prog_name="python -m git_provenance.ci", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except Exception as error:
        report.say(report.describe(error))
        return error.exit_code if isinstance(error, ProvenanceError) else 1 if isinstance(error, OSError) else _BUG
    return status


@contextmanager
def _log_is_only_text() -> Iterator[None]:
    """GitHub's runner obeys log lines such as `::error::`, and a note could hold one."""
    word = secrets.token_hex(16) if os.environ.get("GITHUB_ACTIONS") else ""
    if word:
        click.echo(f"::stop-commands::{word}")
    try:
        yield
    finally:
        if word:
            click.echo(f"::{word}::")


def _digest(scratch: Scratch, head: str, *, strict: bool) -> Digest:
    if not scratch.repo.resolve(head):
        raise ProvenanceError(f"{head[:7]} is no longer in the pull request; the job of the latest push decides.")
    commits = commit_range.between(scratch.repo, scratch.base, head)
    digest = Digest.of(
        scratch.repo, replace(commits, name=f"{scratch.request.branch}..{commits.head[:7]}"), strict=strict
    )
    report.warn(*digest.policy.warnings)
    return digest


def _publish(scratch: Scratch, digest: Digest, page: str) -> None:
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(summary, "a", encoding="utf-8") as file:
            file.write(comment.review(digest))
    if page:
        from git_provenance.queries.review import walkthrough
        from git_provenance.views import html

        Path(page).unlink(missing_ok=True)  # in a checkout, the pull request could have put a link there
        Path(page).write_text(html.review(digest, walkthrough.of(scratch.repo, digest, quoting=False)), "utf-8")


def _gate(digest: Digest) -> int:
    view.audit(page := Page(110), digest)
    click.echo(str(page), nl=False)
    return 0 if digest.ok else 1


def _comment(forge: pull_requests.Forge, scratch: Scratch, digest: Digest) -> int:
    try:
        report.say(
            forge.comment(comment.review(digest), create=bool(digest.findings or digest.totals.recorded_commits))
        )
    except Refused:
        if not scratch.request.fork:
            raise
        report.warn("a fork's job may not comment. On GitHub, see the job's summary, or use pull_request_target.")
    return 0


def _carry(scratch: Scratch) -> int:
    arguments = scratch.carry_arguments(scratch.adopt_records())
    carried = 0 if arguments is None else _run(scratch, "carry", *arguments)
    return _run(scratch, "sync", "--yes", "origin") or carried


def _run(scratch: Scratch, *args: str) -> int:
    command = [sys.executable, "-I", "-m", "git_provenance", *args]
    return subprocess.run(command, cwd=scratch.repo.top, env=scratch.repo.env, stdin=subprocess.DEVNULL).returncode
