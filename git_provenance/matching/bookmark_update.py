"""Moves a long transcript's bookmark on, once a commit has been through it."""

from __future__ import annotations

import json
import os
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from git_provenance import agents
from git_provenance.agents.transcript import LineSpan, Transcript
from git_provenance.core.session import Event, Slice
from git_provenance.git import settings_file
from git_provenance.matching import bookmarks, line_hashes, slice_cutter
from git_provenance.matching.bookmarks import Bookmark, KeptEvent, Role, SecretPlace
from git_provenance.matching.partial_session import PartialSession
from git_provenance.matching.secret_search import FirstSeen, learn_secrets
from git_provenance.matching.timeline import Timeline
from git_provenance.scrub.event_context import secret_answers
from git_provenance.scrub.session_scrubber import SessionScrubber

_KEPT_SLICE = 1000  # events. The commit's own work is read again to complete or amend it, unless there is more
_MARGIN = 10  # events; the first few may be read wrongly, for want of what came before
_RESULT_WITHIN = 500  # lines after its call
_OPEN_COMMANDS = 200  # at most; a script announces many that never run


def advance_bookmark(timeline: Timeline, work_slice: Slice, first_seen: FirstSeen) -> None:
    repo, session, events = timeline.repo, timeline.session, timeline.events
    path, work = session.files[""], work_slice.work
    unread_part = session.unread_part if isinstance(session, PartialSession) else None
    bookmark = Bookmark.load(repo, path) if unread_part else Bookmark()
    if bookmark is None or (unread_part and unread_part.searched_until != bookmark.searched_until):
        return  # another commit has moved it since
    ours = slice_cutter.about_this_repository(timeline)
    before = ours[: ours.index(work[0])] if 0 < len(work) <= _KEPT_SLICE else ours
    turns, whole = slice_cutter.reach_back(before)
    starts = (event for event in reversed(before[: max(0, whole - _MARGIN)]) if not event.source and event.time)
    if (start := next(starts, None)) is None or start.at < bookmark.line:
        return
    lines = _LineOffsets(path, events, bookmark)
    unread = events[: bookmarks.first_index_from_line(events, start.at)]
    is_unread = set(unread)
    known = [event for event in ours if event in is_unread]

    kept_events = [lines.keep(event, "uncommitted") for event in work_slice.left_out if event in is_unread]
    kept_events += [lines.keep(event, "outline") for event in _outline(known, before[turns])]
    kept_events += [kept for kept in bookmark.kept_events if kept.role == "secret" or kept.at == 0]
    running = [lines.keep(e, "open") for e in unread if e.kind == "command" and _is_open(e) and not e.source]
    kept_events += (bookmark.with_role("open") + running)[-_OPEN_COMMANDS:]
    models = [lines.keep(event, "context") for event in _last_model_event(unread, bookmark)]
    kept_events += models or bookmark.with_role("context")
    if bookmark.line == 1:  # the transcript's header
        first = next(event for event in events if not event.source)
        kept_events.append(KeptEvent("", 0, lines.between(1, first.at + 1), "context"))
    for question, answer in secret_answers(events):  # an answer that is read again needs its question
        if question in is_unread:
            kept_events += [lines.keep(question, "secret"), lines.keep(answer, "secret")]
    hidden: list[str] = []  # the secrets of events that show any which is not in the file letter for letter
    for event, secrets in first_seen:
        places = list(lines.secret_places(event, secrets, session.files.get(event.source)))
        bookmark.secrets += places
        if len(places) < len(secrets):
            kept_events.append(lines.keep(event, "secret"))
            hidden += [value for value, _ in secrets]

    _add_edit_hashes(bookmark, unread)
    _note_files(bookmark, session.files)
    own = [event for event in events[len(unread) :] if not event.source]
    # A result can still be added to a call, and words that were queued are placed where they were typed.
    bookmark.searched_until = min(event.at for event in own if _is_open(event) or event in own[-_MARGIN:])
    bookmark.ended = max(bookmark.ended, *(event.ended or 0 for event in events))
    bookmark.line, bookmark.start, bookmark.time = start.at, lines.between(start.at, start.at).start, start.time or 0
    bookmark.kept_events = list(dict.fromkeys(kept_events))
    if not hidden or _bookmark_reveals(hidden, bookmark, timeline):
        bookmark.save(repo, path)


def _add_edit_hashes(bookmark: Bookmark, events: Iterable[Event]) -> None:
    for name, joined in line_hashes.hash_edits(events).items():
        hashes = line_hashes.split_hashes(bookmark.edit_hashes.get(name, "") + joined)
        bookmark.edit_hashes[name] = "".join(sorted(hashes))


def _note_files(bookmark: Bookmark, files: Mapping[str, Path]) -> None:
    folder = files[""].parent
    for name in {files[""].name, *(place.file for place in bookmark.secrets)}:
        size = (folder / name).stat().st_size
        bookmark.fingerprints[name] = size, bookmarks.file_fingerprint(folder / name, size)
    bookmark.subagent_files |= {source: os.path.relpath(file, folder) for source, file in files.items() if source}


def _bookmark_reveals(secrets: Iterable[str], bookmark: Bookmark, timeline: Timeline) -> bool:
    """A kept line may read differently without its neighbours. Reading everything each time beats a leak."""
    session = timeline.session
    stored = next((each for each in agents.with_prefix(session.id) if each.path == session.files[""]), None)
    trial = stored and bookmarks.read_from(bookmark, stored)
    scrubber = SessionScrubber([], settings_file.load_settings(timeline.repo))
    if trial:
        learn_secrets(scrubber, trial, trial.events)
    return scrubber.knows(secrets)


class _LineOffsets:
    """Where the lines are that have just been read in full."""

    def __init__(self, path: Path, events: Sequence[Event], bookmark: Bookmark) -> None:
        self._path, self._transcript = path, Transcript(path)
        self._kept_before = {(kept.source, kept.at): kept for kept in bookmark.kept_events}
        self._events = [event for event in events if not event.source and event.at >= bookmark.line]
        self._events.sort(key=lambda event: event.at)
        read = self._transcript.raw_lines(LineSpan(bookmark.line, bookmark.start))
        self._starts, self._end = {}, bookmark.start
        for number, start, line in read:
            self._starts[number], self._end = start, start + len(line)

    def between(self, first: int, end: int) -> LineSpan:
        return LineSpan(first, self._starts[first], self._starts.get(end, self._end))

    def keep(self, event: Event, role: Role) -> KeptEvent:
        """The event, with the lines from its call to its result."""
        if event.source:
            return KeptEvent(event.source, event.at, None, role)
        if event.at not in self._starts:
            return self._kept_before["", event.at]._replace(role=role)
        here, after = (bisect_left(self._events, at, key=lambda each: each.at) for at in (event.at, event.at + 1))
        # What a user ran and what it printed are two events, and it takes both to show a secret file.
        first = self._events[here - 1].at if here and event.kind == "context" else event.at
        rest = islice(self._events, after, None)
        later = (each.at for each in rest if (each.time or 0) > (event.ended or event.time or 0))
        return KeptEvent("", event.at, self.between(first, next(later, 0)), role)

    def secret_places(
        self, event: Event, secrets: Iterable[tuple[str, str]], file: Path | None
    ) -> Iterator[SecretPlace]:
        """The places of those secrets that are in the file letter for letter."""
        if file is None or file.suffix != ".jsonl" or not (event.source or event.at in self._starts):
            return
        name = os.path.relpath(file, self._path.parent)
        span = LineSpan() if event.source else self.between(event.at, event.at + _RESULT_WITHIN)
        wanted = dict(secrets)
        for _, start, line in Transcript(file).raw_lines(span):
            for value in list(wanted):
                forms = (json.dumps(value, ensure_ascii=only)[1:-1].encode(errors="replace") for only in (False, True))
                if form := next((form for form in forms if form in line and _decodes_to(form, value)), b""):
                    yield SecretPlace(name, start + line.index(form), len(form), wanted.pop(value))
            if not wanted:
                return


def _is_open(event: Event) -> bool:
    """A process can outlive the turn that was interrupted."""
    return event.outcome in ("pending", "interrupted")


def _decodes_to(form: bytes, value: str) -> bool:
    return bool(json.loads(b'"%s"' % form) == value)


def _outline(unread: list[Event], reached: Event) -> list[Event]:
    """The last turns, for the next goal; how the work began, and what is left to do, for a checkpoint."""
    began = next((n for n, event in enumerate(unread) if event.is_edit), 0)
    opening = unread[: began + 1]
    prompts = [n for n, event in enumerate(unread) if event.kind == "prompt"]
    # The turn that the bookmark falls in needs its prompt, however far back that is.
    last_turns = unread[unread.index(reached) if reached in unread else next(reversed(prompts), 0) :]
    lists = [event for event in unread if event.kind == "todos"]
    first_listed = {todo.text: event for event in reversed(lists) for todo in event.todos}
    to_do = [first_listed[todo.text] for last in lists[-1:] for todo in last.todos if not todo.done]
    return [
        *slice_cutter.outline(opening[slice_cutter.reach_back(opening)[0] :]),
        *slice_cutter.outline(last_turns),
        *to_do,
        *lists[-1:],
    ]


def _last_model_event(unread: Sequence[Event], bookmark: Bookmark) -> list[Event]:
    """Where an agent last named its model, if it does not do so with every answer."""
    return [e for e in unread if e.kind == "usage" and not (e.tokens or e.source) and e.at >= bookmark.line][-1:]
