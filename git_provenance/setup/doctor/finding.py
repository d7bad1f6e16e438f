"""What a check has to say."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal


@dataclass
class Finding:
    status: Literal["ok", "warning", "problem", "fixed"]
    message: str
    fix: str = ""
    repair: Callable[[], object] | None = None  # only if it can neither lose nor share anything
