"""Whether a change switches tests off or takes them out."""

from __future__ import annotations

import re
from collections.abc import Collection

from git_provenance.git.changes import Change

# Each pattern is slow to compile, so it runs only on a file whose changed lines have one of its words.
_SKIP_WORDS = """
    skip xfail expectedfailure disabled ignore explicit .todo .fixme .only xit xtest xdescribe xcontext pending marktest
""".split()
_SKIP = (
    r"""\s*(?:@(?:\w+\.)*(?:skip\w*|xfail|expectedFailure|Disabled|Ignore)\b|\#\[ignore|\[(?:Ignore|Explicit)\b"""
    r"""|\[(?:Fact|Theory)\(Skip|pytestmark\s*=.*\.(?:skip|xfail)|(?:pytest\.(?:skip|xfail)|self\.skipTest)\("""
    r"""|\w+\.Skip(?:f|Now)?\(|(?:it|test|describe|context|suite|this)\.(?:skip|todo|fixme|only)\b"""
    r"""|x(?:it|test|describe|context)\b\s*[("']|(?:skip|pending)\s+["']|\$this->markTest(?:Skipped|Incomplete)|GTEST_SKIP)"""
)
_TEST_WORDS = ("test", "[fact", "[theory", "it")
_TEST = (
    r"""\s*(?:(?:async\s+)?def\s+test|func\s+Test|\#\[(?:\w+::)?test\b|@(?:Parameterized)?Test\b"""
    r"""|\[(?:Fact|Theory|Test|TestMethod|TestCase)\b|x?(?:it|test)(?:\.\w+)?\s*\(\s*["'`]|x?it\s+["']"""
    r"""|public\s+function\s+test|TEST(?:_F|_P|_CASE)?\()"""
)


def weakened_test_files(change: Change) -> dict[str, list[str]]:
    """The files by what was done to their tests. A test that is renamed or moved still counts as there."""
    skips, tests = _gained(change, _SKIP, _SKIP_WORDS), _gained(change, _TEST, _TEST_WORDS)
    return {
        "tests-skipped": [path for path, more in skips.items() if more > 0],
        "tests-deleted": [path for path, more in tests.items() if more < 0 > sum(tests.values())],
    }


def _gained(change: Change, pattern: str, words: Collection[str]) -> dict[str, int]:
    """By file, how many more matching lines it has than before."""

    def count_matches(lines: Collection[str]) -> int:
        text = "\n".join(lines).lower()
        if not any(word in text for word in words):
            return 0
        matches = re.compile(pattern).match
        return sum(bool(matches(line[:300])) for line in lines)

    files = change.files.items()
    return {path: count_matches(file.added.values()) - count_matches(file.removed) for path, file in files}
