"""Checks on our local files: whether each can be read, and what the log of the hooks says."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from git_provenance.core import clock, state_access
from git_provenance.core.guard_files import REPEAT_PURGE
from git_provenance.core.state_files import DamagedEntry, NewerEntry, StateFiles
from git_provenance.core.state_registry import CACHE, LAUNCHER, UNREADABLE
from git_provenance.core.text import count
from git_provenance.core.timestamps import parse_time
from git_provenance.git.repository import Repo
from git_provenance.recording.purge_rules import PurgeRules
from git_provenance.setup.doctor.finding import Finding
from git_provenance.store import local_state, log_file

_RECENT_FAILURE = 7 * 86400


def check_local_files(repo: Repo) -> Iterator[Finding]:
    faults = dict(fault for files in local_state.every_kind(repo) for fault in _faults_of(files))  # kinds share folders
    findings = [*faults.values(), *_damaged_guards(repo)]
    if unlisted := [path for path in local_state.unlisted_files(repo) if path not in faults]:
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


def _faults_of(files: StateFiles) -> Iterator[tuple[Path, Finding]]:
    for folder in local_state.folders_of(files):
        if not os.path.isdir(folder):
            yield folder, _damaged(files, folder)
        elif not state_access.is_readable(folder):
            yield folder, _unreadable(files, folder)
    for path in () if files.kind.guards_purge else files.entries():  # those have a check of their own
        if finding := _fault_of_entry(files, path):
            yield path, finding


def _fault_of_entry(files: StateFiles, path: Path) -> Finding | None:
    if files.kind is UNREADABLE:
        fix = f"Take from it what you need, and delete it. It goes by itself after {UNREADABLE.days} days."
        return Finding("warning", f"{path} was damaged, so it was set aside unused.", fix)
    if os.path.isdir(path):
        return None if files.kind.folders else _damaged(files, path)
    if files.kind.form == CACHE:  # a damaged one is made again
        return None
    try:
        files.load(path, lambda entry: entry)
    except NewerEntry as error:
        return Finding("warning", str(error), "Upgrade git-provenance.")
    except DamagedEntry:
        return _damaged(files, path)
    except (FileNotFoundError, NotADirectoryError):  # another run has moved it
        return None
    except OSError:
        return _unreadable(files, path)
    return None


def _damaged(files: StateFiles, path: Path) -> Finding:
    message = str(DamagedEntry(path))
    if files.kind.guards_purge:
        return Finding("problem", message, REPEAT_PURGE)
    if files.kind is LAUNCHER:  # a missing one switches the hooks off, but their check writes an empty one again
        return Finding("problem", message, "Run `git provenance init`.", partial(files.write, b""))
    fix = "Run `git provenance doctor --fix`, which sets it aside."
    return Finding("warning", message, fix, partial(files.set_aside, path))


def _unreadable(files: StateFiles, path: Path) -> Finding:
    fix = "Check who owns it. If you do, `git provenance doctor --fix` puts its permissions back."
    repair = partial(state_access.restore_access, files.root, path)
    return Finding("problem" if files.kind.guards_purge else "warning", f"{path} cannot be read.", fix, repair)
