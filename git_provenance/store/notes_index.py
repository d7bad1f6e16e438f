"""Which notes hold a record id, a patch id or lines of a file, without reading them all. It keeps no text."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from zlib import crc32

from git_provenance.core.cache_files import CacheFile
from git_provenance.core.errors import ProvenanceError
from git_provenance.core.state_registry import NOTES_INDEX
from git_provenance.git.repository import Repo
from git_provenance.git.runner import encode
from git_provenance.store import notes_tree

Version = tuple[str, str]  # a commit, and how the blob id of a note of it starts
_UNSAVED = 25  # so few notes are quicker to read again than the index is to write
_BLOB, _BATCH = 12, 200
_ID = re.compile(rb"""id["']?:\s*["']?([0-9a-f]{16})""")  # also the start of a `patch_id`
_LINES = re.compile(rb"\nlines:\r?\n((?: .*\n)*)")
_PATH = re.compile(rb"\n {3,}(?! |- )(?:\? (.+)|(.+):)")


class Index:
    """It only grows, so it may name notes that have been replaced since. `current` leaves those out."""

    def __init__(self, repo: Repo) -> None:
        self._repo, self._tips = repo, notes_tree.tips(repo)
        covered, versions, keys = (CacheFile(NOTES_INDEX, repo.state).load() if self._tips else None) or ({}, b"", b"")
        self._versions: bytes = versions
        self._width = (len(next(iter(self._tips.values()), "")) + _BLOB) // 2
        # Sorted numbers: a key's hash in the high half, and in the low half which of the versions has it.
        self._saved: Sequence[int] = memoryview(keys).cast("Q")
        self._added: list[int] = []
        if self._add(self._unread(covered)) > _UNSAVED:
            merged = array("Q", sorted([*self._saved, *self._added]))
            CacheFile(NOTES_INDEX, repo.state).save((covered, self._versions, merged.tobytes()))

    def __len__(self) -> int:
        return len(self._versions) // (self._width or 1)

    def holding(self, ids: Iterable[str]) -> list[Version]:
        return list(self.versions(self.with_ids(ids)).values())

    def with_ids(self, ids: Iterable[str]) -> Counter[int]:
        """Of records or patches."""
        return self.with_files(name[:16] for name in ids)

    def with_files(self, paths: Iterable[str]) -> Counter[int]:
        """Numbers for `versions`, each with how many of the paths it has."""
        found: Counter[int] = Counter()
        for start in {crc32(encode(path)) << 32 for path in paths}:
            spans = (k[bisect_left(k, start) : bisect_left(k, start + 2**32)] for k in (self._saved, self._added))
            found.update({key - start for span in spans for key in span})
        return found

    def versions(self, numbers: Iterable[int], unless: Callable[[bytes], bool] | None = None) -> dict[int, Version]:
        """`unless` is given bytes that begin with a commit's id. There may be thousands, too many to spell out."""
        packed, width = self._versions, self._width
        found = {}
        for number in numbers:
            row = packed[number * width : (number + 1) * width]
            if not (unless and unless(row)):
                both = row.hex()
                found[number] = both[:-_BLOB], both[-_BLOB:]
        return found

    def current(self, versions: Sequence[Version]) -> Iterator[str]:
        """The commits of those that are still in one of our refs, in the same order."""
        for start in range(0, len(versions), _BATCH):
            batch = versions[start : start + _BATCH]
            now = notes_tree.blob_ids(self._repo, self._tips.values(), [commit for commit, _ in batch])
            yield from (commit for commit, blob in batch if any(each.startswith(blob) for each in now[commit]))

    def _unread(self, covered: dict[str, str]) -> dict[str, set[str]]:
        """By blob, the commits whose note it has become since the tips in `covered`, which are moved on."""
        unread: dict[str, set[str]] = {}
        for ref, tip in self._tips.items():
            if tip not in covered.values():
                with suppress(ProvenanceError):  # a damaged ref must not hide the notes of the others
                    since = covered.get(ref) or next(iter(covered.values()), None)
                    listed = notes_tree.differences(self._repo, since, tip) or notes_tree.listing(self._repo, tip)
                    for commit, blobs in listed.notes.items():
                        for blob in filter(None, blobs.values()):
                            unread.setdefault(blob, set()).add(commit)
                    covered[ref] = tip
        return unread

    def _add(self, unread: dict[str, set[str]]) -> int:
        first, versions = len(self), list[str]()
        for blob, data in notes_tree.contents(self._repo, unread):
            hashes = {crc32(key) << 32 for key in _keys(data or b"")}
            for commit in unread[blob]:
                self._added += [each + first + len(versions) for each in hashes]
                versions.append(commit + blob[:_BLOB])
        self._versions += bytes.fromhex("".join(versions))
        self._added.sort()
        return len(versions)


def _keys(note: bytes) -> Iterator[bytes]:
    """Parsing would take a hundred times as long."""
    yield from _ID.findall(note)
    for section in _LINES.findall(note):
        yield from ((long or short).strip(b"\"'\r") for long, short in _PATH.findall(section))
