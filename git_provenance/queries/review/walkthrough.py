"""Each commit's diff with what its records say about each hunk, for the HTML page."""

from __future__ import annotations

import os
from dataclasses import dataclass

from git_provenance.core.errors import ProvenanceError
from git_provenance.core.record import Record
from git_provenance.git.repository import Repo
from git_provenance.queries.entries import RECORDS, Entry
from git_provenance.queries.review.diffs import Differ, FileDiff, Line
from git_provenance.queries.review.digest import Digest
from git_provenance.queries.review.story import Story, Why
from git_provenance.scrub import Scrubber
from git_provenance.store import slices


@dataclass
class Hunk:
    lines: list[Line]
    whys: list[Why]
    repeats: bool  # the hunk above has the same prompts and reasons

    @property
    def claimed(self) -> set[int]:
        return {number for why in self.whys for number in why.lines}


@dataclass
class Chapter:
    entry: Entry
    stories: list[Story]
    files: list[tuple[FileDiff, list[Hunk]]]


def of(repo: Repo, digest: Digest, *, quoting: bool) -> list[Chapter]:
    differ = Differ(repo, Scrubber(digest.policy.secrets, os.path.expanduser("~"), repo.state))
    chapters = []
    for entry, files in zip(digest.entries, differ.of(digest.span.commits), strict=True):
        stories = [_story(repo, record, quoting=quoting) for record in entry.records[:RECORDS]]
        chapters.append(Chapter(entry, stories, [(file, _hunks(file, stories)) for file in files]))
    return chapters


def _story(repo: Repo, record: Record, *, quoting: bool) -> Story:
    try:
        rows = slices.load(repo.state, record)
    except ProvenanceError:  # a damaged slice only makes the page plainer
        rows = None
    return Story(record, rows or (), quoting=quoting)


def _hunks(file: FileDiff, stories: list[Story]) -> list[Hunk]:
    hunks: list[Hunk] = []
    for lines in file.hunks:
        whys = [why for story in stories for why in story.whys(file.path, lines)]
        hunks.append(Hunk(lines, whys, bool(whys and hunks and whys == hunks[-1].whys)))
    return hunks
