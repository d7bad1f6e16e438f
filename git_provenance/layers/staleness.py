"""How the committed code differs from the code that a passing run saw."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from git_provenance.core.record import Verification
from git_provenance.core.session import SHELL, Event, Slice, is_inside

if TYPE_CHECKING:
    from git_provenance.layers.verification.check_history import Ran

KEYS = ("edited_after", "unseen", "left_out")
_PATHS = 50
_DOCS = re.compile(
    r"(?!requirements|constraints|CMakeLists)"
    r"(?:.*\.(?:md|markdown|rst|adoc|txt)|LICEN[CS]E|NOTICE|AUTHORS|README|CHANGELOG|CODEOWNERS"
    r"|\.(?:gitignore|editorconfig|mailmap|provenance\.yml))",
    re.I,
)
_TEST_DATA = re.compile(r"(?:^|/)(?:tests?|testdata|fixtures?|__snapshots__|golden|requirements|templates?)/")


def is_code(path: str) -> bool:
    """Whether changing it can change what tests find."""
    return not _DOCS.fullmatch(posixpath.basename(path)) or bool(_TEST_DATA.search(path))


def after(passes: Sequence[Ran], events: Sequence[Event], piece: Slice) -> Verification:
    """Empty if the passing runs saw what is committed. A run in one package says nothing of another's files."""
    last = passes[-1]
    found = _since(last, events, piece)
    if last.run.cwd:
        for earlier in {each.run.cwd: each for each in passes}.values():
            mine = _since(earlier, events, piece) if earlier is not last else {}
            for key, paths in mine.items():
                found.setdefault(key, set()).update(path for path in paths if _latest_for(path, passes) is earlier)
    return _listed(*(found.get(key, ()) for key in KEYS))


def _latest_for(path: str, passes: Sequence[Ran]) -> Ran | None:
    """A run from a folder of tests is taken to be about the folder above it."""
    folders = (
        (each, re.sub(r"(?:^|/)(?:tests?|spec|e2e|build)(?:/.*)?$", "", each.run.cwd)) for each in reversed(passes)
    )
    return next((each for each, folder in folders if not folder or path.startswith(f"{folder}/")), None)


def _since(ran: Ran, events: Sequence[Event], piece: Slice) -> dict[str, set[str]]:
    if (differing := ran.event.differing) is not None:  # known exactly
        return {"edited_after": set(differing) & piece.committed, "left_out": set(differing) - piece.committed}
    before = [event for event in events[: ran.position] if event.is_edit]
    later = [event for event in events[ran.position + 1 :] if event.is_edit and event not in piece.left_out]
    ended = ran.event.ended or ran.event.time
    base = piece.base_changes(ran.event.time) if ran.event.time else {}
    # A change that the tests saw and that was then taken back is missing from the commit, too.
    first_edits = {edit.path: edit for edit in reversed(before) if edit.name != SHELL and is_inside(edit.path)}
    watched = {*piece.committed, *base, *(path for path, first in first_edits.items() if not first.replaces_file)}
    edited = {path for path in watched if any(edit.touches(path) for edit in later)}

    def was_there(path: str, saved: float | None, by_shell_only: bool) -> bool:
        if saved is not None and ended is not None:
            return saved <= ended
        return any(edit.touches(path) and (edit.name == SHELL or not by_shell_only) for edit in before)

    unseen = {path for path, saved in piece.unexplained.items() if not was_there(path, saved, True)}
    unseen |= {
        path for path, saved in base.items() if path not in piece.committed and not was_there(path, saved, False)
    }
    untested = set(events[ran.position :])
    left_out = {edit.path for edit in piece.left_out if edit not in untested}
    left_out |= {path for path, saved in piece.unstaged.items() if saved and ended and saved <= ended}
    return {"edited_after": edited, "unseen": unseen - edited, "left_out": left_out}


def _listed(edited: Iterable[str], unseen: Iterable[str], left_out: Iterable[str]) -> Verification:
    first, second, third = (sorted(set(filter(is_code, paths)))[:_PATHS] for paths in (edited, unseen, left_out))
    return {"edited_after": first, "unseen": second, "left_out": third} if first or second or third else {}
