"""Summaries of runners and scripts that have no entry. The samples are written, not recorded."""

import pytest
from layers.verification_checks.recorded import one, runs

SUMMARIES = [
    ("12 passed, 0 failed", "11 passed, 1 failed"),
    ("=== Results: 12 passed, 0 failed, 2 skipped (1.2s) ===", "Results: 11 passed | 1 failed"),
    ("Passed: 12 Failed: 0", "Passed: 11 Failed: 1"),
    ("  Passed: 12\n  Failed: 0", "  Passed: 11\n  Failed: 1"),
    ("Tests run: 12, Failures: 0", "Tests run: 12, Failures: 1"),
    ("12/12 tests passed", "11/12 tests passed"),
    ("✅ All 12 tests passed!", "❌ 1 of 12 tests failed"),
    ("Ran 12 tests, 0 failed", "11 passed, 0 failed, 1 error"),
    ("✓ Go test: 12 passed in 2 packages", "Go test: 11 passed, 1 failed in 2 packages"),
    ("PASS (12) FAIL (0)", "PASS (11) FAIL (1)"),
    ("12 successes / 0 failures / 0 errors / 0 pending : 0.1 seconds", "11 successes / 1 failure / 0 errors"),
    ("[info] Tests: succeeded 12, failed 0, canceled 0", "[info] Tests: succeeded 11, failed 1, canceled 0"),
    ("Passed: 12\nFailed: 0\nErrors: 0", "Passed: 11\nFailed: 0\nErrors: 1"),
    ("Ok:   12\nExpected Fail: 0\nFail: 0", "Ok:   11\nExpected Fail: 0\nFail: 1"),
    ("# TOTAL: 12\n# PASS:  12\n# SKIP:  0\n# FAIL:  0", "# PASS:  11\n# SKIP:  0\n# FAIL:  1"),
    ("[ FAIL 0 | WARN 0 | SKIP 0 | PASS 12 ]", "SUMMARY: 11 passed, 1 FAILED (see above)"),
    ("TOTAL: 12 SUCCESS", "TOTAL: 1 FAILED, 11 SUCCESS"),
    ("12 scenarios (12 passed)", "12 scenarios (1 failed, 11 passed)"),
]
PASS, FAIL = SUMMARIES[0]


@pytest.mark.parametrize("line", ["make test", "./ci/gauntlet", "zig build test", "node test/run.js | cat"])
@pytest.mark.parametrize(("passing", "failing"), SUMMARIES)
def test_summaries(line, passing, failing):
    run = one(line, passing)
    assert (run.kind, run.result, run.counts["passed"]) == ("test", "passed", 12)
    assert one(line, failing).result == "failed"


@pytest.mark.parametrize(
    "text",
    [
        "ci.log:12:12 passed, 0 failed",
        "+12 passed, 0 failed",
        "- 12 passed, 0 failed",
        'print("12 passed, 0 failed")',
        "a1b2c3d Mend totals (12 passed, 0 failed)",
        "Yesterday 12 passed and 0 failed",
        "Previous results: 12 passed, 0 failed",
        "Uploads: 12 succeeded, 1 failed",
        "12 succeeded, 1 failed",
        "0 passed, 0 failed, 12 skipped",
        "0 failed",
    ],
)
def test_text_that_only_has_such_words(text):
    assert one("make test", text).result == "unknown"


@pytest.mark.parametrize(
    "line",
    [
        "cat test-results.md",
        "grep -h passed tests/notes",
        "git log -1 --format=%b",
        "gh run view 12 --log | tail -1",
        "docker logs tests",
        "ssh build make test",
        "python scripts/parse_results.py",
        "./count ci.log",
        "./count < saved",
        "cat saved | ./count",
        "python -c 'print(totals())'",
        "./healthcheck",
        "''",
        "./one; ./other",
        "./ci/gauntlet; cat NOTES",
        "echo '11 passed, 1 failed'; ./serve",
    ],
)
def test_commands_that_run_no_tests(line):
    assert runs(line, FAIL) == []


@pytest.mark.parametrize(
    ("line", "output", "code", "result"),
    [
        ("./ci/gauntlet", PASS, 1, "failed"),
        ("./ci/gauntlet | tail -1", PASS, 0, "passed"),
        ("./ci/gauntlet | tail -1", "Passed: 11", 0, "unknown"),
        ("./ci/gauntlet | head -1", PASS, 0, "unknown"),
        ("./ci/gauntlet | grep -i passed", "Passed: 11", 0, "unknown"),
        ("make test", f"{FAIL}\n{PASS}", 0, "failed"),
        ("make test", f"3 passed in 0.10s\n{FAIL}", 0, "failed"),
        ("make test", "Import summary:\n  Failed: 1\n3 passed in 0.10s", 0, "passed"),
        ("make test", "FAIL: rounds half up\n11 passed", 0, "failed"),
        ("make test", f"cart: {FAIL}\nResults: {PASS}", 0, "failed"),
        ("make test", f"cart: {FAIL}\n3 passed in 0.10s", 0, "unknown"),
        ("make test", "3 passed in 0.10s\nintegration tests failed, continuing", 0, "unknown"),
        ("make test", "3 passed in 0.10s\nFAIL: integration", 0, "unknown"),
        ("make test", "FAILED to connect, retrying\n3 passed in 0.10s\nNo tests failed", 0, "passed"),
        ("docker compose run --rm test", "3 passed in 0.10s", 0, "passed"),
        ("cat NOTES; make test", PASS, 0, "unknown"),
        ("pytest -s", f"{FAIL}\n3 passed in 0.10s", 0, "passed"),
        ("rtk pytest", "Pytest: 3 passed", 0, "passed"),
        ("rtk pytest | cat", "Pytest: 2 passed, 1 failed", 0, "failed"),
        ("ruby -Itest test/cart_test.rb", "3 runs, 3 assertions, 0 failures, 0 errors, 0 skips", 0, "passed"),
    ],
)
def test_results(line, output, code, result):
    assert one(line, output, code).result == result


def test_failing_tests_are_named():
    assert one("./ci/gauntlet", f"✓ adds\n✗ rounds half up\n{FAIL}", 1).failing == ("rounds half up",)
