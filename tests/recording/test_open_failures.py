"""A failure that one commit leaves open is named by the next, until a run covers it."""

import json

import pytest
from harness import FAILED, PASSED, Claude

FAILING = "tests/test_tax.py::test_rounding"
GO_FAILED = "--- FAIL: TestTax (0.00s)\nFAIL\nFAIL\tshop/tax\t0.01s\nok  \tshop/cart\t0.01s\nFAIL\n"


def leave_failing(shop, command="pytest -q", output=FAILED):
    session = Claude(shop)
    session.prompt("Add sales tax to the order total")
    session.write("tests/test_tax.py", "def test_rounding():\n    assert with_tax(1) == 1.2\n")
    session.bash(command, output, 1)
    assert shop.capture(session.id)["verification"]["status"] == "failed"
    return session


def next_commit(shop, session, *runs, name="fee"):
    session.prompt(f"Add a {name} to each order")
    session.write(f"shop/{name}.py", f"def {name}(amount):\n    return amount + len('{name}')\n")
    for run in runs:
        session.bash(*run)
    return shop.capture(session.id)["verification"]


def left_open(layer):
    return [name for failure in layer.get("open_failures", []) for name in failure["failing"]]


def run_passing(shop, tmp_path, *args):
    (program := tmp_path / "pytest").write_text("#!/bin/sh\necho '12 passed in 0.10s'\n")
    program.chmod(0o755)
    shop.run("run", "--", str(program), *args)
    return shop.record()["verification"]


@pytest.mark.parametrize(
    ("runs", "status", "is_open"),
    [
        ([], "none", True),
        ([("pytest -q tests/test_fee.py", PASSED)], "unknown", True),
        ([("pytest -q --ignore tests/test_tax.py", PASSED)], "unknown", True),
        ([("pytest -q -k 'not test_rounding'", PASSED)], "unknown", True),
        ([("go test ./...", "ok  \tshop/tax\t0.01s\n")], "unknown", True),
        ([("pytest -v", PASSED)], "passed", False),
        ([("make test", PASSED)], "passed", False),
        ([("pytest tests/", PASSED)], "passed", False),
        ([("pytest -q tests/test_tax.py", PASSED)], "passed", False),
        ([("pytest -q -k test_rounding", PASSED)], "passed", False),
        ([("pytest -q", FAILED, 1)], "failed", False),
    ],
)
def test_another_session_s_commit_names_the_failure_unless_it_ran_those_tests(shop, runs, status, is_open):
    leave_failing(shop)
    layer = next_commit(shop, Claude(shop), *runs)
    assert (layer["status"], left_open(layer)) == (status, [FAILING] * is_open)


def test_a_pass_of_the_package_that_failed_settles_it(shop):
    session = leave_failing(shop, "go test ./...", GO_FAILED)
    assert left_open(next_commit(shop, session, ("go test ./cart", "ok  \tshop/cart\t0.01s\n"))) == ["TestTax"]
    assert next_commit(shop, session, ("go test ./tax", "ok  \tshop/tax\t0.01s\n"), name="tip")["status"] == "passed"


def test_it_is_one_warning_for_later_commits_and_run_ends_it(shop, tmp_path):
    session = leave_failing(shop)
    next_commit(shop, session)
    next_commit(shop, session, name="tip")

    assert shop.run("review", "HEAD~2..").stdout.count("Not seen to pass") == 1
    assert "Policy met" in shop.run("audit", "HEAD~2..").stdout
    assert FAILING in shop.run("resume").stdout
    assert run_passing(shop, tmp_path, "tests/test_fee.py")["status"] == "unknown"
    assert run_passing(shop, tmp_path)["status"] == "passed"
    assert left_open(next_commit(shop, session, name="levy")) == []


def test_it_is_not_held_against_a_branch_for_ever(shop):
    session = leave_failing(shop)
    named = [bool(left_open(next_commit(shop, session, name=f"fee_{number}"))) for number in range(11)]
    assert named == [True] * 10 + [False]


def test_it_goes_with_the_test_s_file(shop):
    session = leave_failing(shop)
    shop.git("rm", "tests/test_tax.py")
    assert left_open(next_commit(shop, session)) == []


def test_the_session_remembers_it_across_a_commit_with_no_record(shop):
    session = leave_failing(shop)
    shop.write("README.md", "# Shop\n\nOpen daily.\n")
    shop.commit_all()
    assert left_open(next_commit(shop, session)) == [FAILING]


@pytest.mark.parametrize(
    "later_runs",
    [
        [(f"pytest -q tests/unit/test_{n}.py", FAILED, 1) for n in range(12)],
        [("pytest -q tests/test_tax.py | head -1", "")],
    ],
)
def test_a_narrower_run_does_not_clear_a_failure_that_other_runs_have_buried(shop, tmp_path, later_runs):
    layer = next_commit(shop, Claude(shop), ("pytest -q tests/test_tax.py", FAILED, 1), *later_runs)
    assert layer["status"] == run_passing(shop, tmp_path, "tests/unit")["status"] == "failed"
    assert run_passing(shop, tmp_path)["status"] == "passed"


def test_a_commit_with_a_purged_record_has_not_passed(shop):
    first, second = Claude(shop).add_tax(), Claude(shop).add_discount()
    second.bash("pytest -q", PASSED)
    shop.run("init")
    shop.commit_all()
    shop.run("purge", "--session", first.id, "--yes")
    assert json.loads(shop.run("log", "-n", "1", "--format", "json").stdout)["commits"][0]["status"] == "unknown"
