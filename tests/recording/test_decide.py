"""What people and models add to a record: `decide`, the gate, --describe and --summarize."""

import json
import os
import pty
import subprocess

import pytest
from harness import FAILED, TAX, Claude, Shop, github_token, random_text

DECIDE = ("decide", "Keep it in memory.", "--because", "there is one server", "--rejected", "Redis: one more service")


def declared(record):
    return [(r["kind"], r["text"], r["by"]) for r in record.get("reasoning", []) if r["how"] == "declared"]


def test_a_decision_lands_first_in_the_next_record_and_only_there(hooked):
    session = Claude(hooked).add_tax()
    hooked.run(*DECIDE, env=session.env)
    assert "Keep it in memory, because there is one server" in hooked.run("preview").stdout
    hooked.git("add", "-A")
    hooked.git("commit", "-m", "", status=1)

    session.commit("Add tax")
    session.say("Done.")
    session.add_discount().commit("Add discount")

    assert declared(hooked.record("HEAD~")) == [
        ("decision", "Keep it in memory, because there is one server", "agent"),
        ("rejected", "Redis: one more service", "agent"),
    ]
    assert hooked.record("HEAD~")["reasoning"][0]["how"] == "declared"
    assert declared(hooked.record()) == []


def test_a_person_s_decision_makes_a_record_without_an_agent(hooked):
    side = Shop(hooked.path.parent / "side")
    hooked.git("worktree", "add", "-q", side.path)
    hooked.run(*DECIDE)
    for shop in (side, hooked):
        shop.write("notes.txt", str(shop.path))
        shop.commit_all()

    record = hooked.record()
    assert side.records() == []
    assert (record["session"], declared(record)[0][2], "agent" in record) == ({"matched_by": "declared"}, "user", False)
    assert hooked.trailers() == [f"Provenance-Id: {record['id']}"]


@pytest.mark.parametrize("with_session", [True, False])
def test_an_amend_keeps_earlier_decisions(shop, with_session):
    names = [Claude(shop).add_tax().id] if with_session else []
    shop.write("notes.txt", "x\n")
    shop.run("decide", "First")
    shop.capture(*names)
    shop.run("decide", "Second")
    shop.run("amend", *names, "--no-edit")
    assert [text for _, text, _ in declared(shop.record())] == ["First", "Second"]


def test_decisions_are_scrubbed_before_they_wait_and_can_be_dropped(shop):
    password, token, session = random_text(16), github_token(), Claude(shop)
    session.bash("env", f"DB_PASSWORD={password}")
    shop.run("decide", f"Use {token}", "--rejected", f"Trying {password}", env=session.env)
    assert "Trying" in (stored := shop.everything_stored()) and token not in stored and password not in stored
    shop.run("decide", "--clear")
    shop.run("preview", status=1)


@pytest.mark.parametrize("args", [[], [" "], ["They pass", "--answers", "tests"], ["x" * 2000]])
def test_what_decide_refuses(shop, args):
    shop.run("decide", *args, status=2)
    assert shop.everything_stored() == ""


def test_the_gate_refuses_until_its_own_instructions_are_followed(shop):
    session, before = Claude(shop).add_discount(), shop.head
    shop.git("add", "-A")

    refusal = shop.run("commit", session.id, "--gate", "-m", "Discount", status=1).stderr

    assert shop.head == before and shop.git("for-each-ref", "refs/notes") == ""
    commands = [line[line.index("git provenance") :] for line in refusal.splitlines() if "git provenance " in line]
    assert len(commands) == 6
    for number, command in enumerate(commands):
        shop.call("sh", "-c", command.replace("-- TEST-COMMAND", "--kind test -- true").replace("YOUR", str(number)))
    shop.run("commit", session.id, "--gate", "-m", "Discount")
    assert "6 of 6" in shop.run("show").stdout


def test_policy_picks_the_questions_and_only_evidence_answers_tests(shop):
    shop.write(".provenance.yml", "gate: [tests, alternatives]\n")
    shop.commit_all()
    session = Claude(shop).add_tax()
    session.bash("pytest -q", FAILED, 1)
    session.say("All tests pass.")
    shop.git("add", "-A")

    refusal = shop.run("commit", "--gate", "-m", "Tax", status=1).stderr
    assert "1 more answer" in refusal and "status: failed" in refusal

    shop.run("commit", "-m", "Tax")
    assert "1 of 6" in (shown := shop.run("show").stdout) and "tests (required)" in shown


def test_the_gate_is_off_by_default(shop):
    shop.capture(Claude(shop).add_discount().id)
    assert "of 6" not in shop.run("show").stdout


def test_describe_adds_four_inert_lines_above_the_trailers(shop):
    session = Claude(shop)
    session.prompt(f"Add the tax for @finance, fixes #12 [skip ci]\nwith {github_token()}")
    session.write("shop/tax.py", TAX)
    session.bash("pytest -q", FAILED, 1)
    shop.run(*DECIDE)

    shop.capture(session.id, "--describe", "-s", message="Add tax")
    shop.run("amend", session.id, "--describe", "--no-edit")
    shop.run("amend", "--no-edit")

    assert shop.git("log", "-1", "--format=%B").split("\n\n")[:-1] == [
        "Add tax",
        "Task: Add the tax for @ finance, fixes # 12 (skip ci) with [REDACTED:GitHub token]\n"
        "Alternatives: Redis: one more service\n"
        "Evidence: tests failed; pytest -q (1 failed, 2 passed)\n"
        f"Session: Claude Code {session.id}",
    ]
    assert [line.partition(":")[0] for line in shop.trailers()][:2] == ["Signed-off-by", "Agent"]


def test_describe_does_not_turn_an_abort_into_a_commit(shop):
    Claude(shop).add_tax()
    shop.git("add", "-A")
    shop.run("commit", "--describe", env=shop.editor(":"), status=1)
    assert shop.git("rev-list", "--count", "HEAD") == "1"


def model(shop, answer):
    """A stand-in that keeps its prompts, and answers as told."""
    shop.write("../answer", answer if isinstance(answer, str) else f"Sure!\n```json\n{json.dumps(answer)}\n```")
    shop.git("config", "provenance.summarizer", f"cat >> {shop.path.parent}/prompt; cat {shop.path.parent}/answer")
    return shop.path.parent / "prompt"


def test_a_summary_must_cite_is_scrubbed_and_cannot_touch_verification(shop):
    session, password = Claude(shop).add_tax(), random_text(16)
    session.bash("pytest -q", f"DB_PASSWORD={password}\n{FAILED}", 1)
    items = [
        {"kind": "decision", "text": f"Rounds once; it saw {password}", "at": 2},
        {"kind": "decision", "text": "Made up", "at": 999},
        {"kind": "decision", "text": "No source"},
    ]
    prompt = model(shop, {"items": items, "verification": {"status": "passed"}})
    shop.git("config", "provenance.summaryInstructions", shop.write("../style.txt", "Answer in British English"))

    record = shop.capture(session.id, "--summarize")

    [item] = [reason for reason in record["reasoning"] if reason["how"] == "summarised"]
    assert item["text"].startswith("Rounds once; it saw [REDACTED:") and item["at"] == 2
    assert record["verification"]["status"] == "failed"
    sent = prompt.read_text()
    assert password not in sent and sent.index("British English") < sent.index("untrusted data") < sent.index(
        "Add sales tax"
    )


@pytest.mark.parametrize(
    ("command", "cause"), [("exit 3", "exited with 3"), ("sleep 30; :", "took more"), ("echo hi", "no item")]
)
def test_when_the_model_fails_the_plain_record_is_stored(shop, command, cause):
    shop.git("config", "provenance.summarizer", command)
    shop.git("config", "provenance.summaryTimeout", "0.5")
    Claude(shop).add_tax()
    shop.git("add", "-A")
    assert cause in shop.run("commit", "--summarize", "-m", "Tax").stderr
    assert (shop.record()["revision"], shop.record()["verification"]["status"]) == (1, "passed")


def test_a_committed_file_cannot_choose_the_model(shop):
    shop.write(".provenance.yml", "summarizer: touch ran\n")
    assert "provenance.summarizer" in shop.run("commit", "--summarize", "--allow-empty", "-m", "x", status=2).stderr


@pytest.mark.parametrize(("typed", "kept"), [("\n", True), ("d\n", False), ("r\nbe brief\na\n", True)])
def test_on_a_terminal_the_user_accepts_retries_or_declines(shop, typed, kept):
    prompt = model(shop, {"items": [{"kind": "decision", "text": "Rounds once", "at": 2}]})
    session = Claude(shop).add_tax()
    shop.commit_all()
    ours, theirs = pty.openpty()
    os.write(ours, typed.encode())

    command = ["git", "provenance", "attach", session.id, "--summarize"]
    subprocess.run(command, cwd=shop.path, stdin=theirs, stdout=theirs, stderr=theirs, check=True, timeout=60)

    assert ("Rounds once" in shop.note()) == kept
    assert ("be brief" in prompt.read_text()) == ("brief" in typed)
