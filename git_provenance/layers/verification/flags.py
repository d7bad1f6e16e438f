"""Names what makes a pass misleading."""

from __future__ import annotations

from git_provenance.core.record import Flag, cite
from git_provenance.core.session import Slice
from git_provenance.layers.verification.check_history import History

_MAX_FLAGGED_FILES = 20


def find_flags(history: History, raw: Slice) -> list[Flag]:
    flags: list[Flag] = [{"kind": "no-verify"}] if raw.no_verify else []
    failure = next((each for each in history.tests if each.run.result == "failed"), None)
    if not failure:
        return flags
    since_failure = set(history.events[failure.position :])
    for kind, paths in raw.weakened.items():
        edits = {path: [event for event in history.events if event.touches(path)] for path in paths}
        # If the session did not edit the file, someone else did, and we cannot tell when.
        suspects = [path for path in paths if not edits[path] or edits[path][-1] in since_failure]
        if suspects:
            flag: Flag = {"kind": kind, "files": suspects[:_MAX_FLAGGED_FILES]}
            first_edits = edits[suspects[0]]
            flags.append({**flag, **cite(first_edits[-1])} if first_edits else flag)
    return flags
