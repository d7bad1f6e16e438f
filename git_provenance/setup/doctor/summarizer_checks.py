"""Checks on the user's model: whether it can be run, and whether the runs after commits have worked."""

from __future__ import annotations

import shutil
from collections.abc import Iterator

from git_provenance.core.errors import UsageError
from git_provenance.core.text import count
from git_provenance.git.repository import Repo
from git_provenance.recording.summarizer import open_requests
from git_provenance.recording.summarizer.after_commit import SETTING
from git_provenance.recording.summarizer.model_command import ModelCommand
from git_provenance.recording.summarizer.presets import PRESETS
from git_provenance.setup.doctor.finding import Finding

_MOST_NAMED = 5


def check(repo: Repo) -> Iterator[Finding]:
    is_on = repo.enabled(SETTING)
    if not (is_on or repo.config.get("provenance.summarizer")):
        return
    try:
        model = ModelCommand.configured(repo)
    except UsageError as error:
        yield Finding("problem" if is_on else "warning", f"No model can be asked: {error}", "Correct that setting.")
        return
    if model.label in PRESETS and not shutil.which(model.label):
        fix = "Install it, or change provenance.summarizer."
        yield Finding("problem" if is_on else "warning", f"{model.label} is not on the PATH.", fix)
    elif failures := open_requests.failed(repo):
        why = failures[-1].failure or "its process was stopped."
        commits = " ".join(dict.fromkeys(each.commit[:7] for each in failures[-_MOST_NAMED:]))
        message = f"Failed to summarize {count(len(failures), 'record')}, which lost nothing by it. The last: {why}"
        yield Finding("warning", message, f"Run `git provenance summarize {commits}`.")
    else:
        yield Finding("ok", f"Asks {model.label} {'after each commit' if is_on else 'only when you say so'}.")
