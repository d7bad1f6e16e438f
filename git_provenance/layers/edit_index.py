"""Finds the edits to a file without going through all of a session's edits for each of a commit's files."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from git_provenance.core.session import SHELL, Event


class EditIndex:
    """The edits among some events, by path. Every answer is in the order of the events."""

    def __init__(self, events: Iterable[Event]) -> None:
        self.positions = {event: number for number, event in enumerate(events) if event.is_edit}
        self._by_path: dict[str, list[Event]] = defaultdict(list)
        self._by_folder: dict[str, list[Event]] = defaultdict(list)
        self._by_glob: dict[str, list[Event]] = defaultdict(list)
        for edit in self.positions:
            self._by_path[edit.path].append(edit)
            for folder in _folders_of(edit.path):
                self._by_folder[folder].append(edit)
            if edit.name == SHELL and any(sign in edit.path for sign in "*?["):
                self._by_glob[edit.path].append(edit)

    def touching(self, path: str) -> list[Event]:
        """Those for which `Event.touches` is true."""
        named = (edit for name in (path, ".", *_folders_of(path)) for edit in self._by_path.get(name, ()))
        found = {edit for edit in (*named, *self._by_folder.get(path, ())) if edit.touches(path)}
        for edits in self._by_glob.values():
            if edits[0].touches(path):
                found.update(edits)
        return sorted(found, key=self.positions.__getitem__)

    def of_file(self, *names: str) -> list[Event]:
        """The edits to a file under these names, and under those that it had before an edit moved it."""
        found: set[Event] = set()
        wanted = [(name, float("inf")) for name in names]  # each with the position at which the file lost that name
        while wanted:
            name, until = wanted.pop()
            edits = [edit for edit in self._by_path.get(name, ()) if self.positions[edit] < until and edit not in found]
            found.update(edits)
            wanted += [(edit.moved_from, self.positions[edit]) for edit in edits if edit.moved_from]
        return sorted(found, key=self.positions.__getitem__)


def _folders_of(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path
