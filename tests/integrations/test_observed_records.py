"""What the checks that an agent's hooks saw do to a commit's record."""

import json
import os

import pytest
from harness import FAILED, PASSED, TAX, clock_ahead, github_token
from integrations.test_observed_checks import FILES, fire, run, start


def verdict(session):
    return session.shop.capture(session.id)["verification"]


@pytest.mark.parametrize("agent", FILES)
def test_an_observed_check_is_listed_once_with_its_tree_and_its_line(shop, agent):
    session = start(shop, agent)
    run(session, f"API_TOKEN={github_token()} pytest -q")
    found = verdict(session)
    [check] = found["checks"]
    assert (found["status"], check["runs"], check["tree"]) == ("passed", 1, shop.git("rev-parse", "HEAD^{tree}"))
    assert check["at"]


def test_a_change_that_hides_its_time_is_seen(shop):
    session = start(shop, "claude-code")
    run(session, "pytest -q")
    os.utime(shop.write("shop/cart.py", "def total(prices):\n    return 0\n"), (1, 1))
    assert verdict(session)["status"] == "stale"


@pytest.mark.parametrize("agent", FILES)
@pytest.mark.parametrize("command", ["pytest -q", "pytest -q && ./generate"])
def test_a_file_saved_while_the_line_ran_was_not_tested(shop, agent, command):
    session = start(shop, agent)
    run(session, command, meanwhile=lambda: shop.write("shop/cart.py", "def total(prices):\n    return 0\n"))
    found = verdict(session)
    assert found["status"] == "stale" and "tree" not in found["checks"][0]


def test_what_a_runner_leaves_behind_does_not_untie_its_run(shop):
    session = start(shop, "claude-code")
    run(session, "pytest -q", meanwhile=lambda: shop.write("coverage.xml", "<coverage/>\n"))
    shop.git("add", "shop")
    shop.run("commit", session.id, "-m", "Add tax")
    assert "tree" in shop.record()["verification"]["checks"][0]


def test_a_file_that_the_line_wrote_before_its_check_was_tested(shop):
    session = start(shop, "claude-code")
    run(session, "./generate && pytest -q", meanwhile=lambda: shop.write("shop/rates.py", "RATES = [20]\n"))
    assert verdict(session)["status"] == "passed"


@pytest.mark.parametrize(
    ("results", "edits_last", "status"),
    [([1], False, "failed"), ([1, 0], False, "passed"), ([0, 1], False, "failed"), ([0], True, "stale")],
)
def test_cursor_gets_its_results(shop, results, edits_last, status):
    session = start(shop, "cursor")
    for code in results:
        session.write("shop/tax.py", f"{TAX}ATTEMPT = {code}\n")
        run(session, "pytest -q", FAILED if code else PASSED, code)
    if edits_last:
        session.write("shop/tax.py", TAX)
    found = verdict(session)
    assert (found["status"], found["checks"][0]["runs"]) == (status, len(results))


def test_cursor_s_report_of_a_failed_call_can_show_a_failure(shop):
    session = start(shop, "cursor")
    session.bash("pytest -q")
    payload = {"tool_name": "Shell", "tool_input": {"command": "pytest -q"}, "duration": 5}
    fire(session, "postToolUseFailure", payload | {"failure_type": "error", "error_message": FAILED})
    assert verdict(session)["status"] == "failed"


@pytest.mark.parametrize("is_written_later", [False, True])
def test_a_transcript_that_lags_behind_the_hook(shop, is_written_later):
    session = start(shop, "cursor")
    payload = {"tool_name": "Shell", "tool_input": {"command": "pytest -q"}, "duration": 5}
    payload["tool_output"] = json.dumps({"exitCode": 0, "stdout": PASSED})
    fire(session, "postToolUse", payload, env=clock_ahead(5))
    if is_written_later:
        session.bash("pytest -q")
    found = verdict(session)
    assert (found["status"], found["checks"][0]["runs"]) == ("passed", 1)


def test_a_failure_while_the_work_was_stashed_is_not_the_work_s(shop):
    session = start(shop, "cursor")
    session.bash("git stash")
    shop.write("shop/tax.py", "")
    run(session, "pytest -q", FAILED, 1)
    session.bash("git stash pop")
    shop.write("shop/tax.py", TAX)
    assert verdict(session)["status"] == "none"
