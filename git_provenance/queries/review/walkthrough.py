"""Each commit's diff with what its records say about each hunk, for the HTML page."""

from __future__ import annotations

import logging
from dataclasses import dataclass

from git_provenance.core.errors import ProvenanceError
from git_provenance.core.invisible_text import visible
from git_provenance.core.record import Record
from git_provenance.git.repository import Repo
from git_provenance.queries.commit_entries import MOST_RECORDS_SHOWN, CommitEntry
from git_provenance.queries.review.branch_review import BranchReview
from git_provenance.queries.review.page_diffs import DiffReader, FileDiff, Line
from git_provenance.queries.review.record_story import RecordStory, Why
from git_provenance.scrub.scrubber import Scrubber
from git_provenance.store import slices

_log = logging.getLogger(__name__)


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
    entry: CommitEntry
    stories: list[RecordStory]
    files: list[tuple[FileDiff, list[Hunk]]]


def build_chapters(repo: Repo, digest: BranchReview, *, quoting: bool) -> list[Chapter]:
    diff_reader = DiffReader(repo, Scrubber.of(digest.policy))
    chapters = []
    for entry, files in zip(digest.entries, diff_reader.read_diffs(digest.span.commits), strict=True):
        stories = [_load_story(repo, record, quoting=quoting) for record in entry.records[:MOST_RECORDS_SHOWN]]
        chapters.append(Chapter(entry, stories, [(file, _explain_hunks(file, stories)) for file in files]))
    return chapters


def _load_story(repo: Repo, record: Record, *, quoting: bool) -> RecordStory:
    try:
        rows = slices.load(repo.state, record)
    except ProvenanceError as error:  # a damaged slice only makes the page plainer
        _log.info("%s", error)
        rows = None
    return RecordStory(record, rows or (), quoting=quoting)


def _explain_hunks(file: FileDiff, stories: list[RecordStory]) -> list[Hunk]:
    hunks: list[Hunk] = []
    path = visible(file.path)  # as the records have it
    for lines in file.hunks:
        whys = [why for story in stories for why in story.explain_hunk(path, lines)]
        hunks.append(Hunk(lines, whys, bool(whys and hunks and whys == hunks[-1].whys)))
    return hunks
