"""One line about each session, so that the user can choose among them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from git_provenance.agents.base import Stored
from git_provenance.core.errors import ProvenanceError
from git_provenance.core.session import is_inside
from git_provenance.core.timestamps import format_time
from git_provenance.git import changes, settings_file
from git_provenance.git.repository import Repo
from git_provenance.layers.prompts import gist, is_trivial
from git_provenance.matching.session_secrets import scrubber_for
from git_provenance.matching.timeline_builder import build_timeline


@dataclass
class SessionOverview:
    id: str
    agent: str
    updated: str
    prompt: str
    uncommitted_lines: int


def list_overviews(
    repo: Repo, found: Iterable[Stored], limit: int, *, everywhere: bool = False
) -> list[SessionOverview]:
    """The first few sessions that worked in this repository or, with `everywhere`, in any."""
    return list(islice(_overviews(repo, found, everywhere), limit))


def _overviews(repo: Repo, found: Iterable[Stored], everywhere: bool) -> Iterator[SessionOverview]:
    change, policy = changes.uncommitted(repo), settings_file.load_settings(repo)
    roots = tuple(f"{root}/" for root in repo.worktrees)
    for stored in found:
        try:
            timeline = build_timeline(repo, stored.read(), change)
        except (ProvenanceError, OSError):
            continue
        places = {place for event in timeline.events for place in (event.cwd, *filter(None, [event.path]))}
        if not everywhere and not any(is_inside(place) or f"{place}/".startswith(roots) for place in places):
            continue
        prompts = [event.text for event in timeline.events if event.kind == "prompt"]
        first = next((text for text in prompts if not is_trivial(text)), prompts[0] if prompts else "")
        scrubber = scrubber_for(timeline, policy)
        written = sum(number > 0 for _, number in timeline.credit.lines)
        yield SessionOverview(
            stored.id, stored.agent.NAME, format_time(int(stored.modified)), gist(scrubber.text(first), 200), written
        )
