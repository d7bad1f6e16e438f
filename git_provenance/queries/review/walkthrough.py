"""Each commit's diff with what its records say about each hunk, for the HTML page."""

from __future__ import annotations

from dataclasses import dataclass, replace

from git_provenance.core.invisible_text import visible
from git_provenance.core.record import Reason
from git_provenance.git.repository import Repo
from git_provenance.queries.commit_entries import MOST_RECORDS_SHOWN, CommitEntry
from git_provenance.queries.commit_records import load_local_slice
from git_provenance.queries.review.branch_review import BranchReview
from git_provenance.queries.review.page_diffs import DiffReader, FileDiff, Line
from git_provenance.queries.review.record_story import RecordStory, Why
from git_provenance.scrub.scrubber import Scrubber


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
        records = entry.records[:MOST_RECORDS_SHOWN]
        stories = [RecordStory(record, load_local_slice(repo, record), quoting=quoting) for record in records]
        chapters.append(Chapter(entry, stories, [(file, _explain_hunks(file, stories)) for file in files]))
    return chapters


def _explain_hunks(file: FileDiff, stories: list[RecordStory]) -> list[Hunk]:
    hunks: list[Hunk] = []
    path = visible(file.path)  # as the records have it
    above: list[Why] = []
    shown: list[Reason] = []  # once in a file is enough: long reasons beside short hunks would pull the diff apart
    for lines in file.hunks:
        whys = [why for story in stories for why in story.explain_hunk(path, lines)]
        fresh = [replace(why, reasons=[reason for reason in why.reasons if reason not in shown]) for why in whys]
        hunks.append(Hunk(lines, fresh, bool(whys) and whys == above))
        shown += [reason for why in fresh for reason in why.reasons]
        above = whys
    return hunks
