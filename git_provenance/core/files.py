"""Writes files so that a crash leaves either the old content or the new."""

from __future__ import annotations

import logging
import os
from contextlib import suppress
from pathlib import Path

from git_provenance.core import clock
from git_provenance.core.errors import cause_of
from git_provenance.core.state_registry import PARTIAL


def write_whole(path: Path, data: bytes, *, durable: bool = False, mode: int = 0o666, umask: bool = True) -> None:
    """Without `umask`, the file gets exactly that mode."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}{PARTIAL}")
    try:
        with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "wb") as stream:
            if not umask:
                with suppress(OSError):  # the file system has no modes
                    os.fchmod(stream.fileno(), mode)
            stream.write(data)
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        os.replace(partial, path)
    except BaseException as error:
        with suppress(OSError):
            partial.unlink()
        if isinstance(error, OSError):  # a failed write names no file, and a failed open names one that is gone
            error.filename = str(path.parent)
        raise


def rewrite_whole(path: Path, data: bytes, *, durable: bool = False) -> None:
    """As `write_whole`, for a file that is there and keeps its mode."""
    write_whole(path, data, durable=durable, mode=path.stat().st_mode & 0o777, umask=False)


def json_files(folder: Path, prefix: str = "") -> list[Path]:
    """By name, without hidden ones such as macOS's `._*`. `glob` would compile a regex for each prefix."""
    try:
        names = os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []
    except PermissionError as error:
        logging.getLogger(__name__).warning("cannot read %s", cause_of(error))
        return []
    return [
        folder / name
        for name in sorted(n for n in names if n.startswith(prefix) and n.endswith(".json") and n[0] != ".")
    ]


def name_in_time_order() -> str:
    """A name for a new JSON file that sorts after those made before it."""
    return f"{int(clock.now() * 1e9):020}-{os.getpid()}.json"
