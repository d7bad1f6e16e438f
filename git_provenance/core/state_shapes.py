"""What a sound entry of each kind of local file looks like. Readers and `doctor` take any other for damaged.

A shape is a type, None, a tuple of alternatives, `[shape]` for a list, or a dict of shapes by key. A key that ends in
`?` may be missing, `*` stands for every key, and keys that a shape does not name are a later release's.
"""

from __future__ import annotations

import re
from typing import Any

from git_provenance.core import state_registry as kinds
from git_provenance.core.state_registry import Kind

_TIME, _TEXTS = (int, float), [str]
_RECORD = {"provenance": int, "id": str, "revision": int}  # the rest may be a teammate's, so readers filter it
_SAVED_TIMES = {"*": (*_TIME, None)}
_FACTS = {"unexplained": _SAVED_TIMES, "unstaged": _SAVED_TIMES, "left_out": _TEXTS, "no_verify": bool}
_ROW = {
    "type": str,
    "at": int,
    **dict.fromkeys(("in?", "name?", "path?", "text?", "output?", "outcome?"), str),
    **dict.fromkeys(("added?", "removed?"), _TEXTS),
    "todos?": [{"text?": str, "done": bool}],
}
_CALL = {**dict.fromkeys(("program", "cwd", "task"), str), **dict.fromkeys(("args", "env", "place"), _TEXTS)}
_STORED_CHECK = {
    **dict.fromkeys(("kind", "result", "command", "cwd"), str),
    **dict.fromkeys(("failing", "formats", "good", "bad", "passed_tests"), _TEXTS),
    **dict.fromkeys(("whole", "deselected"), bool),
    "counts": {"*": int},
    "call": _CALL,
    "echoed": (_CALL, None),
    "quotes": {"command": str, "cwd": str, "evidence": str, "failing": _TEXTS},
}
_RUN = {
    **dict.fromkeys(("command", "kind", "cwd", "base", "output?", "name?"), str),
    **dict.fromkeys(("started", "ended"), _TIME),
    "exit_code": (int, None),
    "interrupted": bool,
    "differences": {"*": str},
    "untracked": _TEXTS,
    "checks?": ([_STORED_CHECK], None),
}
_SHAPES: dict[Kind, Any] = {
    kinds.DECISIONS: {
        **dict.fromkeys(("text", "by", "session", "name?", "branch?", "goal?"), str),
        **dict.fromkeys(("rejected", "answers", "supersedes?", "existing_branches?"), _TEXTS),
        "made_at?": _TIME,
    },
    kinds.CHECK_RUNS: _RUN,
    kinds.OBSERVED_RUNS: {**_RUN, "session?": str, "source?": str, "line?": int},
    kinds.DRAFTS: {
        **dict.fromkeys(("tree", "worktree", "comment?", "amends?"), str),
        **dict.fromkeys(("parents", "unknown?", "decisions?", "description?"), _TEXTS),
        **dict.fromkeys(("head?", "template?"), (str, None)),
        "captured": [{"record": _RECORD, "rows": ([dict], None), "facts": (_FACTS, None)}],
        "made?": _TIME,
    },
    kinds.UNFINISHED: {"session": str, "facts": _FACTS, "looked": _TIME, "home?": str},
    kinds.OPEN_REQUESTS: {"time": _TIME, "commit": str, "failure": str},
    kinds.JOURNAL: _RECORD,
    kinds.SLICES: [_ROW],
    kinds.SESSION_MARKS: {"commit": str, "id": str, "last": int, "ended": (str, None)},
    kinds.CHECKPOINTS: {
        "checkpoint": int,
        "branch?": str,
        "session?": str,
    },  # the rest is filtered, as a fetched one is
}
_OBJECT_ID = "(?:[0-9a-f]{40}|[0-9a-f]{64})"
_PLAIN_PATTERNS = {
    kinds.JOURNAL_TIP: rf"{_OBJECT_ID}\n?",
    kinds.JOURNAL_OBJECTS: rf"(?:(?:-|{_OBJECT_ID})(?: {_OBJECT_ID})*\n)*",
    kinds.CLONE_NAME: "[0-9a-f]{16}",
    kinds.SHELL_FILTERS: r"[^\0]+\n",
}


def is_sound(kind: Kind, entry: Any) -> bool:
    """`entry` is the object, the rows or the text, by the kind's form."""
    if kind.form != kinds.PLAIN:
        return _fits(entry, _SHAPES.get(kind, object))
    return bool(re.fullmatch(_PLAIN_PATTERNS[kind], entry)) if kind in _PLAIN_PATTERNS else "\0" not in entry


def _fits(value: Any, shape: Any) -> bool:
    if isinstance(shape, type):
        return isinstance(value, shape)
    if isinstance(shape, tuple):
        return any(_fits(value, each) for each in shape)
    if isinstance(shape, list):
        return isinstance(value, list) and all(_fits(item, shape[0]) for item in value)
    if isinstance(shape, dict):
        return isinstance(value, dict) and all(_has_fitting(value, key, each) for key, each in shape.items())
    return value is None


def _has_fitting(entry: dict[str, Any], key: str, shape: Any) -> bool:
    if key == "*":
        return all(_fits(value, shape) for value in entry.values())
    name = key.removesuffix("?")
    return _fits(entry[name], shape) if name in entry else name != key
