"""Takes purged text out of our block in hand-off files. The rest of such a file is its author's."""

from __future__ import annotations

import html
import logging
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from git_provenance.core.errors import ProvenanceError
from git_provenance.git.repository import Repo
from git_provenance.handoff import handoff_files
from git_provenance.scrub.fingerprints import Fingerprints
from git_provenance.store.word_hashes import WordHashes

_log = logging.getLogger(__name__)


def purge_handoff_files(repo: Repo, fingerprints: Fingerprints, quotes: Iterable[str]) -> set[Path]:
    """Deletes each line that holds a purged string or one of these quotes. Returns the files that resist."""
    words = WordHashes.of(quotes)

    def is_clean(line: str) -> bool:
        plain = html.unescape(re.sub(r"\\(?=\W|_)|\u200b", "", line))  # without what makes it inert in Markdown
        return not any(words.find(plain)) and all(fingerprints.replace(text) == text for text in (line, plain))

    stuck = set()
    for work_tree in (replace(repo, top=Path(top)) for top in repo.worktrees):
        for name in handoff_files.files_with_our_block(work_tree):
            path = work_tree.top / name
            try:
                if handoff_files.filter_block(work_tree, name, is_clean):
                    _log.warning("%s held it too, and has been changed. Its committed versions have not.", path)
            except (ProvenanceError, OSError):
                stuck.add(path)
    return stuck
