"""A commit's subject as we repeat it."""

from __future__ import annotations

from git_provenance.core.invisible_text import visible
from git_provenance.git.repository import Commit


def shown_subject(commit: Commit) -> str:
    """Without `<private>` text, since a comment, a page or an export travels further than the repository."""
    subject = visible(commit.subject)
    if "private" not in subject.lower():
        return subject
    from git_provenance.scrub.private_tags import without_private_text  # on demand: few subjects need it

    return without_private_text(subject)
