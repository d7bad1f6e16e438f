"""The patterns of detect-secrets' detectors: from a copy in the user's cache, or else by a slow import."""

from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from importlib.machinery import PathFinder
from pathlib import Path

from git_provenance.core import cache_files

_FILE = "detectors"
Sources = dict[str, list[tuple[str, int]]]  # each plugin's patterns and their flags


def load(plugins: Sequence[str]) -> Sources:
    with suppress(OSError):
        if saved := cache_files.load(cache_files.in_home(_FILE), _key(plugins), private=True):
            return dict(saved)
    sources = {plugin: _imported(plugin) for plugin in plugins}
    with suppress(OSError):
        cache_files.save(cache_files.in_home(_FILE), _key(plugins), sources, private=True)
    return sources


def _imported(plugin: str) -> list[tuple[str, int]]:
    module, name = plugin.split(".")
    detector = getattr(import_module(f"detect_secrets.plugins.{module}"), name)
    return [(pattern.pattern, pattern.flags) for pattern in detector.denylist]


def _key(plugins: Sequence[str]) -> str:
    return f"{version()} {' '.join(plugins)}"


def version() -> str:
    """Read from its file, since importing it is the slow part."""
    package = PathFinder.find_spec("detect_secrets")
    if not package or not package.origin:
        raise FileNotFoundError("detect_secrets")
    return Path(package.origin).with_name("__version__.py").read_text()
