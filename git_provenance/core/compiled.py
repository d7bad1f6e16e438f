"""Keeps between runs what Python would compile at every start: regular expressions, and dataclasses' methods.

A commit needs hundreds of each, and compiling them takes longer than all of its real work. There is no public way
to save a pattern. So this leans on the names behind `re`, keeps a pattern only if it comes back equal to what `re`
compiled, and stands aside on a Python where those names have changed.
"""

from __future__ import annotations

import dataclasses
import marshal
import os
import re
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from git_provenance.core import cache_files

_PYTHON = f"{sys.version} {os.uname()[4]}"
_FUNCTION = 1  # in a code object's flags
_MOST = 4000  # entries; those of old releases stay until the file has this many

_saved: dict[object, bytes] = {}
_new: dict[object, bytes] = {}


def constant(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """`re.compile` for a pattern that is put together from the program's own text, and from nothing else."""
    return re.compile(pattern, flags)


def install() -> None:
    """For a process of our own only, since it reaches every library in it."""
    with suppress(OSError):
        _saved.update(cache_files.load(_path(), _PYTHON, private=True) or {})
    compiler = vars(sys.modules.get("re._compiler", re))
    if "_code" in compiler:
        compiler["compile"] = partial(_pattern, compiler["compile"])
    vars(dataclasses)["exec"] = _method


def save() -> None:
    if _new:
        with suppress(OSError):
            cache_files.save(_path(), _PYTHON, _saved | _new if len(_saved) < _MOST else _new, private=True)


def _method(source: str, *namespaces: Any) -> None:
    if source not in _saved:
        _saved[source] = _new[source] = marshal.dumps(compile(source, "<string>", "exec", dont_inherit=True))
    exec(marshal.loads(_saved[source]), *namespaces)


def _pattern(compile_anew: Callable[..., re.Pattern[str]], pattern: str | bytes, flags: int = 0) -> object:
    key = (pattern, int(flags))
    if key in _saved:
        return _rebuilt(pattern, _saved[key])
    compiled = compile_anew(pattern, flags)
    with suppress(Exception):
        if _is_program_text(pattern) and _rebuilt(pattern, parts := _parts(compiled, int(flags))) == compiled:
            _new[key] = parts
    return compiled


def _is_program_text(pattern: object) -> bool:
    """Other patterns may hold words of a transcript, which must not reach the disk."""
    frame = sys._getframe(2)
    while frame.f_globals is vars(re) and frame.f_back:
        frame = frame.f_back
    code = frame.f_code
    is_literal = any(type(each) is type(pattern) and each == pattern for each in code.co_consts)
    return is_literal or code is constant.__code__ or not code.co_flags & _FUNCTION


def _parts(compiled: re.Pattern[str], flags: int) -> bytes:
    from array import array

    compiler = sys.modules["re._compiler"]
    code = compiler._code(compiler._parser.parse(compiled.pattern, flags), flags)
    return marshal.dumps((compiled.flags, array("I", code).tobytes(), compiled.groups, dict(compiled.groupindex)))


def _rebuilt(pattern: str | bytes, parts: bytes) -> object:
    flags, code, groups, numbers = marshal.loads(parts)
    names = {number: name for name, number in numbers.items()}
    in_order = tuple(map(names.get, range(groups + 1)))
    return sys.modules["_sre"].compile(pattern, flags, memoryview(code).cast("I").tolist(), groups, numbers, in_order)


def _path() -> str:
    return cache_files.in_home(f"compiled-{zlib.crc32(_PYTHON.encode()):08x}")
