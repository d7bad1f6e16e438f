"""The patterns of detect-secrets' detectors: from a copy in the user's cache, or else by a slow import."""

from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from git_provenance.core.cache_files import CacheFile, user_cache_folder
from git_provenance.core.state_registry import DETECTOR_PATTERNS
from git_provenance.scrub.rules_version import detect_secrets_version

Sources = dict[str, list[tuple[str, int]]]  # each plugin's patterns and their flags


def load_patterns(plugins: Sequence[str]) -> Sources:
    with suppress(OSError):  # a user without a home has no cache
        if saved := _cache_file(plugins).load():
            return dict(saved)
    sources = {plugin: _import_patterns(plugin) for plugin in plugins}
    with suppress(OSError):
        _cache_file(plugins).save(sources)
    return sources


def _import_patterns(plugin: str) -> list[tuple[str, int]]:
    module, name = plugin.split(".")
    detector = getattr(import_module(f"detect_secrets.plugins.{module}"), name)
    return [(pattern.pattern, pattern.flags) for pattern in detector.denylist]


def _cache_file(plugins: Sequence[str]) -> CacheFile:
    return CacheFile(DETECTOR_PATTERNS, user_cache_folder(), key=f"{detect_secrets_version()} {' '.join(plugins)}")
