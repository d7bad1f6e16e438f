"""Whether a change switches tests off or takes them out."""

from __future__ import annotations

import re
from collections.abc import Iterable

from git_provenance.git.changes import Change

_SKIP = re.compile(
    r"""\s*(?:@(?:\w+\.)*(?:skip\w*|xfail|expectedFailure|Disabled|Ignore)\b|\#\[ignore|\[(?:Ignore|Explicit)\b"""
    r"""|\[(?:Fact|Theory)\(Skip|pytestmark\s*=.*\.(?:skip|xfail)|(?:pytest\.(?:skip|xfail)|self\.skipTest)\("""
    r"""|\w+\.Skip(?:f|Now)?\(|(?:it|test|describe|context|suite|this)\.(?:skip|todo|fixme|only)\b"""
    r"""|x(?:it|test|describe|context)\b\s*[("']|(?:skip|pending)\s+["']|\$this->markTest(?:Skipped|Incomplete)|GTEST_SKIP)"""
)
_TEST = re.compile(
    r"""\s*(?:(?:async\s+)?def\s+test|func\s+Test|\#\[(?:\w+::)?test\b|@(?:Parameterized)?Test\b"""
    r"""|\[(?:Fact|Theory|Test|TestMethod|TestCase)\b|x?(?:it|test)(?:\.\w+)?\s*\(\s*["'`]|x?it\s+["']"""
    r"""|public\s+function\s+test|TEST(?:_F|_P|_CASE)?\()"""
)


def weakened(change: Change) -> dict[str, list[str]]:
    """The files by what was done to their tests. A test that is renamed or moved still counts as there."""

    def gained(pattern: re.Pattern[str]) -> dict[str, int]:
        def times(lines: Iterable[str]) -> int:
            return sum(bool(pattern.match(line[:300])) for line in lines)

        return {path: times(file.added.values()) - times(file.removed) for path, file in change.files.items()}

    skips, tests = gained(_SKIP), gained(_TEST)
    return {
        "tests-skipped": [path for path, more in skips.items() if more > 0],
        "tests-deleted": [path for path, more in tests.items() if more < 0 > sum(tests.values())],
    }
