"""The scripts and texts in hooks/, which are installed with the package."""

from __future__ import annotations

from pathlib import Path


def read_shipped(name: str) -> str:
    package = Path(__file__).parent.parent
    folder = package / "hooks" if (package / "hooks").is_dir() else package.parent / "hooks"  # in a checkout
    return (folder / name).read_text(encoding="utf-8")
