"""Checks on our local files: whether each can be read, and what the log of the hooks says."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from git_provenance.core import clock
from git_provenance.core.guard_files import REPEAT_PURGE
from git_provenance.core.state_files import DamagedEntry, NewerEntry, StateFiles
from git_provenance.core.state_registry import JSON, ROWS, UNREADABLE
from git_provenance.core.text import count
from git_provenance.core.timestamps import parse_time
from git_provenance.git.repository import Repo
from git_provenance.recording.purge_rules import PurgeRules
from git_provenance.setup.doctor.finding import Finding
from git_provenance.store import local_state, log_file

_RECENT_FAILURE = 7 * 86400


def check_local_files(repo: Repo) -> Iterator[Finding]:
    findings = [finding for files in local_state.every_kind(repo) for finding in _unreadable_entries(files)]
    findings += _damaged_guards(repo)
    if unlisted := local_state.unlisted_files(repo):
        message = f"This version does not know {count(len(unlisted), 'file')}, such as {unlisted[0]}."
        findings.append(Finding("warning", message, "Upgrade git-provenance if a later one wrote them."))
    yield from findings or [Finding("ok", f"All in {repo.state} can be read.")]


def check_log(repo: Repo) -> Iterator[Finding]:
    path, failure = log_file.path_of(repo), log_file.last_failure(repo)
    if failure and clock.now() - (parse_time(failure[0]) or 0) < _RECENT_FAILURE:
        fix = f"{path} has the details; delete it once that is put right. PROVENANCE_DEBUG=1 shows a failure in full."
        yield Finding("warning", f"At {failure[0]}, {failure[1]}", fix)
    else:
        yield Finding("ok", f"No hook has failed lately. Failures and warnings go to {path}.")


def _damaged_guards(repo: Repo) -> Iterator[Finding]:
    for files in PurgeRules(repo).read_all_guards():
        for path in sorted(files.damaged):
            if path in files.lost:
                yield Finding("problem", f"{path} cannot be read, so some records stay local.", REPEAT_PURGE)
            else:
                fix = "Run `git provenance doctor --fix`, which restores it from its spare."
                yield Finding("warning", f"{path} is damaged.", fix, partial(files.restore, path))


def _unreadable_entries(files: StateFiles) -> Iterator[Finding]:
    for path in files.entries():
        if files.kind is UNREADABLE:
            fix = f"Take from it what you need, and delete it. It goes by itself after {UNREADABLE.days} days."
            yield Finding("warning", f"{path} was damaged, so it was set aside unused.", fix)
        elif files.kind.form in (JSON, ROWS) and not files.kind.guards_purge:
            try:
                files.load(path, lambda entry: entry)
            except NewerEntry as error:
                yield Finding("warning", str(error), "Upgrade git-provenance.")
            except DamagedEntry as error:
                fix = "Run `git provenance doctor --fix`, which sets it aside."
                yield Finding("warning", str(error), fix, partial(files.set_aside, path))
            except OSError as error:
                yield Finding("warning", f"{path} cannot be read: {error.strerror}.", "Check who owns it.")
