"""`commit` and `amend`."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Any

import click

from git_provenance import commit_args, settings
from git_provenance.agents.base import TooLarge
from git_provenance.cli import report, summarize
from git_provenance.cli.naming import sessions_named
from git_provenance.committing.steps import Request
from git_provenance.committing.wrapper import Outcome, Wrapper
from git_provenance.errors import UsageError
from git_provenance.git import Repo
from git_provenance.store.notes import Store, Waiting


class _PassThrough(click.Command):
    """Takes our own options out and leaves the rest for git exactly as typed, `--` included."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        known = {name: param for param in self.get_params(ctx) for name in (*param.opts, *param.secondary_opts)}
        taken: set[int] = set()
        for index in commit_args.parse(args).options:
            name, has_value, _ = args[index].partition("=")
            if isinstance(option := known.get(name), click.Option):
                taken |= {index} if has_value or option.is_flag else {index, index + 1}
        super().parse_args(ctx, [arg for index, arg in enumerate(args) if index in taken])
        ctx.args = [arg for index, arg in enumerate(args) if index not in taken]
        return ctx.args

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return ["[SESSION]", "[OPTIONS]", "[git commit arguments]", "[-- PATH...]"]


@dataclass
class _Options:
    names: tuple[str, ...]
    gate: bool
    describe: bool | None
    summarize: bool


def _options(command: Callable[..., int]) -> Callable[..., int]:
    for option in (
        summarize.option,
        click.option(
            "--describe/--no-describe", default=None, help="Add Task, Alternatives, Evidence and Session lines."
        ),
        click.option("--gate", is_flag=True, help="Refuse to commit until the gate's questions are answered."),
        click.option("--session", "names", multiple=True, metavar="SESSION", help="Name a session; may be repeated."),
    ):
        command = option(command)
    return command


@click.command(cls=_PassThrough, short_help="Commit, and record the session behind the change.")
@_options
@click.pass_context
def commit(ctx: click.Context, /, **options: Any) -> int:
    """Run `git commit` with the arguments given, and store a record of the session behind the change.

    SESSION is an id, a unique prefix of six or more characters, a transcript's path, or - for standard
    input. Left out, sessions are found by what they wrote. The exit status is git's.
    """
    return _commit(ctx.args, _Options(**options), [])


@click.command(cls=_PassThrough, short_help="Amend the last commit, keeping its records.")
@_options
@click.pass_context
def amend(ctx: click.Context, /, **options: Any) -> int:
    """As `commit`, with --amend. The commit keeps its records; SESSION's is added or brought up to date."""
    return _commit(ctx.args, _Options(**options), ["--amend"])


def _commit(args: list[str], options: _Options, extra: list[str]) -> int:
    repo, names = Repo.discover(), options.names
    if args and (args[0] == "-" or not args[0].startswith("-")):
        _refuse_tracked_path(args[0], "amend" if extra else "commit")
        names, args = (args[0], *names), args[1:]
    args = extra + args
    if os.environ.get("PROVENANCE") == "0":
        return _without_record(args)
    parsed = commit_args.parse(args)
    if "-" in names and "-" in parsed.files:
        raise UsageError("the transcript and the message cannot both come from standard input; put one in a file.")
    settings.load(repo)  # a broken file should stop us now, not cost the record later
    summariser = summarize.configured(repo) if options.summarize else None
    with Store(repo).standing_by(), ExitStack() as stack:
        try:
            request = Request(parsed, sessions_named(repo, names), options.gate, options.describe, checks_message=True)
        except TooLarge as error:  # unlike a mistyped name, this cannot be put right by trying again
            if options.gate:
                raise
            report.warn(f"{error} This commit gets no new record.")
            return _without_record(args)
        terminal = None
        if "-" in names:  # the transcript used up standard input, and an editor needs the keyboard
            with suppress(OSError):
                terminal = stack.enter_context(open("/dev/tty", "rb"))
        outcome = Wrapper(repo, request, report.warn).commit(args, terminal)
    if options.gate and outcome.failure and not outcome.commit:
        raise outcome.failure
    _report(outcome, quiet=parsed.quiet)
    if summariser and outcome.commit and outcome.draft:
        summarize.add_summaries(repo, summariser, outcome.commit.id, outcome.draft.captured)
    return outcome.status


def _without_record(args: list[str]) -> int:
    return subprocess.run(["git", "commit", *args], close_fds=False, env={**os.environ, "PROVENANCE": "0"}).returncode


def _refuse_tracked_path(first: str, command: str) -> None:
    is_id = re.fullmatch(r"[0-9a-f]{8}-[0-9a-f-]{27}", first) and not os.path.lexists(first)
    if (
        first not in ("", "-")
        and not is_id
        and subprocess.run(["git", "ls-files", "--", first], capture_output=True).stdout
    ):
        raise UsageError(
            f"{first!r} is tracked by git, but the first argument names a session.\n"
            f"  To commit that path:        git provenance {command} [SESSION] -- {first}\n"
            f"  To read it as a transcript: git provenance {command} --session {first}"
        )


def _report(outcome: Outcome, *, quiet: bool) -> None:
    if outcome.commit is None:
        return
    if isinstance(outcome.failure, Waiting):
        report.warn(str(outcome.failure))
    elif outcome.failure:
        again = f"git provenance attach SESSION {outcome.commit.id[:7]}"
        report.warn(
            f"the commit stands, but no record was stored: {report.describe(outcome.failure)} `{again}` adds it."
        )
    elif not outcome.draft:
        report.say("no session wrote this change, so it has no record. `git provenance attach SESSION` adds one.")
    elif not quiet:
        report.recorded(outcome.draft.records)
