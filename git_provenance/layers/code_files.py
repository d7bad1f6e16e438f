"""Which files are code, so that a change to one makes a pass stale."""

from __future__ import annotations

import posixpath
import re

_DOCS = re.compile(
    r"(?!requirements|constraints|CMakeLists)"
    r"(?:.*\.(?:md|markdown|rst|adoc|txt)|LICEN[CS]E|NOTICE|AUTHORS|README|CHANGELOG|CODEOWNERS"
    r"|\.(?:gitignore|editorconfig|mailmap|provenance\.yml))",
    re.I,
)
_TEST_DATA = re.compile(r"(?:^|/)(?:tests?|testdata|fixtures?|__snapshots__|golden|requirements|templates?)/")


def is_code(path: str) -> bool:
    """Whether changing it can change what tests find."""
    return not _DOCS.fullmatch(posixpath.basename(path)) or bool(_TEST_DATA.search(path))
