"""Short hashes of edited lines, which say without the text whether a session may be in a change.

The quick test for a hand-made commit loads this, so it imports only what is built into Python.
"""

from __future__ import annotations

import zlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from git_provenance.core.session import Event

WIDTH = 6
LONE_WORD = "lone"
_DROPPED = str.maketrans("", "", "'\"`,;()\\\ufeff")  # as in line_credit.loose_text
_MARKS = "!#$%&*+-./:<=>?@[]^_{|}~"
_COMMONPLACE = {
    *"else end fi done esac pass break continue try finally default import const var do then iferr!=nil div ok".split(),
    *(f"return{value}" for value in ("", "nil", "none", "null", "true", "false", "err", "nilerr", "0")),
    "",
}
# A weak password could be guessed from the hash of its line.
_CREDENTIAL_STEMS = (
    *"key token secret pass pw auth cred salt bearer cookie login identified dsn :// --user".split(),
    *(" -p", " -u ", " pin", "_pin", "value:", '"value"'),
)


def name_key(path: str) -> str:
    return short_hash(path.replace("\\", "/").rpartition("/")[2])


def hash_lines(lines: Iterable[str]) -> set[str]:
    """The hashes of those lines that can tell authors apart and cannot hold a credential."""
    return {short_hash(bare) for line in lines if (bare := distinctive_text(line)) and not credential_sign(line)}


def hash_edits(events: Iterable[Event]) -> dict[str, str]:
    """By `name_key`, the joined hashes of what was added and removed. Every edited file is there, if only with ""."""
    from git_provenance.scrub.secret_file_names import is_secret_file  # on demand: the quick test never calls this

    found: dict[str, set[str]] = {}
    for edit in (event for event in events if event.is_edit):
        hashes = found.setdefault(name_key(edit.path), set())
        if not is_secret_file(edit.path):
            hashes |= hash_lines((*edit.added, *edit.removed))
    return {name: "".join(sorted(hashes)) for name, hashes in found.items()}


def split_hashes(joined: str) -> set[str]:
    return {joined[at : at + WIDTH] for at in range(0, len(joined), WIDTH)}


def distinctive_text(line: str) -> str:
    """What no formatter changes of a line, or nothing if any two authors write it."""
    bare = "".join(line.split()).translate(_DROPPED)
    return "" if bare.strip(_MARKS).lower() in _COMMONPLACE else bare


def credential_sign(line: str) -> str:
    """The sign that a line may hold a credential, if it has one. A lone word may be the value of the line above."""
    text = line.strip().lower()
    for stem in _CREDENTIAL_STEMS:
        if stem in text:
            return stem
    return "" if " " in text.removeprefix("- ") or "(" in text or "=" in text.rstrip("=") else LONE_WORD


def short_hash(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')) >> 8:06x}"
