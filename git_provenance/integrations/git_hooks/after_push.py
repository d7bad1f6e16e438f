"""Publishes once a plain `git push` has succeeded.

Git has no hook for that moment, and pre-push also runs for a dry run and for a push that will be refused. So
pre-push leaves a process behind, which waits for git to end and asks the remote whether the push arrived.
"""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from git_provenance.core import system
from git_provenance.core.errors import ProvenanceError
from git_provenance.core.files import write_whole
from git_provenance.git import remotes
from git_provenance.git.commit_args import git_call
from git_provenance.git.repository import Repo
from git_provenance.git.runner import encode

NAME = "after-push"
_KEEP_WAITING, _GIVE_UP, _LONGEST_PUSH = 10, 300, 6 * 3600
_NEVER_ASK = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "never"}


@dataclass
class Pushing:
    pid: int
    args: list[str]


def pushing_git() -> Pushing | None:
    calls = ((pid, git_call(words)) for pid, words in system.ancestors())
    return next((Pushing(pid, call.args) for pid, call in calls if call), None)


def start(repo: Repo, git: Pushing, remote_name: str, pushed: Mapping[str, str]) -> None:
    expected = [f"{commit}:{ref}" for ref, commit in pushed.items()][:100]
    subprocess.Popen(
        [sys.executable, "-P", "-m", "git_provenance", "hook", NAME, str(git.pid), remote_name, *expected],
        cwd=repo.top,
        env={**repo.env, **_NEVER_ASK},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=None if _may_keep_stderr(git.pid) else subprocess.DEVNULL,
        start_new_session=True,  # with no terminal, nothing can ask for a password
    )


def publish(repo: Repo, args: Sequence[str]) -> list[str]:
    from git_provenance.recording.finishing import finish_records
    from git_provenance.sharing import shared_checkpoints, transport
    from git_provenance.sharing.sync import Exchange

    remote = remotes.named(repo, args[1])

    def failed(why: object) -> str:
        message = f"the records were not published: {why}\n`git provenance sync {remote.label}` tries again."
        write_whole(remotes.failure_file(repo), encode(message))
        return message

    def give_up() -> None:
        failed(f"{remote.label} did not answer.")
        os.killpg(os.getpid(), signal.SIGTERM)  # this process and the gits that it started

    if not _wait_for(int(args[0])):
        return []
    _later(_KEEP_WAITING, lambda: os.dup2(os.open(os.devnull, os.O_WRONLY), 2))
    _later(_GIVE_UP, give_up)
    exchange = Exchange(repo, remote, repo.enabled(remotes.TRANSCRIPTS), may_prompt=False)
    try:
        refs = transport.list_refs(repo, remotes.push_targets(repo, remote)[0])
        if not any(f"{commit}:{ref}" in args[2:] for ref, commit in refs.items()):
            return []
        finish_records(repo)
        shared_checkpoints.receive(repo, remote)  # it may tell of a purge
        exchange.sync()
    except (ProvenanceError, OSError) as error:
        return [f"warning: {failed(error)}"]
    return [f"warning: {warning}" for warning in dict.fromkeys(exchange.warnings)]


def _may_keep_stderr(git_pid: int) -> bool:
    """A script that reads git's output then waits a moment for the records too.

    A hook manager that reads the hook's output would wait for us while we wait for git, which waits for it.
    """
    return os.isatty(2) or system.shares_stderr_with(git_pid)


def _wait_for(pid: int) -> bool:
    deadline = time.monotonic() + _LONGEST_PUSH
    while git_call(system.arguments_of(pid)):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def _later(seconds: float, action: Callable[[], object]) -> None:
    timer = threading.Timer(seconds, action)
    timer.daemon = True
    timer.start()
