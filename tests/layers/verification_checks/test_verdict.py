import itertools
import os
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from layers.verification_checks.recorded import one, recorded, runs

PASS = "3 passed in 0.10s\n"
FAIL = "FAILED test_a.py::test_b - assert 0\n1 failed, 2 passed in 0.10s\n"
OK = "ok  \tshop/cart\t0.1s\n"
GO_FAIL = "--- FAIL: TestTax (0.00s)\nFAIL\nFAIL\tshop/tax\t0.1s\nFAIL\n"
DOTS = "..s.      [100%]\n"
CUT = "... [40 lines truncated] ...\n"


@pytest.mark.parametrize(
    ("line", "output", "code", "results"),
    [
        # Chains
        ("ruff check && pytest", "Found 2 errors.", 1, "failed"),
        ("ruff check && pytest", "All checks passed!\n" + FAIL, 1, "passed failed"),
        ("flake8 && pytest", FAIL, 1, "passed failed"),
        ("pytest && git push", PASS + "error: failed to push", 1, "passed"),
        ("pytest; false", PASS, 1, "passed"),
        ("git pull && pytest", "fatal: no remote", 1, "unknown"),
        ("cd nowhere && pytest", "bash: cd: nowhere: No such file or directory", 1, ""),
        ("go build ./... && go test ./...", "a.go:1:2: undefined: x", 1, "failed"),
        ("make fmt && make test", "make: *** [Makefile:2: fmt] Error 1", 2, "unknown"),
        ("make lint && make test", "make: *** [Makefile:2: lint] Error 1", 2, "failed"),
        ("pytest a && pytest b && pytest c", PASS + FAIL, 1, "passed failed"),
        ("pytest a | tail -9; pytest b | tail -9", FAIL + PASS, 0, "failed passed"),
        ("pytest a | tail -9; pytest b | tail -9", PASS, 0, "unknown unknown"),
        ("go test ./tax; go test ./cart", GO_FAIL + OK, 0, "failed passed"),
        ("set -e\nflake8\npytest -qq\necho end", "end", 0, "passed passed"),
        # Exit codes that are hidden, or shown another way
        ("pytest || true", FAIL, 0, "failed"),
        ("./test.sh || true", "", 0, "unknown"),
        ("./test.sh | cat || exit 1", "", 0, "unknown"),
        ("./lint.sh || exit 1", "", 0, "passed"),
        ("./lint.sh; echo rc=$?", "rc=0", 0, "passed"),
        ("./test.sh; rc=$?; rm -r out; echo rc=$rc", "rc=3", 0, "failed"),
        ("./test.sh | tail -1; echo $?", "end\n0", 0, "unknown"),
        ("./test.sh | tail -1; echo ${PIPESTATUS[0]}", "end\n2", 0, "failed"),
        ("./test.sh && echo good || echo bad", "bad", 0, "failed"),
        ("set -o pipefail; ./lint.sh | tail -1", "end", 0, "passed"),
        ("bash -o pipefail -c './test.sh | tail -1'", "end", 1, "failed"),
        ("! ./test.sh", "", 0, "unknown"),
        ("if ./test.sh; then :; fi", "", 0, "unknown"),
        ("(./test.sh &) && echo started", "started", 0, "unknown"),
        ("pytest", PASS, None, "passed"),
        ("pytest", "FAIL Required test coverage of 90% not reached.\n" + PASS, 1, "failed"),
        ("pytest -s", FAIL + PASS, 0, "passed"),
        ("make test", FAIL + PASS, 0, "failed"),
        # Functions
        ("t() {\n  pytest -q\n}", "", 0, ""),
        ("function t { pytest; }", "", 0, ""),
        ("function t()\n{\n  pytest\n}\necho done", "done", 0, ""),
        ("t() {\n  pytest -q\n}\nt", PASS, 0, "passed"),
        ("t() { go test ./...; }; t | head -1", OK, 0, "unknown"),
        ("t() { pytest; }; t && t", PASS + FAIL, 1, "passed failed"),
        ("t() { test -f x || return 0; pytest; }; t", "", 0, "unknown"),
        ("t() { pytest; }; for a in $none; do t; done", "", 0, "unknown"),
        # Only the dots of `pytest -qq`
        ("pytest -qq | tail -1", DOTS, 0, "passed"),
        ("pytest -qq | head -1", DOTS, 0, "unknown"),
        ("pytest -qq | grep 100%", DOTS, 0, "unknown"),
        ("pytest -qq --tb=no -rN | tail -1", DOTS, 0, "unknown"),
        ("pytest -qq | head -2", ".F.  [ 50%]\n" + DOTS, 0, "failed"),
        ("pytest -qq | cat", "sss  [100%]", 0, "unknown"),
        # Files
        ("pytest > out.log 2>&1", "", 0, "passed"),
        ("pytest > out.log 2>&1", "", 5, "unknown"),
        ("pytest > out.log; tail -1 out.log", PASS, 0, "passed"),
        ("pytest >> out.log; tail -1 out.log", PASS, 0, "unknown"),
        ("pytest > /dev/null; cat old.log", PASS, 0, "unknown"),
        ("pytest -qq | tail -1; cat old.log", PASS, 0, "unknown"),
        ("pytest -qq | tail -1; echo '3 passed in 0.10s'", PASS, 0, "unknown"),
        # Filters and cuts
        ("go test ./... | tail -1", OK, 0, "passed"),
        ("go test ./... | tail -2 || echo FAIL", OK + "FAIL", 0, "failed"),
        ("go test ./... | head -1", OK, 0, "unknown"),
        ("go test ./... | head -50", OK, 0, "passed"),
        ("go test ./cart | head -1", OK, 0, "passed"),
        ("go test ./... | grep ok", OK, 0, "unknown"),
        ("go test ./... | grep -E '^(ok|FAIL)'", OK, 0, "passed"),
        (r"go test ./... | grep 'ok\|FAIL'", OK, 0, "passed"),
        ("go test ./... | grep 'ok|FAIL'", OK, 0, "unknown"),
        ("go test ./... | grep -E '(.*)*x|ok'", OK, 0, "unknown"),
        ("go test ./... | grep -v 'no test files'", OK, 0, "passed"),
        ("go test ./... | grep FAIL", "", 1, "unknown"),
        ("go test ./... | cat", OK + CUT, 0, "unknown"),
        ("go test ./... | cat", OK + CUT + OK + OK, 0, "passed"),
        ("go vet ./... 2>&1 | head", "", 0, "passed"),
        ("go vet ./... 2>/dev/null | head", "", 0, "unknown"),
        ("timeout 9 go test ./... | tail", OK, 0, "unknown"),
        ("timeout 9 go test ./... && git push", OK, 124, "unknown"),
        ("timeout 9 pytest", "..", 124, "unknown"),
        # It never started, or had nothing to do
        ("pytest", "bash: pytest: command not found", 127, "unknown"),
        ("python -m pytest", "/usr/bin/python: No module named pytest", 1, "unknown"),
        ("pytest --nope", "ERROR: usage: pytest [options]", 4, "unknown"),
        ("npm test", 'npm error Missing script: "test"', 1, "unknown"),
        ("make test", "make: 'test' is up to date.", 0, "unknown"),
        ("go test -run X ./cart", "ok  \tshop/cart\t0.1s [no tests to run]", 0, "unknown"),
        ("python -m unittest && echo OK", "Ran 0 tests in 0.000s\n\nOK\nOK", 0, "unknown"),
        ("git stash && pytest; git stash pop", PASS, 0, "unknown"),
    ],
)
def test_results(line, output, code, results):
    assert [run.result for run in runs(line, output, code)] == results.split()


def test_outcomes():
    assert runs("pytest", "refused", None, outcome="failed") == []
    assert one("pytest", PASS, None, outcome="pending").result == "unknown"
    assert one("go test ./...", OK, None, outcome="interrupted").result == "unknown"
    assert one("go test ./...", GO_FAIL, None, outcome="interrupted").failing == ("TestTax",)


def test_silence_is_a_pass_only_where_exit_codes_are_recorded():
    assert (one("tsc | head", "", 0).result, one("tsc", "", None).result) == ("passed", "unknown")


def test_unknown_says_why():
    assert one("go test ./... | head -1", OK).evidence == "output cut by head"
    assert one("timeout 1 pytest", "", 124).evidence == "timed out"


def test_functions_that_call_each_other_do_not_multiply():
    definitions = "".join(f"f{n + 1}() {{ f{n}; f{n}; }}; " for n in range(60))
    assert runs(f"f0() {{ pytest; }}; {definitions} f60") == []


def test_prefixed_output_of_parallel_tasks():
    assert one("turbo run test | cat", "web:test: " + PASS).counts == {"passed": 3}


def test_no_line_that_bash_really_runs_passes_a_failing_suite(tmp_path):
    programs = {"pytest": "pytest/failing", "go": "go/passing", "flake8": "flake8/passing"}
    for program, fixture in programs.items():
        _, code, output = recorded(fixture)
        (tmp_path / program).write_text(f"#!/bin/sh\nprintf %s '{output}'\nexit {code}\n")
        (tmp_path / program).chmod(0o755)
    env = {"PATH": f"{tmp_path}:{os.defpath}", "HOME": str(tmp_path)}
    forms = ["pytest", "pytest >/dev/null", "pytest | head -3", "(pytest >out || true)", "{ pytest >out; }"]
    others = ["go test ./...", "flake8", "false", "echo rc=$?", "exit 0", "set -e", "set -o pipefail"]
    for form, other, join, end in itertools.product(forms, others, (";", "&&", "||"), ("", " && echo fine")):
        for line in (f"{form} {join} {other}{end}", f"{other} {join} {form}{end}"):
            done = subprocess.run(["bash", "-c", line], cwd=tmp_path, env=env, capture_output=True, text=True)
            for run in runs(line, done.stdout, done.returncode):
                assert run.result != ("passed" if run.command == "pytest" else "failed"), line


WORDS = """pytest go test make npm run bash -c uv echo $? rc=$? exit set -e cd if then fi for do done
! tail grep ; && || | & ( ) { } > 2> << ' " \\ -- -C"""


@settings(max_examples=300, deadline=None, database=None)
@given(
    st.lists(st.sampled_from([*WORDS.split(), "\n"])),
    st.sampled_from(["", PASS, FAIL, OK]),
    st.sampled_from([None, 0, 1]),
)
def test_any_line_gives_explained_results(words, output, code):
    assert all(run.evidence and run.command for run in runs(" ".join(words), output, code))
