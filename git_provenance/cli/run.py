"""`run`."""

from __future__ import annotations

import os
import shlex
from dataclasses import replace

import click

from git_provenance.cli import report
from git_provenance.core import child_process, clock, settings
from git_provenance.core.session import Event
from git_provenance.git import changes, settings_file, snapshot
from git_provenance.git.repository import Repo
from git_provenance.layers.verification.check_history import checks_in
from git_provenance.matching import tree_runs
from git_provenance.matching.session_secrets import scrubber_for_typed_text
from git_provenance.recording import later_runs
from git_provenance.recording.slice_rows import cut
from git_provenance.store import check_runs
from git_provenance.store.check_runs import TreeRun

_OUTPUT = 200_000


@click.command(
    short_help="Run a check, and tie its result to the exact tree.", context_settings={"allow_interspersed_args": False}
)
@click.option(
    "--kind", type=click.Choice(settings.CHECK_KINDS), help="What kind of check it is, if that is not recognised."
)
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
def run(kind: str | None, command: tuple[str, ...]) -> int:
    """Run COMMAND, passing its output and exit status through, and keep the result as evidence.

    It counts for the next commit if that has the content which the command saw. On a clean work tree it is
    added to the records of HEAD, which clears a stale status:

    \b
        git provenance run -- pytest -q
    """
    repo = Repo.discover().with_work_tree()
    policy = settings_file.load_settings(repo)
    seen, started = snapshot.take(repo), clock.now()
    try:
        finished = child_process.run(command)
    except OSError as error:
        report.say(f"cannot run {command[0]}: {error.strerror}.")
        return 127 if isinstance(error, FileNotFoundError) else 126
    event = Event("command", 0, text=shlex.join(command), output=finished.output.decode(errors="replace"))
    try:
        scrubber = scrubber_for_typed_text(repo)
        scrubber.learn(event)
        event = scrubber.event(event)
        folder = os.path.relpath(os.getcwd(), repo.top)
        result = TreeRun(
            event.text,
            kind or "",
            "" if folder == "." else folder,
            cut(event.output, _OUTPUT),
            finished.status,
            finished.interrupted,
            started,
            clock.now(),
            seen.base,
            seen.differences,
            seen.untracked,
        )
        _keep(repo, policy, result, private=event.private)
    except Exception as error:  # the check's own status matters more
        report.warn(f"the result was not kept: {report.describe(error)}")
    return finished.status


def _keep(repo: Repo, policy: settings.Settings, result: TreeRun, *, private: bool) -> None:
    if not (checks := checks_in(result.as_event([]), policy.checks)):
        report.warn(
            "that command is not a known check, so its result was not kept. "
            "Add `--kind test` (or lint, typecheck, build), or list it under `checks` in .provenance.yml."
        )
        return
    if private:  # it was handed a secret file, so only the runner's verdict is kept
        result = replace(result, output="\n".join(check.evidence for check in checks))
    check_runs.add(repo, result)
    head, where = repo.head(), "the next commit"
    if (
        head
        and (head_runs := tree_runs.runs_for(repo, changes.of_commit(repo, head), [result]))
        and not head_runs[0][1]
    ):
        where = head.id[:7] if later_runs.add_run(repo, head, result) else f"{head.id[:7]}, which has no record"
    report.say(f"{', '.join(f'{check.kind} {check.result}' for check in checks)}; noted for {where}")
