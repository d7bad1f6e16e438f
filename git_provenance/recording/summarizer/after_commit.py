"""Leaves a process behind to summarize a new commit, if `provenance.summarize` is on. Every commit loads this."""

from __future__ import annotations

import logging

from git_provenance.core import import_path
from git_provenance.core.errors import cause_of
from git_provenance.git.repository import Repo
from git_provenance.store.drafts import Draft

_log = logging.getLogger(__name__)
SETTING = "provenance.summarize"


def start_if_wanted(repo: Repo, commit: str, draft: Draft) -> None:
    """Only for records that were made from a transcript just now, and so not for a rebase or a cherry-pick."""
    ids = [each.record["id"] for each in draft.captured if each.rows]
    if not (ids and repo.enabled(SETTING)):
        return
    import subprocess  # on demand, as is the next: the setting is off by default

    from git_provenance.recording.summarizer import open_requests

    try:
        for record_id in ids:
            open_requests.note(repo, record_id, commit)
        subprocess.Popen(
            import_path.python_command("hook", "summarize", commit, *ids),
            cwd=repo.top,
            env={name: value for name, value in repo.env.items() if name != "GIT_INDEX_FILE"},
            stdin=subprocess.DEVNULL,  # whoever reads git's output through a pipe would wait for us
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    except OSError as error:
        _log.warning("cannot start the summarizer: %s `git provenance summarize` runs it.", cause_of(error))
