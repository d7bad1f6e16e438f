"""What the installed launcher runs for a commit. Whatever goes wrong here, the commit goes ahead."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from git_provenance.committing import commit_steps
from git_provenance.git import calling_git, commit_args
from git_provenance.git.commit_args import CommitArgs
from git_provenance.git.repository import Repo
from git_provenance.recording import finishing
from git_provenance.recording.pipeline import Recorder
from git_provenance.store import drafts

HOOKS = ("prepare-commit-msg", "commit-msg", "post-commit")


def run(capture: Recorder, name: str, args: Sequence[str]) -> None:
    repo = capture.repo
    if name == "prepare-commit-msg":
        source = args[1] if len(args) > 1 else ""
        if request := _request(repo, source, args[2:]):
            commit_steps.prepare_message(capture, request, Path(args[0]), source)
        return
    mine = [draft for draft in drafts.waiting(repo) if draft.worktree == str(repo.git_dir)]
    if name == "commit-msg" and mine:
        tree, head = repo.run("write-tree"), repo.resolve("HEAD")
        for draft in [d for d in mine if (d.tree, d.head) == (tree, head)][:1]:
            commit_steps.finish_message(draft, Path(args[0]))
    elif name == "post-commit" and mine and (made := repo.head()):
        for draft in [draft for draft in mine if draft.fits(made)][:1]:
            finishing.settle(repo, draft, made)


def _request(repo: Repo, source: str, rest: Sequence[str]) -> commit_steps.Request | None:
    """None for what git does by itself in a merge or a rebase: nobody wrote that just now."""
    calls = calling_git.calling_gits()
    commands = [call.subcommand for call in calls]
    picking = bool(repo.resolve("CHERRY_PICK_HEAD"))
    if (repo.git_dir / "rebase-merge").exists() and (picking or {"rebase", "pull"} & set(commands)):
        return None
    if commands[:1] == ["commit"]:
        hooks = repo.hooks_dir()
        checked = (
            hooks is not None and hooks.with_name(f"{hooks.name}.before-provenance").joinpath("commit-msg").exists()
        )
        return commit_steps.Request(commit_args.parse(calls[0].args), checks_message=checked, picking=picking)
    if source == "merge" and not picking:
        return None
    # Without git's command line, an amend shows in keeping the author's date of the commit that it replaces.
    head = repo.head()
    same_date = head is not None and repo.env.get("GIT_AUTHOR_DATE", "").startswith(f"@{int(head.authored)} ")
    amend = not calls and not picking and (list(rest) == ["HEAD"] or same_date)
    return commit_steps.Request(CommitArgs(amend=amend, edit=source in ("", "template")), picking=picking)
