"""`git provenance commit`: one `git commit`, with our steps run at its hooks."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import IO

from git_provenance.committing import relay
from git_provenance.committing.message import write_trailers
from git_provenance.committing.pending_commit import CommitOptions, RefusedByGate, prepare_commit, record_commit
from git_provenance.git import changes
from git_provenance.git.repository import Commit, Repo
from git_provenance.recording import draft_storage
from git_provenance.recording.destinations import Destination
from git_provenance.store.drafts import Draft
from git_provenance.store.notes import Waiting

_log = logging.getLogger(__name__)


@dataclass
class Outcome:
    status: int = 0
    commit: Commit | None = None
    draft: Draft | None = None  # what was stored
    failure: Exception | None = None  # why nothing was


class Wrapper:
    def __init__(self, repo: Repo, options: CommitOptions) -> None:
        self._repo, self._options = repo, options
        self._draft: Draft | None = None
        self._outcome = Outcome()
        self._was_called_back = False

    def commit(self, args: Sequence[str], stdin: IO[bytes] | None = None) -> Outcome:
        repo, outcome = self._repo, self._outcome
        amended, last_begun = repo.head() if self._options.args.amend else None, _last_commit_begun(repo)
        outcome.status = relay.run_commit(repo, args, self._answer, stdin, gated=self._options.gate)
        ran_no_hooks = not (self._was_called_back or outcome.status) and _last_commit_begun(repo) != last_begun
        with self._keeping_failure():
            if self._draft and outcome.commit is None:
                self._after_git_stopped(self._draft)
            elif ran_no_hooks and (head := repo.head()):
                self._record_afterwards(head, amended)
        return outcome

    def _answer(self, call: relay.HookCall) -> bool:
        """Does our work at one of git's hooks. Returns whether git may go on."""
        env = {**self._repo.env, "GIT_INDEX_FILE": str(self._repo.top / call.index_file), "GIT_EDITOR": call.editor}
        repo, self._was_called_back = replace(self._repo, env=env), True
        with self._keeping_failure():
            if call.name == "prepare-commit-msg":
                self._draft = prepare_commit(repo, self._options, repo.top / call.message_file, call.source)
            elif call.name == "commit-msg" and self._draft:
                write_trailers(self._draft, repo.top / call.message_file)
            elif call.name == "post-commit" and (head := repo.head()):
                self._outcome.commit = head
                if self._draft:
                    self._store(self._draft, head)
        return not (self._options.gate and self._outcome.failure and self._outcome.commit is None)

    def _after_git_stopped(self, draft: Draft) -> None:
        """A signal or a full disk can stop git between making the commit and telling its hook."""
        if not 0 < self._outcome.status < 128 and (head := self._repo.head()):
            is_new = draft.fits(head) and head.id != draft.amends
            if made := head if is_new else draft.find_commit(self._repo):
                self._outcome.failure = None
                self._store(draft, made)
                return
        draft.discard(self._repo)

    def _record_afterwards(self, made: Commit, amended: Commit | None) -> None:
        """For a commit that git made without calling back, because there was nowhere to put our scripts."""
        self._outcome.commit = made
        change = changes.of_tree(self._repo, made.tree, made.parents, made.committed)
        draft = record_commit(self._repo, self._options, change, amended, made.message, Destination())
        if draft.records:
            self._store(draft, made)

    def _store(self, draft: Draft, head: Commit) -> None:
        # Another commit may have landed on top already.
        made = head if draft.fits(head) else draft.find_commit(self._repo) or head
        self._outcome.commit, self._outcome.draft = made, draft
        draft_storage.store_draft(self._repo, draft, made)

    @contextmanager
    def _keeping_failure(self) -> Iterator[None]:
        """A failure of ours never breaks the commit. It is reported once git has finished."""
        try:
            yield
        except Exception as error:
            self._outcome.failure = error
            if isinstance(error, Waiting):
                _log.info("%s", error)
            elif not isinstance(error, RefusedByGate):
                _log.exception("`git provenance commit` did not store its record.")


def _last_commit_begun(repo: Repo) -> int:
    """When git last began a commit here. A dry run, which also exits 0 without calling a hook, begins none."""
    try:
        return (repo.git_dir / "COMMIT_EDITMSG").stat().st_mtime_ns
    except OSError:
        return 0
