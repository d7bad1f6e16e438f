"""The `scrub` command, a filter that shows what the scrubber removes from any text."""

from __future__ import annotations

import sys

import click

from git_provenance.cli import report
from git_provenance.core import settings
from git_provenance.core.errors import UsageError
from git_provenance.core.text import encoding_of
from git_provenance.git import settings_file
from git_provenance.git.repository import Repo
from git_provenance.scrub.scrubber import Scrubber


@click.command(short_help="Copy standard input to standard output, without secrets.")
def scrub() -> None:
    """Remove secrets, home directories and e-mail addresses from standard input.

    Inside a repository, the patterns in its .provenance.yml and the values in its secret files, such as .env, apply
    too. UTF-16 comes out as UTF-8.
    """
    try:
        policy = settings_file.load_settings(Repo.discover())
    except UsageError:  # no repository
        policy = settings.Settings()
    report.warn(*policy.warnings)
    data = sys.stdin.buffer.read()
    encoding = encoding_of(data)
    text = data.decode(encoding, "surrogateescape" if encoding == "utf-8-sig" else "replace")
    clean = Scrubber.of(policy).scrub(text)
    sys.stdout.buffer.write(clean.encode(errors="surrogateescape"))
