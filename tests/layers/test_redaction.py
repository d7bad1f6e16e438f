"""Verdicts are drawn before scrubbing: redaction changes none, and nothing that a verdict quotes leaks a secret."""

import hashlib
import json
import random
import re
import sys

import pytest
from harness import FAILED, PASSED, TAX, Claude, github_token, random_text

ANN, BOB = (f"tests/test_mail.py::test_send[{name}@shop.com]" for name in ("ann", "bob"))
GO_FAILED = "ok  \tshop/cart\t0.1s\n--- FAIL: TestTotal (0.00s)\nFAIL\nFAIL\tshop/invoice\t0.1s\nFAIL"


def start(shop, pattern=None):
    if pattern:
        shop.write(".provenance.yml", f"secrets:\n  voucher: '{pattern}'\n")
        shop.commit_all()
    session = Claude(shop)
    session.prompt("Add sales tax to the order total")
    session.write("shop/tax.py", TAX)
    return session


def verified(shop, session):
    return shop.capture(session.id)["verification"]


def results(layer):
    return [(check["result"], check["runs"]) for check in layer["checks"]]


@pytest.fixture
def run_pytest(shop, tmp_path):
    """`git provenance run` on a stand-in for pytest, which prints what it is told to."""
    program = tmp_path / "pytest"
    program.write_text('#!/bin/sh\ncat\nexit "$STATUS"\n')
    program.chmod(0o755)

    def run(output, *args):
        status = int("failed" in output)
        return shop.run("run", "--", str(program), *args, stdin=output, env={"STATUS": str(status)}, status=status)

    return run


@pytest.mark.parametrize(
    ("second", "status", "listed"), [(BOB, "failed", [("failed", 1), ("passed", 1)]), (ANN, "passed", [("passed", 2)])]
)
@pytest.mark.parametrize("how", ["agent", "agent, then run", "run", "run after the commit"])
def test_commands_that_scrub_to_the_same_text_stay_apart(shop, run_pytest, tmp_path, how, second, status, listed):
    session = start(shop)
    if how == "run after the commit":
        shop.capture(session.id)
    for number, (test, output) in enumerate([(ANN, FAILED), (second, PASSED)]):
        if how == "agent" or (how == "agent, then run" and not number):
            session.bash(f"{tmp_path}/pytest '{test}'", output, int(output == FAILED))
        else:
            run_pytest(output, test)

    layer = shop.record()["verification"] if how == "run after the commit" else verified(shop, session)

    assert (layer["status"], results(layer)) == (status, listed)
    assert "@shop.com" not in shop.everything_stored()


@pytest.mark.parametrize("pattern", [r"\b[A-Z0-9]{4,6}\b", r"\b(?:failed|test|ok)\b"])
def test_a_loose_team_pattern_changes_no_result(shop, pattern):
    session = start(shop, pattern)
    session.bash("go test ./... | tail -20", GO_FAILED)

    layer = verified(shop, session)

    [check] = layer["checks"]
    assert (layer["status"], check["kind"], check["result"]) == ("failed", "test", "failed")
    assert check["failing"] == ["TestTotal"]


def test_a_loose_team_pattern_changes_no_count_and_no_claim(shop):
    session = start(shop, r"\b(?:\d{4}|pass)\b")
    session.bash("pytest -q", "1234 passed in 0.02s")
    at = session.say("All tests pass.")

    layer = verified(shop, session)

    assert (layer["status"], layer["checks"][0]["counts"]) == ("passed", {"passed": 1234})
    assert layer["checks"][0]["evidence"] == "[REDACTED:voucher] passed in 0.02s"
    assert layer["claims"] == [{"text": "All tests [REDACTED:voucher].", "backed": True, "at": at}]


def test_a_loose_team_pattern_changes_no_result_of_run_or_of_a_checkpoint(shop, run_pytest):
    session = start(shop, r"\bfailed\b")
    session.bash("pytest -q | tail", "1 failed, 2 passed in 0.10s")
    assert "test failed" in run_pytest("1 failed, 2 passed in 0.10s").stderr

    shop.run("checkpoint", session.id)

    assert shop.run("resume").stdout.count("1 failed, 2 passed") == 2


def test_a_purged_string_changes_no_result(shop):
    start(shop).prompt("The label must not say FAILURES any more")
    shop.run("init")
    shop.commit_all()
    shop.run("purge", "--string", "--yes", stdin="FAILURES\n")
    session = Claude(shop).add_discount()
    session.bash("pytest -q | head -2", "F.\n=== FAILURES ===")

    assert verified(shop, session)["status"] == "failed"
    assert "FAILURES" not in shop.everything_stored()


def test_paths_that_scrub_to_the_same_text_stay_apart_in_the_later_pass(hooked):
    session = start(hooked)
    session.bash("pytest -q", PASSED)
    for name in ("ann", "bob"):
        hooked.write(f"mail/{name}@shop.com/a.py", f"NAME = '{name}'\n")
    session.commit("Add mail")
    before = hooked.record()["verification"]
    session.bash("ruff check", "All checks passed!")
    session.say("Done.")

    after = hooked.record()["verification"]

    assert len(after["checks"]) == 2
    assert before["unseen"] == after["unseen"] == ["mail/[REDACTED:email]/a.py"] * 2
    assert "@shop.com" not in hooked.everything_stored()


def test_a_check_behind_an_absolute_path_runs_in_the_repository(shop):
    session = start(shop)
    session.bash(f"cd {shop.path}/shop && pytest {shop.path}/shop/test_tax.py", PASSED)
    [check] = verified(shop, session)["checks"]
    assert (check["command"], check["directory"]) == ("pytest shop/test_tax.py", "shop")


# Each puts a secret where it is shortened, cut from the name in front of it, or withheld with its file.
LEAKS = {
    "long command": lambda token, word: (["-k", "x" * 150 + "," + token], PASSED),
    "argument": lambda token, word: (["--password", word], PASSED),
    "long name": lambda token, word: ([], f"FAILED a.py::test[{'x' * 125},{token}]\n1 failed in 0.1s"),
    "long evidence": lambda token, word: ([], f"1 failed in 0.1s {'x' * 120},{token}"),
    "line that is cut": lambda token, word: ([], f"1 failed in 0.1s{' ' * 360}{token}"),
    "password that is cut": lambda token, word: ([], f"1 failed in 0.1s{' ' * 350}password={word}{word}"),
    "secret file": lambda token, word: (
        [],
        f"1 failed in 0.1s\ndiff --git a/.env b/.env\n@@ -1 +1 @@\nFAILED a.py::{word}",
    ),
}


@pytest.mark.parametrize("place", LEAKS)
@pytest.mark.parametrize("how", ["agent", "run"])
def test_no_secret_leaks_through_a_check(shop, run_pytest, how, place):
    token, word = github_token(), random_text(20)
    args, output = LEAKS[place](token, word)
    session = start(shop)
    if how == "run":
        run_pytest(output, *args)
    else:
        session.bash(" ".join(["pytest", *args]), output, int("failed" in output))

    assert verified(shop, session)["status"] == ("failed" if "failed" in output else "passed")
    stored = shop.everything_stored()
    assert token[4:12] not in stored and word[2:10] not in stored


def test_no_secret_leaks_through_a_claim_or_a_review(shop):
    token = github_token()
    session = start(shop)
    session.tool("Task", {"description": "Review", "subagent_type": "reviewer"}, f"Approved,{'x' * 165},{token}")
    session.say(f"All tests pass:{'x' * 160},{token}")

    layer = verified(shop, session)

    assert (len(layer["claims"]), layer["reviews"][0]["verdict"]) == (1, "approve")
    assert token[4:12] not in shop.everything_stored()


@pytest.mark.parametrize(
    ("first_line", "megabytes", "status"),
    [("1 failed, 2 passed in 0.10s", 17, "failed"), ("2 passed in 0.10s", 33, "unknown")],
)
def test_run_judges_a_long_output_whole_or_not_at_all(shop, first_line, megabytes, status):
    shop.write("smoke.sh", f"echo {first_line}; yes '{'. ' * 500}' | head -c {megabytes * 2**20}")
    shop.capture(start(shop).id)
    shop.call("sh", "-c", f"{sys.executable} -m git_provenance run --kind test -- sh smoke.sh >/dev/null")
    assert shop.record()["verification"]["status"] == status


def test_a_run_that_the_first_release_stored_still_counts(shop, run_pytest):
    session = start(shop)
    run_pytest(PASSED)
    [path] = (shop.path / ".git/provenance/runs").iterdir()
    entry = {key: value for key, value in json.loads(path.read_text()).items() if key not in ("checks", "version")}
    path.write_text(json.dumps(entry | {"output": "FAILED a.py::test_b\n1 failed in 0.1s", "exit_code": 1}))

    [check] = verified(shop, session)["checks"]

    assert (check["result"], check["counts"], check["failing"]) == ("failed", {"failed": 1}, ["a.py::test_b"])


def test_a_run_keeps_too_little_of_a_passwords_hash_to_confirm_a_guess(shop):
    password = "tiger" + str(random.randrange(100, 999))
    runner = shop.write("../bin/pytest", '#!/bin/sh\necho "$SAYS"; exit $CODE\n', executable=True)
    shop.write("shop/tax.py", "RATE = 0.2\n")
    command = ("run", "--", runner, f"--password={password}")
    shop.run(*command, env={"SAYS": "1 failed in 0.1s", "CODE": 1}, status=1)
    shop.run(*command, env={"SAYS": "1 passed in 0.1s", "CODE": 0})
    stored = shop.everything_stored()
    assert password not in stored and hashlib.sha256(command[-1].encode()).hexdigest()[:6] not in stored
    assert re.findall(r'"(\w+) [^"]*REDACTED:password', stored) and not re.search(r'"\w{3,} --password', stored)
    assert shop.capture()["verification"]["status"] == "passed"
