"""Agents that other packages add through an entry point. Whatever one does wrong, the other agents still work."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from git_provenance.agents import listing_watch
from git_provenance.agents.base import Agent, Stored
from git_provenance.agents.file_lookup import entries_in
from git_provenance.agents.transcript import Transcript
from git_provenance.core.errors import ProvenanceError
from git_provenance.core.session import Event, Session

GROUP = "git_provenance.agents"
_METHODS = ("recognises", "read", "current_id", "with_prefix", "near")


class Plugin:
    """Stands between us and another package's agent, and lets only a ProvenanceError out."""

    def __init__(self, name: str, agent: Agent) -> None:
        self.NAME, self._name, self._agent = agent.NAME, name, agent
        self.problems: list[str] = []  # failures that were taken as the answer "no"

    def recognises(self, transcript: Transcript) -> bool:
        with self._keeping_problem("recognise a transcript"):
            return bool(self._agent.recognises(transcript))
        return False

    def current_id(self, env: Mapping[str, str]) -> str | None:
        with self._keeping_problem("name the running session"):
            found = self._agent.current_id(env)
            return found if isinstance(found, str) else None
        return None

    def read(self, transcript: Transcript) -> Session:
        from git_provenance.agents.user_turns import with_turns_read  # readers load on demand

        with _guarded(self._name, f"read {transcript.label}"):
            session = self._agent.read(transcript)
            _check_types(session, Session("", ""))
            blank = Event("prompt", 0)
            for event in session.events:
                _check_types(event, blank)
            session.events = with_turns_read(session.events)
            return session

    def with_prefix(self, prefix: str) -> list[Stored]:
        return self._checked_listing(lambda: self._agent.with_prefix(prefix))

    def near(self, roots: Sequence[str], since: float) -> list[Stored]:
        return self._checked_listing(lambda: self._agent.near(roots, since))

    def _checked_listing(self, find: Callable[[], Iterable[Stored]]) -> list[Stored]:
        with _guarded(self._name, "list its sessions"):
            return [replace(s, agent=self, id=str(s.id), path=Path(s.path), modified=float(s.modified)) for s in find()]

    @contextmanager
    def _keeping_problem(self, job: str) -> Iterator[None]:
        try:
            with _guarded(self._name, job):
                yield
        except ProvenanceError as error:
            self.problems = list(dict.fromkeys([*self.problems, str(error)]))


def installed(warnings: list[str] | None) -> list[Plugin]:
    """One that cannot be loaded is left out, and named in `warnings`."""
    plugins, problems = _load_all()
    if plugins or problems:
        listing_watch.mark_unsure()  # we cannot see where a plugin looks
    listing_watch.variable("PYTHONPATH")
    for place in _import_path():
        listing_watch.status_of(place)
    if warnings is not None:
        warnings += problems
    return plugins


@cache
def _load_all() -> tuple[list[Plugin], list[str]]:
    plugins: dict[str, Plugin] = {}
    problems = []
    for folder in _declaring_folders():
        from importlib.metadata import PathDistribution  # on demand: it is slow to load

        points = []
        try:
            with _guarded(folder.name, "be found"):
                points = list(PathDistribution(folder).entry_points.select(group=GROUP))
        except ProvenanceError as error:
            problems.append(str(error))
        for point in (point for point in points if point.name not in plugins):
            try:
                with _guarded(point.name, "be loaded"):
                    plugins[point.name] = Plugin(point.name, _require_members(point.load()))
            except ProvenanceError as error:
                problems.append(str(error))
    return list(plugins.values()), problems


def _declaring_folders() -> list[Path]:
    """The metadata folders that name our group. importlib.metadata would add tens of milliseconds to each commit."""
    found = []
    for place in _import_path():
        for path in sorted(e.path for e in entries_in(place) if e.name.endswith((".dist-info", ".egg-info"))):
            with suppress(OSError), open(os.path.join(path, "entry_points.txt"), "rb") as file:
                if f"[{GROUP}]".encode() in file.read():
                    found.append(Path(path))
    return found


def _import_path() -> list[str]:
    return list(dict.fromkeys(filter(os.path.isabs, sys.path)))


def _require_members(agent: Agent) -> Agent:
    lacking = [] if isinstance(getattr(agent, "NAME", None), str) else ["NAME"]
    if lacking := lacking + [name for name in _METHODS if not callable(getattr(agent, name, None))]:
        raise ProvenanceError(f"it lacks {', '.join(lacking)}")
    return agent


def _check_types(value: Session | Event, blank: Session | Event) -> None:
    """A wrong type would otherwise fail far from here, and take the other sessions' records with it."""
    kind = type(blank)
    if not isinstance(value, kind):
        raise ProvenanceError(f"it gave a {type(value).__name__} for a {kind.__name__}")
    for name in kind.__dataclass_fields__:
        usual = getattr(blank, name)
        if usual is not None and not isinstance(getattr(value, name), type(usual)):
            raise ProvenanceError(f"{kind.__name__}.{name} must be a {type(usual).__name__}")


@contextmanager
def _guarded(name: str, job: str) -> Iterator[None]:
    try:
        with redirect_stdout(sys.stderr):  # ours may be JSON, or an agent's context
            yield
    except (Exception, SystemExit) as error:
        if os.environ.get("PROVENANCE_DEBUG"):
            sys.excepthook(type(error), error, error.__traceback__)
        # Another exception's text might quote a transcript.
        why = str(error).rstrip(".") if isinstance(error, ProvenanceError) else type(error).__name__
        raise ProvenanceError(
            f"the agent plugin {name} cannot {job} ({why}). Upgrade or uninstall its package."
        ) from None
