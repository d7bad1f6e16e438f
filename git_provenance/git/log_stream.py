"""Lists commits while git is still finding them, so that `log` never waits for the whole of a long history."""

from __future__ import annotations

import signal
from collections.abc import Generator
from contextlib import closing

from git_provenance.git.repository import LOG, Commit, Repo, parse_log
from git_provenance.git.runner import GitError, decode, start_git


def commits(repo: Repo, *args: str) -> Generator[Commit, None, None]:
    """What `Repo.log` would give. Closing the generator stops git."""
    env = {**repo.env, "GIT_FLUSH": "0"}  # or git writes each commit by itself
    # With SIGINT blocked, git outlives a Ctrl-C that was meant for the pager.
    with closing(start_git((*LOG, *args), repo.top, env, blocked_signals=[signal.SIGINT])) as git:
        git.enlarge_output_pipe()
        unparsed, complaints = bytearray(), bytearray()
        for descriptor, data in git.exchange():
            if descriptor == git.stderr:
                complaints += data
                continue
            whole, separator, rest = data.rpartition(b"\0")
            if separator:
                yield from parse_log(decode(bytes(unparsed) + whole))
                unparsed.clear()
            unparsed += rest
        if git.wait():
            raise GitError(f"git log failed: {decode(bytes(complaints)).strip()}")
