"""Loads a checkout's .provenance.yml. core/settings.py says what is in it."""

from __future__ import annotations

from git_provenance.core.settings import FILE, Settings, SettingsError, parse
from git_provenance.git.repository import Repo

_LIMIT = 256 * 1024


def load_settings(repo: Repo) -> Settings:
    path = repo.top / FILE
    if path.exists() and (not path.is_file() or path.stat().st_size > _LIMIT):
        raise SettingsError(f"it must be a file of at most {_LIMIT // 1024} kB")
    settings = parse(path.read_bytes()) if path.exists() else Settings()
    settings.state = repo.state
    return settings
