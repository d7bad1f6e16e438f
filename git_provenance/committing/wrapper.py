"""`git provenance commit`: one `git commit`, with our steps run at its hooks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from git_provenance.committing import commit_steps, relay
from git_provenance.git import changes
from git_provenance.git.repository import Commit, Repo
from git_provenance.recording import finishing
from git_provenance.recording.pipeline import Recorder
from git_provenance.store.drafts import Draft


@dataclass
class Outcome:
    status: int = 0
    commit: Commit | None = None
    draft: Draft | None = None  # what was stored
    failure: Exception | None = None  # why nothing was


class Wrapper:
    def __init__(self, repo: Repo, request: commit_steps.Request, warn: Callable[[str], None]) -> None:
        self._repo, self._request, self._warn = repo, request, warn
        self._draft: Draft | None = None
        self._outcome = Outcome()
        self._called = False

    def commit(self, args: Sequence[str], stdin: IO[bytes] | None = None) -> Outcome:
        repo, outcome = self._repo, self._outcome
        amended, last_begun = repo.head() if self._request.args.amend else None, _begun(repo)
        outcome.status = relay.run_commit(repo, args, self._answer, stdin, gated=self._request.gate)
        if self._draft and outcome.commit is None:
            self._guarded(self._after_git_stopped, repo)
        elif not (self._called or outcome.status) and _begun(repo) != last_begun and (head := repo.head()):
            self._guarded(lambda capture: self._store(capture, head, amended), repo)  # git ran no hooks
        return outcome

    def _answer(self, call: relay.HookCall) -> bool:
        env = {**self._repo.env, "GIT_INDEX_FILE": str(self._repo.top / call.index_file), "GIT_EDITOR": call.editor}
        repo, self._called = replace(self._repo, env=env), True
        self._guarded(lambda capture: self._step(capture, call), repo)
        return not (self._request.gate and self._outcome.failure and self._outcome.commit is None)

    def _step(self, capture: Recorder, call: relay.HookCall) -> None:
        path = capture.repo.top / Path(call.message_file)
        if call.name == "prepare-commit-msg":
            self._draft = commit_steps.prepare_message(capture, self._request, path, call.source)
        elif call.name == "commit-msg" and self._draft:
            commit_steps.finish_message(self._draft, path)
        elif call.name == "post-commit" and (head := capture.repo.head()):
            self._outcome.commit = head
            if self._draft:
                self._settle(capture.repo, self._draft, head)

    def _after_git_stopped(self, capture: Recorder) -> None:
        """A signal or a full disk can stop git between making the commit and telling its hook."""
        repo, draft = capture.repo, self._draft
        assert draft is not None
        if not 0 < self._outcome.status < 128 and (head := repo.head()):
            fresh = draft.fits(head) and head.id != draft.amends
            if made := head if fresh else finishing.commit_of(repo, draft):
                self._outcome.failure = None
                self._settle(repo, draft, made)
                return
        draft.discard(repo)

    def _store(self, capture: Recorder, made: Commit, amended: Commit | None) -> None:
        self._outcome.commit = made
        draft = Draft(made.tree, list(made.parents), "")
        change = changes.of_tree(capture.repo, made.tree, made.parents, made.committed)
        commit_steps.fill(draft, capture, self._request, change, amended, made.message)
        if draft.records:
            self._settle(capture.repo, draft, made)

    def _settle(self, repo: Repo, draft: Draft, head: Commit) -> None:
        # Another commit may have landed on top already.
        made = head if draft.fits(head) else finishing.commit_of(repo, draft) or head
        self._outcome.commit, self._outcome.draft = made, draft
        finishing.settle(repo, draft, made)

    def _guarded(self, step: Callable[[Recorder], None], repo: Repo) -> None:
        capture = Recorder(repo)
        try:
            step(capture)
        except Exception as error:  # never break a commit: this is reported once git has finished
            self._outcome.failure = error
        for warning in capture.warnings:
            self._warn(warning)


def _begun(repo: Repo) -> int:
    """When git last began a commit here. A dry run, which also exits 0 without calling a hook, begins none."""
    try:
        return (repo.git_dir / "COMMIT_EDITMSG").stat().st_mtime_ns
    except OSError:
        return 0
