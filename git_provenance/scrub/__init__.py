"""Removes secrets, home directories and e-mail addresses from text."""

from git_provenance.scrub.files import is_secret_file
from git_provenance.scrub.scrubber import Scrubber
from git_provenance.scrub.stock import save_patterns

__all__ = ["Scrubber", "is_secret_file", "save_patterns"]
