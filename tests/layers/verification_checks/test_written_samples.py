"""Runners that have no recorded run. The samples are written after output that their users have published."""

import pytest
from layers.verification_checks.recorded import one, recorded

XCTEST = "Test Suite 'All tests' {} at 2026-01-14.\n\t Executed {}, with {} (0 unexpected) in 0.1 (0.1) seconds\n"
NO_XCTEST = XCTEST.format("passed", "0 tests", "0 failures")
SWIFT_TESTING = "✔ Test run with 2 tests in 1 suite passed after 0.2 seconds.\n"
CYPRESS = "    {}                        00:07        {}        -\n"

SAMPLES = {  # output that passed, that ran no test, and that failed; and the name of the test that failed
    "swift test": (
        XCTEST.format("passed", "3 tests", "1 test skipped and 0 failures"),
        XCTEST.format("passed", "3 tests", "3 tests skipped and 0 failures"),
        "Test Case 'Cart.testDoubles' failed (0.1 seconds)\n" + XCTEST.format("failed", "3 tests", "1 failure"),
        "Cart.testDoubles",
    ),
    "swift test --parallel": (
        NO_XCTEST + SWIFT_TESTING,
        NO_XCTEST + SWIFT_TESTING.replace("2 tests", "0 tests"),
        NO_XCTEST + "✘ Test doubles() failed after 0.1 seconds with 1 issue.\n",
        "doubles()",
    ),
    "xcodebuild test": (
        "** TEST SUCCEEDED **",
        NO_XCTEST + "** TEST SUCCEEDED **",
        "Failing tests:\n\tCart.testDoubles()\n\n** TEST FAILED **",
        "Cart.testDoubles()",
    ),
    "flutter test": (
        "00:04 +12 ~1: All tests passed!",
        "00:04 +0 ~3: All tests skipped.",
        "00:01 +1 -1: doubles [E]\n00:04 +11 -1: Some tests failed.",
        "doubles",
    ),
    "bazel test //...": (
        "Executed 0 out of 3 tests: 3 tests pass.",
        "ERROR: No test targets were found, yet testing was requested",
        "//cart:test   FAILED in 0.1s\n\nExecuted 2 out of 2 tests: 1 test passes and 1 fails locally.",
        "//cart:test",
    ),
    "vendor/bin/pest": (
        "  Tests:    1 skipped, 3 passed (3 assertions)\n  Duration: 0.12s",
        "  Tests:    3 skipped (0 assertions)\n  Duration: 0.12s",
        "   FAILED  Tests\\Cart > doubles   TypeError\n  Tests:    1 failed, 2 passed (3 assertions)",
        "Tests\\Cart > doubles",
    ),
    "prove -l": (
        "Files=1, Tests=3,  1 wallclock secs\nResult: PASS",
        "Files=1, Tests=0,  0 wallclock secs\nResult: NOTESTS",
        "#   Failed test 'doubles'\nFiles=1, Tests=3,  0 wallclock secs\nResult: FAIL",
        "doubles",
    ),
    "make test-cart": (
        "[  PASSED  ] 3 tests.",
        "[  PASSED  ] 0 tests.",
        "[  PASSED  ] 2 tests.\n[  FAILED  ] 1 test, listed below:\n[  FAILED  ] Cart.Doubles\n\n 1 FAILED TEST",
        "Cart.Doubles",
    ),
    "npx cypress run": (
        CYPRESS.format("✔  All specs passed!", "6  6  -  -"),
        CYPRESS.format("✔  All specs passed!", "6  -  -  6"),
        "  1 failing\n\n  1) cart\n       doubles:\n" + CYPRESS.format("✖  1 of 2 failed (50%)", "4  3  1  -"),
        "doubles",
    ),
}


@pytest.mark.parametrize("command", SAMPLES)
def test_results_and_names(command):
    passing, idle, failing, name = SAMPLES[command]
    for line in (command, f"{command} | cat", "make test"):
        assert [one(line, output).result for output in (passing, idle, failing)] == ["passed", "unknown", "failed"]
        assert one(line, failing).failing == (name,)


@pytest.mark.parametrize(
    ("line", "output", "result"),
    [
        ("swift test | tail -1", SWIFT_TESTING, "unknown"),
        ("swift test | tail -3", NO_XCTEST + SWIFT_TESTING, "passed"),
        ("playwright test | tail -3", "  ✓  1 a.spec.ts:3:1 › adds (8ms)\n\n  1 passed (3.0s)", "passed"),
        ("playwright test | tail -1", "  1 passed (3.0s)", "unknown"),
        ("bun test | tail -3", " 0 fail\n 5 expect() calls\nRan 3 tests across 1 file. [9.00ms]", "passed"),
        ("bun test | tail -3", " 1 error\n 5 expect() calls\nRan 3 tests across 1 file. [9.00ms]", "failed"),
        ("build/cart_test | cat", "All tests passed (5 assertions in 3 test cases)", "passed"),
        ("build/cart_test | cat", "test cases: 2 | 1 passed | 1 failed", "failed"),
        ("mix test | cat", "3 tests, 0 failures (16 excluded)", "passed"),
        ("mix test | cat", "16 tests, 0 failures, 16 excluded", "unknown"),
    ],
)
def test_ends_of_output(line, output, result):
    assert one(line, output).result == result


@pytest.mark.parametrize(("runner", "size"), [("cargo", 8), ("maven", 22), ("playwright", 4), ("deno", 8)])
def test_a_tail_still_names_the_failing_test(runner, size):
    command, _, output = recorded(f"{runner}/failing")
    tail = "\n".join(output.splitlines()[-size:])
    assert ["doubles" in name for name in one(f"{command} | tail -{size}", tail).failing] == [True]
