"""What happens around a plain `git push`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from git_provenance.core.errors import UsageError
from git_provenance.core.text import count
from git_provenance.git import notes_refs, remotes
from git_provenance.git.remotes import PUBLISH, Remote
from git_provenance.git.repository import Repo
from git_provenance.integrations.git_hooks import after_push
from git_provenance.store import note_text, notes_tree
from git_provenance.store.journal import Journal

# --dry-run as git lets it be shortened, or -n among other short options.
_DRY_RUN = re.compile(r"--dr(?:y(?:-(?:r(?:un?)?)?)?)?|-[a-np-z46]*n[a-z46]*")


def run(repo: Repo, name: str, args: Sequence[str], stdin: str) -> list[str]:
    """Returns messages for the user."""
    if name == after_push.NAME:
        after_push.publish(repo, args)
        return []
    return _before_push(repo, args[0], stdin) if name == "pre-push" and args else []


def _before_push(repo: Repo, remote_name: str, stdin: str) -> list[str]:
    pushed = _pushed_commits(stdin)
    if notes_refs.RECORDS_REF in pushed:
        return [
            f"warning: pushing {notes_refs.RECORDS_REF} yourself sends every record, those of private commits too, "
            "and can undo a purge. `git provenance sync` sends only what belongs there."
        ]
    chosen, git = remotes.publishing_to(repo), after_push.find_push_process()
    is_dry_run = git is not None and any(map(_DRY_RUN.fullmatch, git.args))
    if not pushed or is_dry_run or (chosen is not None and remote_name not in chosen):
        return []
    try:
        remote = remotes.find_remote(repo, remote_name)
    except UsageError:
        return []
    waiting = _count_unpublished(repo, remote, pushed.values())
    if chosen is None or not git:
        return [_advice_to_sync(remote, waiting, has_chosen=chosen is not None)] if waiting else []
    messages = []
    if (failure := remotes.failure_file(repo)).exists():
        messages.append(f"warning: after the last push, {failure.read_text(errors='replace')}")
    if waiting and not remotes.has_published_to(repo, remote):
        also = "So do their transcripts." if repo.enabled(remotes.TRANSCRIPTS) else "Transcripts stay here."
        messages.append(
            f"once this push is through, the records of the commits that {remote.label} has go there too, "
            f"{waiting} of them with this push. {also} {remotes.WHAT_LEAVES}"
        )
    after_push.start(repo, git, remote_name, pushed)
    return messages


def _pushed_commits(stdin: str) -> dict[str, str]:
    """By the remote's ref. Git gives a line for each: our ref, our commit, their ref, their commit."""
    rows = (line.rsplit(" ", 3) for line in stdin.split("\n"))
    return {row[2]: row[1] for row in rows if len(row) == 4 and row[1].strip("0")}  # zeros delete the ref


def _advice_to_sync(remote: Remote, waiting: int, *, has_chosen: bool) -> str:
    advice = f"{count(waiting, 'record')} of these commits {'stays' if waiting == 1 else 'stay'} local."
    advice += f" `git provenance sync {remote.label}` publishes."
    if not has_chosen:
        advice += f" `git config {PUBLISH} {remote.label}` does so at every push; `false` stops this message."
    return advice


def _count_unpublished(repo: Repo, remote: Remote, pushed: Iterable[str]) -> int:
    """How many records this clone made for the commits that the push brings, and the remote lacks."""
    revisions = "".join(f"{name}\n" for name in pushed).encode()
    outgoing = set(repo.run("rev-list", "--stdin", "--not", f"--remotes={remote.key}", stdin=revisions).split())
    ours = {(commit, record_id) for commit, record_id in Journal(repo.state).names() if commit in outgoing}
    tip = notes_tree.tips(repo).get(remote.fetched())
    published = set()
    for commit, blobs in notes_tree.note_files_of(
        repo, [tip] if tip else [], sorted({commit for commit, _ in ours})
    ).items():
        published |= {(commit, record_id) for blob in blobs.values() for record_id in note_text.ids(blob or b"")}
    return len(ours - published)
