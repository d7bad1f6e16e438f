"""Times in one spelling, since a loader takes a column of mixed spellings for text."""

from __future__ import annotations

from git_provenance.core.timestamps import format_time, parse_time


def utc_time(when: float | str | None) -> str | None:
    """RFC 3339 in whole seconds, or None for what is no time."""
    seconds = parse_time(when) if isinstance(when, str) else when
    return format_time(int(seconds)) if seconds is not None and 0 <= seconds < 2**36 else None
