"""What `commit` and `amend` do once their own options are known. It does without click, which is slow to load."""

from __future__ import annotations

import os
import re
from contextlib import ExitStack, suppress
from dataclasses import dataclass

from git_provenance.agents.transcript import TooLarge
from git_provenance.cli import failure_log, report
from git_provenance.cli.session_argument import sessions_named
from git_provenance.committing.pending_commit import CommitOptions
from git_provenance.committing.relay import commit_without_record
from git_provenance.committing.wrapper import Outcome, Wrapper
from git_provenance.core.errors import UsageError
from git_provenance.git import commit_args, settings_file
from git_provenance.git.repository import Repo
from git_provenance.git.runner import run_git
from git_provenance.recording.summarizer import after_commit
from git_provenance.store.notes import Waiting


@dataclass
class Options:
    names: tuple[str, ...] = ()
    gate: bool = False
    describe: bool | None = None
    summarize: bool = False


def run(command: str, args: list[str], options: Options) -> int:
    repo, names = Repo.discover(), options.names
    if args and (args[0] == "-" or not args[0].startswith("-")):
        _refuse_tracked_path(args[0], command)
        names, args = (args[0], *names), args[1:]
    args = ["--amend", *args] if command == "amend" else args
    if os.environ.get("PROVENANCE") == "0":
        return commit_without_record(args)
    parsed = commit_args.parse(args)
    if "-" in names and "-" in parsed.files:
        raise UsageError("the transcript and the message cannot both come from standard input; put one in a file.")
    settings_file.load_settings(repo)  # a broken file should stop us now, not cost the record later
    model = None
    if options.summarize:
        from git_provenance.cli import summarize  # it loads click, which a plain commit is spared
        from git_provenance.recording.summarizer.model_command import ModelCommand

        model = ModelCommand.configured(repo)
    failure_log.start(repo, command)
    with ExitStack() as stack:
        try:
            sessions = sessions_named(repo, names)
        except TooLarge as error:  # unlike a mistyped name, this cannot be put right by trying again
            if options.gate:
                raise
            report.warn(f"{error} This commit gets no new record.")
            return commit_without_record(args)
        request = CommitOptions(parsed, sessions, options.gate, options.describe, checks_message=True)
        terminal = None
        if "-" in names:  # the transcript used up standard input, and an editor needs the keyboard
            with suppress(OSError):
                terminal = stack.enter_context(open("/dev/tty", "rb"))
        outcome = Wrapper(repo, request).commit(args, terminal)
    if options.gate and outcome.failure and not outcome.commit:
        raise outcome.failure
    _report(outcome, quiet=parsed.quiet)
    if model and outcome.commit and outcome.draft:
        summarize.summarize_commits(repo, model, [outcome.commit], sessions)
    elif outcome.commit and outcome.draft:
        after_commit.start_if_wanted(repo, outcome.commit.id, outcome.draft)
    return outcome.status


def _refuse_tracked_path(first: str, command: str) -> None:
    is_id = re.fullmatch(r"[0-9a-f]{8}-[0-9a-f-]{27}", first) and not os.path.lexists(first)
    if first not in ("", "-") and not is_id and run_git(["ls-files", "--", first], os.curdir, os.environ).stdout:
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
