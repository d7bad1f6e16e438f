"""`log`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import click

from git_provenance.cli import output, report
from git_provenance.core.errors import UsageError
from git_provenance.core.record import STATUSES
from git_provenance.git.repository import Repo
from git_provenance.queries import commit_entries, history
from git_provenance.queries.commit_entries import CommitEntry
from git_provenance.views import range_terminal as view


class _CommandWithPaths(click.Command):
    """click forgets where `--` stood."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        rest = super().parse_args(ctx, args[:end])
        ctx.params["paths"] = args[end + 1 :]
        return rest


@click.command(cls=_CommandWithPaths, short_help="List and search commits with their goals and test status.")
@click.argument("revisions", metavar="[RANGE] [-- PATH...]", nargs=-1)
@click.option("--grep", metavar="REGEX", help="Only commits whose message or record matches, ignoring case.")
@click.option("--agent", "agents", multiple=True, metavar="NAME", help="Only this agent or model; may be repeated.")
@click.option(
    "--status",
    "statuses",
    multiple=True,
    type=click.Choice([*STATUSES, "missing"]),
    help="Only commits with this test status; may be repeated.",
)
@click.option("-n", "--max-count", "limit", type=click.IntRange(0), metavar="N", help="Stop after N commits.")
@click.option("--stats", is_flag=True, help="Print totals instead: agent share, verified share, tokens.")
@output.format_option("text", "json")
def log(
    revisions: tuple[str, ...],
    paths: list[str],
    grep: str | None,
    agents: tuple[str, ...],
    statuses: tuple[str, ...],
    limit: int | None,
    stats: bool,
    form: str,
) -> None:
    """List the commits of RANGE (default: all of HEAD), newest first, with what their records say."""
    repo, wanted = Repo.discover(), history.Filter(_compile_grep(grep), agents, statuses)
    found = _warn_of_problems(history.search_history(repo, revisions, paths, wanted, limit))
    if form == "json":
        if stats:
            output.print_json({"stats": vars(commit_entries.count_totals(found))})
        else:
            output.print_json({"commits": [entry.as_json() for entry in found]})
    elif stats:
        view.stats(page := output.new_page(repo), commit_entries.count_totals(found))
        output.print_paged(repo, str(page))
    else:
        output.stream(repo, _render_entries(repo, found, wanted))


def _compile_grep(typed: str | None) -> re.Pattern[str] | None:
    try:
        return None if typed is None else re.compile(typed, re.I)
    except (re.error, OverflowError, RecursionError) as error:
        raise UsageError(f"--grep takes a regular expression ({error}); put \\ before a literal bracket.") from None


def _warn_of_problems(found: Iterable[CommitEntry]) -> Iterator[CommitEntry]:
    for entry in found:
        report.warn(*(f"{entry.commit.id[:7]}: {problem}." for problem in entry.problems[:3]))
        yield entry


def _render_entries(repo: Repo, found: Iterable[CommitEntry], wanted: history.Filter) -> Iterator[str]:
    blank = output.new_page(repo)
    for entry in found:
        view.log(page := replace(blank, lines=[]), entry, wanted.matching_texts(entry))
        yield "".join(f"{line}\n" for line in page.lines)
