"""Hand-off files in the work tree. We own one marked block in each; the rest belongs to whoever wrote it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from git_provenance.core import clock
from git_provenance.core.errors import ProvenanceError
from git_provenance.core.files import write_whole
from git_provenance.core.text import decode_exactly, decode_file, encode_exactly, encoding_of
from git_provenance.core.timestamps import format_time
from git_provenance.git.repository import Repo

_MARK = "<!-- git-provenance: begin"
_BEGIN = f"{_MARK}. This block is overwritten; write your own notes outside it. -->"
_END = "<!-- git-provenance: end -->"
_OURS = r"(?:HANDOFF|PROGRESS|DECISIONS|session/[^/]+/(?:session_state|timeline|files|handoff))\.md"
_LIMIT = 1024 * 1024


def is_ours(path: str) -> bool:
    return path.endswith(".md") and bool(re.fullmatch(_OURS, path))


def write_block(repo: Repo, name: str, content: str) -> None:
    """In the file's own encoding and line endings. A merge can leave two blocks, and the second then goes."""
    path = _path_in_work_tree(repo, name)
    text, codec = read_with_codec(path)
    newline = next((ending for ending in ("\r\n", "\n", "\r") if ending in text), "\n")
    block = f"{_BEGIN}\n{content.strip()}\n{_END}\n".replace("\n", newline)
    first, *rest = _around_blocks(text)
    if any(_MARK in part for part in (first, *rest)):
        raise ProvenanceError(f"{name} has a begin mark of ours with no end mark. Add `{_END}` or remove the mark.")
    if not rest and first.lstrip("\ufeff"):
        first += newline * (1 if first.endswith(newline[-1]) else 2)
    text = first + block + "".join(rest)
    encoding = codec.removesuffix("-le").removesuffix("-be")
    if not encoding_of(encode_exactly(text, codec)).startswith(encoding):  # the block could not be found again
        raise ProvenanceError(f"{name} mixes encodings, so it was left alone. Save it as UTF-8.")
    save_with_codec(path, text, codec)


def remove_block(repo: Repo, name: str) -> bool:
    if not (repo.top / name).is_file():
        return False
    path = _path_in_work_tree(repo, name)
    if len(_around_blocks(decode_file(path.read_bytes()))) == 1:
        return False
    text, codec = read_with_codec(path)
    first, *rest = _around_blocks(text)
    if left := re.sub(r"(?<=\n)\r?\n\Z|(?<=\r)\r\Z", "", first) + "".join(rest):
        save_with_codec(path, left, codec)
    else:
        path.unlink()
    return True


def filter_block(repo: Repo, name: str, keeps: Callable[[str], bool]) -> bool:
    """Deletes the lines of our block that fail a test. Returns whether there were any."""
    path = _path_in_work_tree(repo, name)
    text, codec = read_with_codec(path)
    kept, is_inside = [], False
    for line in text.splitlines(keepends=True):
        if not is_inside or _END in line or keeps(line):
            kept.append(line)
        is_inside = _MARK in line or (is_inside and _END not in line)
    if "".join(kept) == text:
        return False
    if is_inside:  # the user's own lines cannot be told from ours
        raise ProvenanceError(f"{name} has a begin mark of ours with no end mark.")
    save_with_codec(path, "".join(kept), codec)
    return True


def files_with_our_block(repo: Repo) -> list[str]:
    """The hand-off files that hold a block of ours."""
    paths = (*repo.top.glob("*.md"), *repo.top.glob("session/*/*.md"))
    return [name for name, text in _read_handoff_files(repo, paths).items() if _MARK in text]


def written_by_hand(repo: Repo) -> list[str]:
    """The hand-off files that hold more than our block."""
    latest = sorted(repo.top.glob("session/*/handoff.md"))[-1:]
    paths = [*repo.top.glob("*.md"), *(file for each in latest for file in each.parent.glob("*.md"))]
    return [
        name
        for name, text in _read_handoff_files(repo, paths).items()
        if "".join(_around_blocks(text)).strip("\0 \t\r\n")
    ]


def session_folder(repo: Repo, session_id: str) -> str:
    """The folder that already has this session's hand-off, or else a new one named after the time."""
    for path in sorted(repo.top.glob("session/*/handoff.md")):
        if session_id and path.is_file() and session_id in decode_file(path.read_bytes()).replace("\\", ""):
            return f"session/{path.parent.name}"
    return "session/" + re.sub(r"\D", "-", format_time(clock.now())[:19])


def _around_blocks(text: str) -> list[str]:
    """What stands before, between and after our blocks. A begin mark that lost its end mark starts none."""
    first, *marked = text.split(_MARK)
    parts = [[first]]
    for section in marked:
        _, ended, after = section.partition(_END)
        if ended:
            parts.append([after.removeprefix("\r").removeprefix("\n")])
        else:
            parts[-1].append(section)
    return [_MARK.join(sections) for sections in parts]


def _read_handoff_files(repo: Repo, paths: Iterable[Path]) -> dict[str, str]:
    names = {path.relative_to(repo.top).as_posix(): path for path in sorted(paths)}
    return {
        name: decode_file(path.read_bytes())
        for name, path in names.items()
        if is_ours(name) and path.is_file() and path.stat().st_size < _LIMIT
    }


def _path_in_work_tree(repo: Repo, name: str) -> Path:
    """A cloned repository can hold a link to anywhere."""
    path = (repo.top / name).resolve()
    if not path.is_relative_to(repo.top) or path.is_relative_to(repo.git_dir):
        raise ProvenanceError(f"{name} is a link out of the work tree, so it was not written. Remove the link.")
    return path


def read_with_codec(path: Path) -> tuple[str, str]:
    """The text of someone else's file, and the codec to save it in."""
    try:
        return decode_exactly(path.read_bytes() if path.exists() else b"")
    except UnicodeDecodeError:
        raise ProvenanceError(f"{path} mixes encodings, so it was left alone. Save it as UTF-8.") from None


def save_with_codec(path: Path, text: str, codec: str) -> None:
    mode = path.stat().st_mode & 0o777 if path.exists() else 0o666  # it may hold the user's keys
    write_whole(path.resolve(), encode_exactly(text, codec), mode=mode)
