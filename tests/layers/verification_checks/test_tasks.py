"""Exit code 0 from a task or a wrapper is not a pass until the output shows one."""

import pytest
from layers.verification_checks.recorded import one, recorded, runs

PASS = "3 passed in 0.10s\n"
OK = "ok  \tshop/cart\t0.1s\n"
IGNORED = "make: [Makefile:2: {}] Error 1 (ignored)\n"
MAVEN = "[INFO] Tests run: 3, Failures: {}, Errors: 0, Skipped: 0\n"


@pytest.mark.parametrize(
    ("line", "output", "results"),
    [
        ("npm test", "", "unknown"),
        ("npm test", PASS, "passed"),
        ("npm test", '> test\n> echo "3 passed, 0 failed"\n\n3 passed, 0 failed', "unknown"),
        ("./test.sh", "All tests passed!", "unknown"),
        ("make test", "cc -o shop shop.c", "unknown"),
        ("make test > log", "", "unknown"),
        ("make test; cat old.log", PASS, "unknown"),
        ("npm test && npm run test:e2e", PASS, "unknown unknown"),
        ("npm test && npm run test:e2e", PASS + PASS, "passed passed"),
        ("make test && make test-race", OK * 4, "passed passed"),
        ("npm test", "PASS src/a.test.js\n[40 lines truncated]", "passed"),
        ("npm test", "compiling\n[40 lines truncated]", "unknown"),
        ("make -i test", PASS + IGNORED.format("test"), "unknown"),
        ("make test", IGNORED.format("clean") + PASS, "passed"),
        ("nox -s tests", "nox > Session tests-3.14 skipped: Python interpreter 3.14 not found.", "unknown"),
        ("npx nx test shop | tail -1", " NX   Running target test for project shop failed", "failed"),
        ("mvn test -Dmaven.test.failure.ignore", MAVEN.format(1) + MAVEN.format(0), "failed"),
        ("gradle test", "A > b() FAILED\n> Task :b:test\n\nBUILD SUCCESSFUL in 1s", "failed"),
        # Linters are silent when they pass, so only a sign to the contrary counts.
        ("npm run lint", "", "passed"),
        ("npm run lint --if-present", "", "unknown"),
        ("npm run lint", "> eslint . || true\n", "unknown"),
        ("pnpm --filter nope lint", 'No projects matched the filters in "shop"', "unknown"),
        # A runner's own exit code stands, unless its whole output shows that it did something else.
        ("mvn test", "[INFO] BUILD SUCCESS", "unknown"),
        ("gradle test", "BUILD SUCCESSFUL in 1s", "passed"),
        ("mvn -q test", "Connected to the database", "passed"),
        ("PYTEST_ADDOPTS=--co pytest", "<Function test_adds>\n3 tests collected in 0.01s", "unknown"),
        ("go test -run '^$' -bench . ./cart", OK, "unknown"),
        ("go test -v -run Total -bench . ./cart", "--- PASS: TestTotal (0.00s)\n" + OK, "passed"),
        ("make test", "go test -run=NONE -bench=. ./cart\n" + OK, "unknown"),
        ("rtk bun test", "error: unrecognized subcommand 'bun'", "unknown"),
    ],
)
def test_results_with_exit_code_0(line, output, results):
    assert [run.result for run in runs(line, output)] == results.split()


def test_a_declared_check_is_believed_unless_it_shows_a_failure():
    custom = {"test": ["make verify"]}
    assert one("make verify", "fine", custom=custom).result == "passed"
    assert one("make verify", recorded("bun/failing").output, custom=custom).result == "failed"


def test_only_a_clean_exit_is_unconfirmed():
    assert one("make test", "fine").is_unconfirmed
    assert not one("make test | cat", "fine").is_unconfirmed
