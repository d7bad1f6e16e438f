"""A check's output is followed to the file that it went to."""

import json

import pytest
from agents.writers import Copilot
from harness import FAILED, PASSED, TAX, Claude, github_token

TASK_LOG = "/tmp/claude-501/shop/tasks/b1.output"
JEST_PASSED = "Test Suites: 1 passed, 1 total\nTests:       3 passed, 3 total\n"
GO_OK = "ok  \texample.com/shop/tax\t0.013s\n"
GO_FAILED = "--- FAIL: TestRounding (0.00s)\nFAIL\nFAIL\texample.com/shop/cart\t0.01s\nFAIL\n"
GO_LONG = "".join(f"ok  \texample.com/shop/part{number}\t0.01s\n" for number in range(4000))


@pytest.fixture
def session(shop):
    session = Claude(shop)
    session.prompt("Add sales tax of 20% to the order total")
    session.write("shop/tax.py", TAX)
    return session


def verdict(session):
    return session.shop.capture(session.id)["verification"]


def start_in_background(session, command):
    said = f"Command running in background with ID: b1. Output is being written to: {TASK_LOG}"
    session.tool("Bash", {"command": command}, said, details={"backgroundTaskId": "b1"})


def notify(session):
    summary = '<summary>Background command "Test" completed (exit code 0)</summary>'
    session.prompt(f"<task-notification><task-id>b1</task-id>{summary}</task-notification>")


def read(session, path, text, first=1, **arguments):
    numbered = "\n".join(f"{number:6}→{line}" for number, line in enumerate(text.splitlines(), first))
    session.tool("Read", {"file_path": str(path), **arguments}, numbered)


def run_with_saved_output(session, command, output, folder=None):
    path = (folder or session.path.with_suffix("") / "tool-results") / "b2.txt"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(output)
    said = f"<persisted-output>\nOutput too large (99KB). Full output saved to: {path}\n\nPreview (first 2KB):\n"
    details = {"stdout": output[:30000], "persistedOutputSize": len(output)}
    session.tool("Bash", {"command": command}, said + output[:2000], details=details)
    return path


@pytest.mark.parametrize(
    ("check", "reader", "shown", "status"),
    [
        ("pytest -q > /tmp/t.log 2>&1; true", "tail -5 /tmp/t.log", PASSED, "passed"),
        ("pytest -q > /tmp/t.log 2>&1; true", "sleep 5 && cat /tmp/t.log | tail -5", FAILED, "failed"),
        ("cd shop && pytest -q &> ../../t.log; true", "grep -n passed ../t.log", "2:3 passed in 0.02s", "passed"),
        ("pytest -q 2>&1 | tee /tmp/t.log | head -1", "cat /tmp/t.log", FAILED, "failed"),
        ("pytest -q > /tmp/t.log &", "cat /tmp/t.log", PASSED, "passed"),
        ("npm test > /tmp/t.log; true", "cat /tmp/t.log", JEST_PASSED, "passed"),
        ("pytest -q > /tmp/t.log", "cat /tmp/t.log", "sss\n3 skipped in 0.01s\n", "unknown"),
        # What was read may not be all, or may be another run's.
        ("go test ./... > /tmp/t.log; true", "cat /tmp/t.log", GO_OK, "passed"),
        ("go test ./... > /tmp/t.log &", "cat /tmp/t.log", GO_OK, "unknown"),
        ("go test ./... > /tmp/t.log; true", "grep ok /tmp/t.log", GO_OK, "unknown"),
        ("go test ./... > /tmp/t.log; true", "head -1 /tmp/t.log", GO_OK, "unknown"),
        ("pytest -q >> /tmp/t.log; true", "cat /tmp/t.log", FAILED + PASSED, "unknown"),
        ("pytest -q > /tmp/t.log; true", "cat /tmp/old/t.log", PASSED, "unknown"),
        ("pytest -q > /tmp/t.log; true", "cat /tmp/old.log /tmp/t.log", PASSED, "unknown"),
        ("pytest -q > /tmp/t.log; true", "cat /tmp/t.log; ./report", PASSED, "unknown"),
        ("pytest -q > /tmp/t.log; true", "cat /tmp/t.log; echo '3 passed in 0.02s'", PASSED, "unknown"),
    ],
)
def test_a_log_that_a_later_command_prints(session, check, reader, shown, status):
    session.bash(check)
    session.bash(reader, shown)
    assert verdict(session)["status"] == status


def test_a_log_that_was_written_over_says_nothing_of_the_check(session):
    session.bash("pytest -q > /tmp/t.log; true")
    session.bash("cp /tmp/yesterday.log /tmp/t.log")
    session.bash("cat /tmp/t.log", PASSED)
    assert verdict(session)["status"] == "unknown"


def test_each_run_has_the_log_as_it_was_before_the_next(session):
    for shown in (FAILED, PASSED):
        session.bash("pytest -q > /tmp/t.log; true")
        read(session, "/tmp/t.log", shown)
    [check] = verdict(session)["checks"]
    assert (check["result"], check["runs"], check["failed_runs"]) == ("passed", 2, 1)


def test_a_pass_is_as_old_as_its_run_and_not_as_its_read(session):
    session.bash("pytest -q > /tmp/t.log; true")
    session.edit("shop/tax.py", "0.2", "0.25")
    session.bash("cat /tmp/t.log", PASSED)
    assert verdict(session)["status"] == "stale"


def test_a_background_log_overrules_the_reported_exit_code_and_is_scrubbed(session):
    token = github_token()
    start_in_background(session, "pytest -q")
    notify(session)
    read(session, TASK_LOG, FAILED.replace("test_rounding", f"test_login[{token}]"))
    [check] = verdict(session)["checks"]
    assert check["result"] == "failed" and "test_login" in check["failing"][0]
    assert token not in session.shop.everything_stored()


@pytest.mark.parametrize(
    ("read_early", "arguments", "status"),
    [(False, {}, "passed"), (True, {}, "unknown"), (False, {"limit": 1}, "unknown")],
)
def test_a_log_without_a_closing_summary_passes_only_if_read_whole(session, read_early, arguments, status):
    start_in_background(session, "go test ./... 2>&1 | cat")
    if not read_early:
        notify(session)
    read(session, TASK_LOG, GO_OK, **arguments)
    if read_early:
        notify(session)
    assert verdict(session)["status"] == status


def test_a_search_of_a_log_can_show_a_failure(session):
    start_in_background(session, "go test ./... | cat")
    session.tool("Grep", {"pattern": "FAIL", "path": TASK_LOG}, "7:--- FAIL: TestRounding (0.00s)\n9:FAIL")
    assert verdict(session)["status"] == "failed"


@pytest.mark.parametrize(("end", "status"), [(GO_FAILED, "failed"), ("", "passed")])
def test_the_end_of_a_long_output_is_read_from_the_session_s_folder(session, end, status):
    token = github_token()
    run_with_saved_output(session, "go test ./... | cat", f"{GO_LONG}using {token}\n{GO_OK * 2}{end}")
    assert verdict(session)["status"] == status
    assert token not in session.shop.everything_stored()


@pytest.mark.parametrize("linked", [False, True])
def test_a_saved_output_elsewhere_is_not_opened(session, tmp_path, linked):
    path = run_with_saved_output(session, "go test ./... | cat", f"{GO_LONG}{GO_OK}private words\n", tmp_path / "other")
    if linked:
        (folder := session.path.with_suffix("") / "tool-results").mkdir(parents=True)
        (folder / path.name).symlink_to(path)
    assert verdict(session)["status"] == "unknown"
    assert "private words" not in session.shop.everything_stored()


@pytest.mark.parametrize(("tail", "status"), [("", "unknown"), (GO_FAILED, "failed")])
def test_copilot_s_preview_is_no_pass_and_its_saved_file_is_followed(shop, tail, status):
    session = Copilot(shop).add_discount()
    notice = "Output too large to read at once (99 KB). Saved to: /tmp/17-copilot-tool-output-a1.txt\nUse grep.\n"
    session.bash("go test ./... | cat", f"{notice}\nPreview (first 500 chars):\n{GO_OK}")
    session.bash("tail /tmp/17-copilot-tool-output-a1.txt", tail)
    assert verdict(session)["status"] == status


@pytest.mark.parametrize(("tests_again", "status"), [(False, "unknown"), (True, "passed")])
def test_a_broken_line_of_a_subagent_may_have_been_a_failing_run(session, tests_again, status):
    session.bash("pytest -q", PASSED)
    session.call("Task", {"prompt": "Run the tests"})
    task = session.call_id
    session.target = file = session.path.with_suffix("") / "subagents" / "agent-a1.jsonl"
    file.parent.mkdir(parents=True)
    with file.open("a") as stream:
        stream.write(json.dumps({"type": "assistant", "message": {}})[:20] + "\n")
    session.say("Done.")
    session.target = None
    session.result("Done.", call_id=task, details={"agentId": "a1"})
    if tests_again:
        session.bash("pytest -q", PASSED)
    assert verdict(session)["status"] == status
