"""Output that an agent keeps in a file, and of which its transcript has only a part or nothing.

The command's event gets that file as its `path`, so that a later read of the file can be tied to the command.
"""

from __future__ import annotations

import logging
import os
import re
from pathlib import Path

from git_provenance.agents.json_values import Json, arguments_text
from git_provenance.core.session import Event

_log = logging.getLogger(__name__)
CUT_MARK = "[output truncated]"  # as agents mark a cut themselves
_END_BYTES = 64 * 1024  # of a saved file; a runner's verdict is at its end
_NOTICE_WORDS = ("Output too large", "Full output saved to", "Output is being written to")
_NOTICE = r"(?:[Ss]aved to|output see|written to): ([^\n]{1,1000})"
_PREVIEW = r"(?:<persisted-output>\s*)?Output too large.*\n(?:.*\n){0,3}Preview \(first "
_LINE_LIMITS = ("limit", "view_range", "end_line", "endLine")


def line_limit(arguments: Json) -> str:
    """The `text` of a read: those of its arguments that can make it stop before the file's end."""
    return arguments_text({name: arguments[name] for name in _LINE_LIMITS if arguments.get(name)})


def note_saved_file(command: Event) -> None:
    """Takes the file's name from the agent's notice. A preview has only the start, so it is marked as cut."""
    starts = [at for words in _NOTICE_WORDS if (at := command.output.find(words)) >= 0]
    if not starts:
        return
    line = command.output[min(starts) :].partition("\n")[0]
    if named := re.search(_NOTICE, line):
        command.path = re.split(r"\. |\.?$", named[1].strip())[0]
    if re.match(_PREVIEW, command.output):
        command.output += f"\n{CUT_MARK}"


def with_saved_end(start: str, folder: Path, named: str) -> str | None:
    """The output whose `start` is in the transcript, with its end from the saved file. None if that cannot be read.

    The name is untrusted, so only its last part is used, and only for a plain file in the session's own `folder`.
    """
    path = folder / os.path.basename(named)
    try:
        if any(each.is_symlink() for each in (path, folder, folder.parent)) or not path.is_file():
            return None
        with path.open("rb") as file:
            skipped = file.seek(max(0, path.stat().st_size - _END_BYTES))
            end = file.read(_END_BYTES).decode(errors="replace")
    except (OSError, ValueError) as error:
        _log.info("cannot read a command's saved output (%s).", type(error).__name__)
        return None
    if not skipped:
        return end
    # Whole lines only, so that no secret is cut in two, and none of them twice.
    kept_start = start.encode(errors="replace")[:skipped].decode(errors="replace").rpartition("\n")[0]
    return "\n".join((kept_start, CUT_MARK, end.partition("\n")[2]))
