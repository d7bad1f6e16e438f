"""Tells whether a commit has done a todo, a request or a next step, by their words."""

from __future__ import annotations

import re
from collections.abc import Sequence

from git_provenance.core.record import Record
from git_provenance.git.repository import Commit
from git_provenance.layers.sentences import content_words

Commits = Sequence[tuple[Commit, Sequence[Record]]]
_ENOUGH = 0.75  # of a text's words
_LONGEST, _MOST_FILES = 500, 100
# A task and its commit say these in different ways.
_ANY_TASK = content_words("add implement write create build update change fix finish feat chore new step task phase")
_LAST_STEP = r"(?i)\b(?:and|then)\b|[,;]"


def is_committed(task: str, commits: Commits, since: float) -> bool:
    """Whether a later commit has the task's words in its subject and file names, or the task was to commit."""
    task = task[:_LONGEST]
    words = content_words(task) - _ANY_TASK
    ends_in_commit = re.match(r"(?i)\s*(?:git )?commit\b(?! hook| mess)", re.split(_LAST_STEP, task)[-1])
    is_specific = len(words) > 1 or re.search(r"\w\.\w", task)  # one word is only enough if it names a file
    for commit, records in commits:
        if commit.committed < int(since):
            continue
        subject = commit.subject[:_LONGEST]
        if _numbers_differ(task, subject):
            continue
        said = content_words(subject) | (_words_of_files(records) if is_specific else set())
        if ends_in_commit or _mostly_among(words, said):
            return True
    return False


def says_the_same(one: str, other: str) -> bool:
    return _mostly_among(content_words(one[:_LONGEST]), content_words(other[:_LONGEST]))


def _mostly_among(words: frozenset[str], others: frozenset[str]) -> bool:
    return bool(words) and len(words & others) >= _ENOUGH * len(words)


def _numbers_differ(task: str, subject: str) -> bool:
    """As between "Migrate batch 2" and "Migrate batch 1 (#45)"."""
    in_task, in_subject = (dict(re.findall(r"\b([a-z]+) (\d+)\b", text.lower())) for text in (task, subject))
    return any(in_subject.get(word, number) != number for word, number in in_task.items())


def _words_of_files(records: Sequence[Record]) -> frozenset[str]:
    paths = [path for record in records for path in record.get("lines", {}).get("files", {})]
    return content_words(" ".join(path.rpartition("/")[2][:_LONGEST] for path in paths[:_MOST_FILES]))
