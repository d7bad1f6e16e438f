"""What happens around a plain `git push`."""

from __future__ import annotations

import re
from collections.abc import Sequence

from git_provenance.core.errors import UsageError
from git_provenance.core.text import count
from git_provenance.git import notes_refs, remotes
from git_provenance.git.remotes import PUBLISH, Remote
from git_provenance.git.repository import Repo
from git_provenance.integrations.git_hooks import after_push
from git_provenance.store import note_text, notes_tree
from git_provenance.store.journal import Journal

_DRY_RUN = re.compile(r"--dr(?:y(?:-(?:r(?:un?)?)?)?)?|-[a-np-z46]*n[a-z46]*")


def run(repo: Repo, name: str, args: Sequence[str], stdin: str) -> list[str]:
    """Returns messages for the user."""
    if name == after_push.NAME:
        return after_push.publish(repo, args)
    return _before_push(repo, args[0], stdin) if name == "pre-push" and args else []


def _before_push(repo: Repo, remote_name: str, stdin: str) -> list[str]:
    rows = [row for line in stdin.split("\n") if len(row := line.rsplit(" ", 3)) == 4 and row[1].strip("0")]
    if any(ref == notes_refs.RECORDS_REF for _, _, ref, _ in rows):
        return [
            f"warning: pushing {notes_refs.RECORDS_REF} yourself sends every record, those of private commits too, "
            "and can undo a purge. `git provenance sync` sends only what belongs there."
        ]
    chosen, git = remotes.publishing_to(repo), after_push.pushing_git()
    if not rows or (git and any(map(_DRY_RUN.fullmatch, git.args))) or not (chosen is None or remote_name in chosen):
        return []
    try:
        remote = remotes.named(repo, remote_name)
    except UsageError:
        return []
    waiting = _unpublished(repo, remote, [commit for _, commit, _, _ in rows])
    if chosen is None or not git:
        stay = f"{count(waiting, 'record')} of these commits stay{'s' * (waiting == 1)} local."
        choose = f" `git config {PUBLISH} {remote.label}` does so at every push; `false` stops this message."
        return (
            [f"{stay} `git provenance sync {remote.label}` publishes." + choose * (chosen is None)] if waiting else []
        )
    messages = []
    if (failure := remotes.failure_file(repo)).exists():
        messages.append(f"warning: after the last push, {failure.read_text(errors='replace')}")
    if waiting and not remotes.published_mark(repo, remote).exists():
        also = "So do their transcripts." if repo.enabled(remotes.TRANSCRIPTS) else "Transcripts stay here."
        messages.append(
            f"once this push is through, the records of the commits that {remote.label} has go there too, "
            f"{waiting} of them with this push. {also} {remotes.WHAT_LEAVES}"
        )
    after_push.start(repo, git, remote_name, {ref: commit for _, commit, ref, _ in rows})
    return messages


def _unpublished(repo: Repo, remote: Remote, pushed: Sequence[str]) -> int:
    revisions = "".join(f"{name}\n" for name in pushed).encode()
    commits = repo.run("rev-list", "--stdin", "--not", f"--remotes={remote.key}", stdin=revisions).split()
    outgoing, tips = set(commits), notes_tree.tips(repo)
    ours = {pair for pair in Journal(repo.state).names() if pair[0] in outgoing}
    theirs = notes_tree.at(repo, filter(None, [tips.get(remote.fetched())]), sorted({commit for commit, _ in ours}))
    return sum(not any(name in note_text.ids(blob or b"") for blob in theirs[commit].values()) for commit, name in ours)
