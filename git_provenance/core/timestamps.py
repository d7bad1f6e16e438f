"""Times as transcripts and records spell them: ISO 8601."""

from __future__ import annotations

from datetime import UTC, datetime


def parse_time(value: object) -> float | None:
    """Seconds since the epoch for an ISO 8601 time, taken as UTC if it names no zone."""
    try:
        when = datetime.fromisoformat(str(value))
        seconds = (when if when.tzinfo else when.replace(tzinfo=UTC)).timestamp()
        return seconds if 0 <= seconds < 2**36 else None
    except (ValueError, OverflowError):
        return None


def format_time(seconds: float) -> str:
    stamp = datetime.fromtimestamp(round(seconds, 3), UTC).isoformat(timespec="milliseconds")
    return stamp.replace(".000+", "+").replace("+00:00", "Z")
