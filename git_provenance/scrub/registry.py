"""The patterns of detect-secrets' detectors: from a copy in the clone's cache, or else by a slow import."""

import hashlib
import json
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from git_provenance.store.files import write_whole

_FILE = "cache/detectors"


@cache
def patterns(plugin: str, state: Path | None = None) -> tuple[re.Pattern[str], ...]:
    if state and (copied := _read(state).get(plugin)):
        with suppress(re.error, TypeError, ValueError):  # written by another Python
            return tuple(re.compile(source, flags) for source, flags in copied)
    module, name = plugin.split(".")
    return tuple(getattr(import_module(f"detect_secrets.plugins.{module}"), name).denylist)


def save(plugins: Iterable[str], state: Path) -> None:
    """Spare later runs the import, if this one has paid for it."""
    if "detect_secrets" not in sys.modules:
        return
    copy = {plugin: [[pattern.pattern, pattern.flags] for pattern in patterns(plugin)] for plugin in plugins}
    if copy != _read(state):
        data = json.dumps(copy).encode()
        with suppress(OSError):
            write_whole(state / _FILE, _seal(data) + b"\n" + data)


def _read(state: Path) -> dict[str, list[list[Any]]]:
    with suppress(OSError):
        seal, _, data = (state / _FILE).read_bytes().partition(b"\n")
        if seal == _seal(data):
            return dict(json.loads(data))
    return {}


def _seal(data: bytes) -> bytes:
    """Fits only an undamaged copy of the installed version. A damaged pattern may well compile, and miss."""
    return hashlib.sha256(_version() + data).hexdigest().encode()


def _version() -> bytes:
    from importlib.util import find_spec

    package = find_spec("detect_secrets")
    if not package or not package.origin:
        raise FileNotFoundError("detect_secrets")
    return Path(package.origin).with_name("__version__.py").read_bytes()
