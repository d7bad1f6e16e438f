"""The patterns of detect-secrets' detectors: from a copy in the user's cache, or else by a slow import."""

from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from importlib.machinery import PathFinder
from pathlib import Path

from git_provenance.core.cache_files import CacheFile, user_cache_folder
from git_provenance.core.state_registry import DETECTOR_PATTERNS

Sources = dict[str, list[tuple[str, int]]]  # each plugin's patterns and their flags


def load(plugins: Sequence[str]) -> Sources:
    with suppress(OSError):
        if saved := _cache(plugins).load():
            return dict(saved)
    sources = {plugin: _imported(plugin) for plugin in plugins}
    with suppress(OSError):
        _cache(plugins).save(sources)
    return sources


def _imported(plugin: str) -> list[tuple[str, int]]:
    module, name = plugin.split(".")
    detector = getattr(import_module(f"detect_secrets.plugins.{module}"), name)
    return [(pattern.pattern, pattern.flags) for pattern in detector.denylist]


def _cache(plugins: Sequence[str]) -> CacheFile:
    return CacheFile(DETECTOR_PATTERNS, user_cache_folder(), key=f"{version()} {' '.join(plugins)}")


def version() -> str:
    """Read from its file, since importing it is the slow part."""
    package = PathFinder.find_spec("detect_secrets")
    if not package or not package.origin:
        raise FileNotFoundError("detect_secrets")
    return Path(package.origin).with_name("__version__.py").read_text()
