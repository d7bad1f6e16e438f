"""Leaves word of a publication that failed with nobody watching, for the next push and `doctor` to show."""

from __future__ import annotations

import logging

from git_provenance.core.errors import ProvenanceError
from git_provenance.core.state_registry import PUBLISH_FAILURE
from git_provenance.git.remotes import Remote
from git_provenance.git.repository import Repo
from git_provenance.git.runner import encode
from git_provenance.git.settings_file import load_settings
from git_provenance.scrub.scrubber import Scrubber

_log = logging.getLogger(__name__)


def record_failure(repo: Repo, remote: Remote, reason: str) -> None:
    """The reason is scrubbed, since a server or a credential helper can print anything."""
    try:
        reason = Scrubber.of(load_settings(repo)).scrub(reason)
    except (ProvenanceError, OSError):
        reason = "the reason is withheld, since it cannot be scrubbed."
    notice = f"the records were not published: {reason}\n`git provenance sync {remote.label}` tries again."
    _log.warning("%s", notice)
    repo.files(PUBLISH_FAILURE).write(encode(notice))
