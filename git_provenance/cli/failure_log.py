"""Keeps what went wrong in hooks and commits, whose messages scroll away or are never seen, for `doctor` to show."""

from __future__ import annotations

import logging
import traceback
from contextlib import suppress

from git_provenance import __version__
from git_provenance.cli import report
from git_provenance.core.text import one_line
from git_provenance.git.repository import Repo
from git_provenance.store import log_file


def start(repo: Repo, activity: str) -> None:
    """From now on, whatever this process logs goes to the repository's log too."""
    logging.getLogger("git_provenance").addHandler(_ScrubbingHandler(repo, activity))


class _ScrubbingHandler(logging.Handler):
    def __init__(self, repo: Repo, activity: str) -> None:
        super().__init__(logging.INFO)
        self._repo, self._activity = repo, activity

    def emit(self, record: logging.LogRecord) -> None:
        message, frames = record.getMessage(), ""
        if record.exc_info and (error := record.exc_info[1]):
            # `describe` leaves out the text of an unexpected exception, which may quote a transcript.
            message += f" {report.describe(error)}"
            frames = "".join(traceback.format_tb(error.__traceback__))
        message, frames = one_line(self._scrubbed(message)), frames and self._scrubbed(frames)
        text = f"{self._activity} ({__version__}): {message}\n{frames}"
        with suppress(OSError):  # a full or read-only disk is often the very thing that went wrong
            log_file.append(self._repo, record.levelname, text)

    def _scrubbed(self, text: str) -> str:
        # On demand, since most runs log nothing.
        from git_provenance.core import settings
        from git_provenance.git.settings_file import load_settings
        from git_provenance.scrub.scrubber import Scrubber

        try:
            return Scrubber.of(load_settings(self._repo)).scrub(text)
        except settings.SettingsError as error:
            reason = f"{error.file} is not valid"
        except Exception as error:  # nothing unscrubbed reaches the disk, and logging must not fail in its turn
            reason = type(error).__name__
        return f"  The text is withheld, since it cannot be scrubbed: {reason}."
