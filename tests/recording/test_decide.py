"""What people add to a record: `decide`, the gate and --describe."""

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
