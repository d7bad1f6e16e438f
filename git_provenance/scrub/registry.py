"""The patterns of detect-secrets' detectors: from a copy in the user's cache, or else by a slow import."""

import json
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from importlib.machinery import PathFinder
from pathlib import Path

from git_provenance.compiled import cache_folder
from git_provenance.hashing import sha256
from git_provenance.store.files import write_whole

Sources = dict[str, list[tuple[str, int]]]  # each plugin's patterns and their flags


def load(plugins: Sequence[str]) -> Sources:
    with suppress(OSError):
        seal, _, data = _path().read_bytes().partition(b"\n")
        if seal == _seal(plugins, data):
            return {plugin: list(map(tuple, patterns)) for plugin, patterns in json.loads(data).items()}
    sources = {plugin: _imported(plugin) for plugin in plugins}
    data = json.dumps(sources).encode()
    with suppress(OSError):
        write_whole(_path(), _seal(plugins, data) + b"\n" + data, mode=0o600)
    return sources


def _imported(plugin: str) -> list[tuple[str, int]]:
    module, name = plugin.split(".")
    detector = getattr(import_module(f"detect_secrets.plugins.{module}"), name)
    return [(pattern.pattern, pattern.flags) for pattern in detector.denylist]


def _path() -> Path:
    return Path(cache_folder(), "detectors")


def _seal(plugins: Sequence[str], data: bytes) -> bytes:
    """Fits only an undamaged copy of the installed version. A damaged pattern may well compile, and miss."""
    return sha256(_version() + " ".join(plugins).encode() + data).encode()


def _version() -> bytes:
    package = PathFinder.find_spec("detect_secrets")
    if not package or not package.origin:
        raise FileNotFoundError("detect_secrets")
    return Path(package.origin).with_name("__version__.py").read_bytes()
