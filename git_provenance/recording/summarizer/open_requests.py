"""The records that were to be summarized after their commits, and have not been. Nobody sees that process fail."""

from __future__ import annotations

from typing import NamedTuple

from git_provenance.core import clock
from git_provenance.core.state_registry import OPEN_REQUESTS
from git_provenance.git.repository import Repo

_TAKES_AT_MOST = 3600  # seconds, with the wait for the agent and for other commits' requests


class OpenRequest(NamedTuple):
    time: float
    commit: str
    failure: str  # in our own words; empty while it is under way


def note(repo: Repo, record_id: str, commit: str, failure: str = "") -> None:
    repo.files(OPEN_REQUESTS).write_json(OpenRequest(clock.now(), commit, failure)._asdict(), f"{record_id}.json")


def close(repo: Repo, record_id: str) -> None:
    repo.files(OPEN_REQUESTS).delete(f"{record_id}.json")


def failed(repo: Repo) -> list[OpenRequest]:
    """Oldest first. One whose process was killed has no `failure`."""
    listed = repo.files(OPEN_REQUESTS).read_all(lambda saved, _: OpenRequest(*(saved[k] for k in OpenRequest._fields)))
    return sorted(each for each in listed if each.failure or clock.now() - each.time > _TAKES_AT_MOST)
