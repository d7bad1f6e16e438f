"""Removes secrets, home directories and e-mail addresses from text."""

from git_provenance.scrub.files import is_secret_file
from git_provenance.scrub.scrubber import Scrubber

__all__ = ["Scrubber", "is_secret_file"]
