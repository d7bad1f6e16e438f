"""The `git push` of `git provenance push`."""

from __future__ import annotations

import subprocess

from git_provenance.core.errors import ProvenanceError, UsageError
from git_provenance.git import branches
from git_provenance.git.remotes import Remote
from git_provenance.git.repository import Repo


def push_branch(repo: Repo, remote: Remote, *, force_with_lease: bool) -> None:
    """Git has the terminal meanwhile. Our pre-push hook stands aside, since the caller syncs."""
    branch = branches.checked_out(repo)
    if not branch:
        raise UsageError("HEAD is not on a branch. Push it with `git push`, then run `git provenance sync`.")
    upstream = repo.config.get(f"branch.{branch}.remote")
    command = ["git", "push"]
    if force_with_lease:
        command.append("--force-with-lease")
    if not upstream and remote.key == remote.address:  # a URL cannot be an upstream
        command.append("-u")
    command += ["--", remote.address]
    if upstream != remote.address:
        command.append("HEAD")
    if subprocess.run(command, cwd=repo.top, env={**repo.env, "PROVENANCE_WRAPPED": "pre-push"}).returncode:
        raise ProvenanceError("the branch was not pushed, so no records were published.")
