"""`summarize`, and the `--summarize` of other commands, which runs once the plain record is safely stored."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

import click

from git_provenance.cli import report
from git_provenance.core.errors import ProvenanceError
from git_provenance.core.record import PICKED, Record
from git_provenance.core.session import Session
from git_provenance.core.text import count, inert, one_line, shorten
from git_provenance.git.default_branches import default_tips
from git_provenance.git.repository import Commit, Repo
from git_provenance.queries import history
from git_provenance.recording import lookup
from git_provenance.recording.summarizer.model_command import ModelCommand
from git_provenance.recording.summarizer.record_summarizer import Job, RecordSummarizer

option = click.option("--summarize", is_flag=True, help="Have your model pick the goal and reasons; see `summarize`.")
_MOST_FAILURES_IN_A_ROW = 3


@click.command(short_help="Have your own model pick the goal and the reasons.")
@click.argument("revisions", metavar="[RANGE]", nargs=-1)
@click.option("--dry-run", "-n", is_flag=True, help="List the requests that would be made, and send nothing.")
@click.option("--show-request", is_flag=True, help="As --dry-run, and print the text of each request.")
@click.option("--again", is_flag=True, help="Also ask about the records that are done.")
@click.option("--hint", default="", metavar="TEXT", help="Add this to the instructions. It implies --again.")
def summarize(revisions: Sequence[str], dry_run: bool, show_request: bool, again: bool, hint: str) -> int:
    """Send the scrubbed sentences behind each record of RANGE to the command in provenance.summarizer, and store those
    that it picks as the goal, reasons and caveats.

    RANGE defaults to this branch's own commits, or else HEAD. One revision means that commit alone. It is safe to
    interrupt and to repeat.
    """
    repo = Repo.discover()
    summarizer = RecordSummarizer(repo, ModelCommand.configured(repo, hint))
    is_dry = dry_run or show_request
    jobs = summarizer.plan(_records_of(repo, _commits_in(repo, revisions), read_only=is_dry), again=again or bool(hint))
    if not is_dry:
        return 0 if _make_requests(summarizer, jobs) else 1
    for job in jobs:
        if not show_request:
            click.echo(f"{_title(job)}{f' (skipped: {job.skipped})' if job.skipped else ''}")
        elif not job.skipped:
            click.echo(inert(summarizer.request_for(job)))
    click.echo(inert(f"Would make {_outlook(summarizer, jobs)}"), err=show_request)
    return 0


def summarize_commits(
    repo: Repo, model: ModelCommand, commits: Sequence[Commit], sessions: Sequence[Session] = ()
) -> bool:
    """For `--summarize`. Returns whether no request failed."""
    summarizer = RecordSummarizer(repo, model, sessions)
    return _make_requests(summarizer, summarizer.plan(_records_of(repo, commits)))


def announce_requests(repo: Repo, model: ModelCommand, commits: Sequence[Commit], new_records: int) -> None:
    """For the dry run of a command that would first make more records."""
    jobs = RecordSummarizer(repo, model).plan(_records_of(repo, commits, read_only=True))
    requests = new_records + sum(not job.skipped for job in jobs)
    report.say(f"would make {count(requests, 'request')} to {model.label}.")


def _commits_in(repo: Repo, revisions: Sequence[str]) -> list[Commit]:
    """Oldest first."""
    if not revisions:
        head, others = repo.commit("HEAD"), [tip.commit for tip in default_tips(repo)]
        return (repo.log("--reverse", head.id, "--not", *others) if others else []) or [head]
    if all(map(repo.resolve, revisions)):
        return list(dict.fromkeys(map(repo.commit, revisions)))
    return [*history.stream_commits(repo, revisions, [], None)][::-1]


def _records_of(repo: Repo, commits: Sequence[Commit], *, read_only: bool = False) -> Iterable[tuple[Commit, Record]]:
    """Copies of one record, as after a cherry-pick, share a request."""
    notes, seen = lookup.read_many(repo, commits, read_only=read_only), set()
    for commit in commits:
        for record in notes[commit.id].records:
            if (key := (record["id"], repr(record.get("session")))) not in seen:
                seen.add(key)
                yield commit, record


def _make_requests(summarizer: RecordSummarizer, jobs: Sequence[Job]) -> bool:
    report.say(f"making {_outlook(summarizer, jobs)}")
    wanted = [job for job in jobs if not job.skipped]
    failures = in_a_row = 0
    for number, job in enumerate(wanted, 1):
        try:
            result, in_a_row = _describe_picks(summarizer.summarize(job)), 0
        except (ProvenanceError, OSError) as error:
            result = f"{report.describe(error)} The record stays as it was."
            failures, in_a_row = failures + 1, in_a_row + 1
        except KeyboardInterrupt:
            report.say(f"stopped after {number - 1} of {len(wanted)}; `git provenance summarize` goes on from there.")
            raise
        report.say(f"[{number}/{len(wanted)}] {_title(job)}: {result}")
        if in_a_row == _MOST_FAILURES_IN_A_ROW and number < len(wanted):
            report.say(f"stopped after {in_a_row} failures in a row, with {len(wanted) - number} not tried.")
            break
    return not failures


def _outlook(summarizer: RecordSummarizer, jobs: Sequence[Job]) -> str:
    skipped = Counter(job.skipped for job in jobs if job.skipped)
    text = f"{count(len(jobs) - skipped.total(), 'request')} to {summarizer.model.label}"
    if not jobs:
        return f"{text}: there is no record. `git provenance backfill` gives past commits theirs."
    return text + "".join(f"; {count(number, 'record')} skipped ({why})" for why, number in skipped.items()) + "."


def _title(job: Job) -> str:
    return f"{job.commit.id[:7]} {shorten(one_line(job.commit.subject), 50)}"


def _describe_picks(record: Record | None) -> str:
    if not record:
        return "nothing to pick from."
    reasons = [reason for reason in record.get("reasoning", []) if reason.get("how") == PICKED]
    goal = "a goal" if record.get("intent", {}).get("goal", {}).get("how") == PICKED else "no goal"
    return f"picked {goal}, {count(len(reasons), 'reason')} and {count(len(record.get('caveats', [])), 'caveat')}."
