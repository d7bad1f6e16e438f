"""SHA-256 as a name of a chosen length."""

from __future__ import annotations

import hashlib


def sha256(data: str | bytes, digits: int = 64) -> str:
    """The first hex digits of the hash."""
    return hashlib.sha256(data.encode(errors="replace") if isinstance(data, str) else data).hexdigest()[:digits]
