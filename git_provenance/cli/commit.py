"""`commit` and `amend`. Their own options must all be long ones; see `main.py`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import click

from git_provenance.cli import commit_runner, summarize
from git_provenance.git import commit_args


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


def _options(command: Callable[..., int]) -> Callable[..., int]:
    for option in (
        summarize.option,
        click.option(
            "--describe/--no-describe", default=None, help="Put the task, alternatives and evidence in the message too."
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
    return commit_runner.run("commit", ctx.args, commit_runner.Options(**options))


@click.command(cls=_PassThrough, short_help="Amend the last commit, keeping its records.")
@_options
@click.pass_context
def amend(ctx: click.Context, /, **options: Any) -> int:
    """As `commit`, with --amend. The commit keeps its records; SESSION's is added or brought up to date."""
    return commit_runner.run("amend", ctx.args, commit_runner.Options(**options))
