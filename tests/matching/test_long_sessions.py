"""A long transcript is read from its bookmark, and the record is what reading all of it would give."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from harness import DISCOUNT, FAILED, PASSED, TAX, Claude, Codex, random_text

import git_provenance

PAGE = "an ordinary line of output, with nothing to hide in it\n" * 450
MB = 2**20


def ramble(session, turns=130):
    """Enough events, and bytes, for what came before to fall behind the bookmark."""
    for turn in range(turns):
        session.prompt(f"What does chapter {turn} of the handbook say about invoices?")
        session.bash(f"handbook show {turn}", PAGE)
        session.say(f"Chapter {turn} says nothing about them.")
    session.bash("git commit --allow-empty -m Read", session.shop.git("commit", "--allow-empty", "-m", "Read"))


def commit_tax(session):
    """The commit that sets the bookmark."""
    session.add_tax()
    session.shop.git("add", "shop/tax.py")
    session.shop.run("commit", session.id, "-m", "Add tax")
    assert list(bookmarks(session.shop).iterdir())


def bookmarks(shop):
    return shop.path / ".git/provenance/cache/bookmarks"


def spoil_a_line(session):
    """Whoever reads this part warns of it."""
    data = session.path.read_bytes()
    at = data.rindex(b"\n", 0, data.index(b"handbook show 7")) + 1
    session.path.write_bytes(data[:at] + b"!" + data[at + 1 :])


def preview(session):
    [record] = json.loads(session.shop.run("preview", session.id, "--format", "json").stdout)["records"]
    return record | {"captured": None}


def as_without_bookmark(session):
    session.shop.git("add", "-A")
    record = preview(session)
    shutil.move(bookmarks(session.shop), aside := session.shop.path.parent / "aside")
    assert preview(session) == record
    shutil.move(aside, bookmarks(session.shop))
    return record


@pytest.mark.parametrize("agent", [Claude, Codex])
def test_later_commits_read_only_the_end_and_get_the_same_record(shop, agent):
    ramble(session := agent(shop))
    commit_tax(session)
    session.add_discount().bash("pytest -q", FAILED, 1)
    if agent is Codex:  # it named its model long ago, and only counts tokens now
        used = {"input_tokens": 900, "output_tokens": 20}
        info = {"total_token_usage": used, "last_token_usage": used}
        session.entry("event_msg", {"type": "token_count", "info": info})
    record = as_without_bookmark(session)
    assert record["intent"]["goal"]["text"] == "Add a percentage discount for returning customers"
    assert record["verification"]["status"] == "failed"
    assert record["agent"]["models"]

    spoil_a_line(session)
    assert "broken JSON" not in shop.run("commit", session.id, "-m", "Add a discount").stderr
    assert shop.record()["intent"] == record["intent"]
    session.write("shop/fees.py", "def shipping_fee(weight):\n    return 2.5 * weight\n")
    shutil.rmtree(bookmarks(shop))
    assert "broken JSON" in shop.run("preview", session.id).stderr


def test_secrets_from_behind_the_bookmark_are_still_removed(shop):
    plain, escaped, in_helper = (f"tulip{random_text(9).lower()}" for _ in range(3))
    session = Claude(shop)
    session.prompt("Look at the settings")
    session.bash("cat .env", f"DB_PASSWORD={plain}\n")
    session.bash("curl -v localhost", f"password = \x1b[1m{escaped[:6]}\x1b[0m{escaped[6:]}\n")
    session.call("Agent", {"description": "look around", "prompt": "Look around"})
    task, last = session.call_id, session.last
    session.target, session.last = session.path.with_suffix("") / "subagents" / "agent-a1.jsonl", None
    session.target.parent.mkdir(parents=True)
    session.prompt("Look around")
    session.bash("cat .env.local", f"API_TOKEN={in_helper}\n")
    session.target, session.last = None, last
    session.result("Nothing new.", details={"agentId": "a1"}, call_id=task)
    ramble(session)
    os.utime(session.path.with_suffix("") / "subagents" / "agent-a1.jsonl", (0, 0))
    commit_tax(session)

    session.prompt(f"Add a discount, and log in with {plain} or {escaped} or {in_helper} to try it")
    session.write("shop/discount.py", DISCOUNT)
    as_without_bookmark(session)
    spoil_a_line(session)
    assert "broken JSON" not in shop.run("commit", session.id, "-m", "Add a discount").stderr
    stored = shop.everything_stored()
    assert "log in with" in stored
    assert not [secret for secret in (plain, escaped, in_helper) if secret in stored]
    assert b"handbook" not in next(bookmarks(shop).iterdir()).read_bytes()


@pytest.mark.parametrize("command", ["decide", "checkpoint", "run"])
def test_what_is_typed_loses_the_secrets_of_a_long_session_and_of_a_short_one_before_it(shop, command):
    in_short, in_long = (f"tulip{random_text(9).lower()}" for _ in range(2))
    Claude(shop, age=600).bash("cat .env", f"DB_PASSWORD={in_short}\n")
    session = Claude(shop)
    session.prompt("Look at the settings")
    session.bash("cat .env.local", f"DB_PASSWORD={in_long}\n")
    ramble(session)
    commit_tax(session)

    words = f"tried {in_short} and {in_long}"
    options = {"decide": [], "checkpoint": ["--next"], "run": ["--kind", "test", "--", "echo"]}
    shop.run(command, *options[command], words)

    stored = shop.everything_stored()
    assert "tried [REDACTED" in stored
    assert in_short not in stored and in_long not in stored


def test_a_run_that_began_behind_the_bookmark_does_not_vouch_for_later_work(shop):
    session = Codex(shop)
    session.prompt("Start the slow tests")
    session.script('await tools.exec_command({cmd: "pytest -q tests/slow"});')
    session.script_ends()
    ramble(session)
    commit_tax(session)
    session.add_discount()
    argv = ["/bin/bash", "-lc", "pytest -q tests/slow"]
    session.item("CommandExecution", command=argv, aggregated_output=PASSED, exit_code=0)
    assert as_without_bookmark(session)["verification"]["status"] == "none"


def test_a_command_that_never_ran_is_no_reason_to_read_everything(shop):
    session = Codex(shop)
    session.prompt("Build it, and clean up if that fails")
    session.script('await tools.exec_command({cmd: "make"}) || await tools.exec_command({cmd: "make clean"});')
    session.item("CommandExecution", command=["/bin/bash", "-lc", "make"], exit_code=0)
    session.script_ends()
    ramble(session)
    commit_tax(session)
    spoil_a_line(session.add_discount())
    assert "broken JSON" not in shop.run("preview", session.id).stderr


def test_a_subagent_from_behind_the_bookmark_is_heard_when_it_works_again(shop):
    session, helper = Codex(shop), Codex(shop, thread_source="subagent")
    session.prompt("Keep a helper at hand for the tests")
    session.item("SubAgentActivity", kind="started", agent_thread_id=helper.id)
    ramble(session)
    commit_tax(session)
    session.add_discount().bash("pytest -q tests/test_discount.py", PASSED)
    helper.bash("pytest -q", FAILED, 1)
    assert as_without_bookmark(session)["verification"]["status"] == "failed"


def test_a_secret_in_a_late_answer_to_a_subagent_is_removed(shop):
    secret = f"tulip{random_text(9).lower()}"
    session = Claude(shop)
    helper = Claude(shop, session.id)
    helper.target = session.path.with_suffix("") / "subagents" / "agent-a1.jsonl"
    helper.target.parent.mkdir(parents=True)
    session.prompt("Look at the settings in the background")
    helper.call("Bash", {"command": "cat .env"})  # and it waits for leave
    ramble(session)
    commit_tax(session)
    helper.result(f"DB_PASSWORD={secret}\n")
    session.prompt(f"Add a discount, and log in with {secret} to try it")
    session.write("shop/discount.py", DISCOUNT)
    assert "log in with [REDACTED" in as_without_bookmark(session)["intent"]["goal"]["text"]


def test_old_lines_too_secret_to_hash_keep_their_failing_run(shop):
    session = Claude(shop).add_discount()
    shop.capture(session.id)
    session.prompt("Read the login key from the environment")
    session.write("shop/login.py", "def login_key(env):\n    return env.get('SHOP_KEY') or default_key()\n")
    session.bash("pytest -q", FAILED, 1)
    shop.git("stash", "--include-untracked", "--", "shop/login.py")
    ramble(session)
    session.write("shop/tax.py", TAX)
    shop.capture(session.id)
    session.prompt("Bring that back")
    shop.git("stash", "pop")
    session.bash("pytest -q tests/test_cart.py", PASSED)
    assert as_without_bookmark(session)["verification"]["status"] == "failed"


def test_a_secret_file_that_the_user_printed_behind_the_bookmark_is_still_known(shop):
    value, session = f"tulip{random_text(9).lower()}", Claude(shop)
    session.prompt("Look at the settings")
    session.prompt("<bash-input>cat .env</bash-input>")
    session.prompt(f"<bash-stdout>GARDEN={value[:6]}\x1b[0m{value[6:]}</bash-stdout>")
    ramble(session)
    commit_tax(session)
    session.prompt(f"Add a discount, and try it with {value}")
    session.write("shop/discount.py", DISCOUNT)
    assert "try it with [REDACTED" in json.dumps(as_without_bookmark(session))


@pytest.mark.parametrize("colour", ["", "\x1b[0m"])
def test_a_secret_that_only_a_question_behind_the_bookmark_gave_away_is_still_known(shop, colour):
    value, session = f"tulip7{random_text(9).lower()}", Claude(shop)
    session.prompt("Look at the settings")
    session.say("What is the password of the database?")
    session.prompt(f"{value[:6]}{colour}{value[6:]}")
    ramble(session)
    commit_tax(session)
    session.prompt(f"Add a discount, and try it with {value}")
    session.write("shop/discount.py", DISCOUNT)
    assert "try it with [REDACTED" in json.dumps(as_without_bookmark(session))
    spoil_a_line(session)
    assert "broken JSON" not in shop.run("preview", session.id).stderr


def test_an_answer_after_a_commit_is_read_with_the_question_before_it(shop):
    value = f"tulip7{random_text(9).lower()}"
    ramble(session := Claude(shop))
    session.say("Please paste the password of the database.")
    for _ in range(12):
        session.bash("git status")
    session.write("shop/tax.py", TAX)
    shop.capture(session.id)
    session.prompt(f"{value} and then add a discount")
    session.write("shop/discount.py", DISCOUNT)
    shop.capture(session.id)
    assert "and then add a discount" in shop.everything_stored()
    assert value not in shop.everything_stored()


def test_a_new_pattern_of_the_team_reaches_behind_the_bookmark(shop):
    ramble(session := Claude(shop))
    commit_tax(session)
    spoil_a_line(session)
    shop.write(".provenance.yml", "secrets:\n  Ticket: 'ticket-[0-9]{8}'\n")
    session.add_discount()
    assert "broken JSON" in shop.run("preview", session.id).stderr


def test_changed_rules_of_the_scrubber_reach_behind_the_bookmark(shop, tmp_path):
    ramble(session := Claude(shop))
    commit_tax(session)
    spoil_a_line(session)
    session.add_discount()
    copy = shutil.copytree(Path(git_provenance.__file__).parent, tmp_path / "upgrade/git_provenance")

    def reads_everything():
        command = (sys.executable, "-m", "git_provenance", "preview", session.id)
        return "broken JSON" in shop.call(*command, env={"PYTHONPATH": copy.parent}).stderr

    assert not reads_everything()
    with (copy / "scrub/scrubber.py").open("a") as rules:
        rules.write("NEW_RULE = 'ticket-[0-9]{8}'\n")
    assert reads_everything()


def test_an_old_edit_that_is_still_uncommitted_keeps_tests_stale_and_gets_its_credit(shop):
    ramble(session := Claude(shop).add_discount())
    commit_tax(session)
    assert shop.record()["verification"]["left_out"] == ["shop/discount.py"]

    session.prompt("Raise the tax to 21% for the new year")
    session.edit("shop/tax.py", "RATE = 0.2", "RATE = 0.21  # from January")
    session.bash("pytest -q", PASSED)
    shop.git("add", "shop/tax.py")
    shop.run("commit", session.id, "-m", "Raise the tax")
    assert shop.record()["verification"]["status"] == "stale"

    assert as_without_bookmark(session)["lines"]["by_agent"] == 2


def test_old_work_that_comes_back_from_a_stash_is_credited(shop):
    session = Claude(shop).add_discount()
    shop.git("stash", "--include-untracked")
    ramble(session)
    commit_tax(session)
    shop.git("stash", "pop")
    assert as_without_bookmark(session)["lines"]["by_agent"] == 2


@pytest.mark.parametrize("age", [60, 7200])
def test_a_hand_made_commit_finds_work_from_behind_the_bookmark(hooked, age):
    session = Claude(hooked, age=age).add_discount()
    hooked.git("stash", "--include-untracked")
    ramble(session)
    commit_tax(session)
    session.say("Anything else?")
    hooked.git("commit", "--allow-empty", "-m", "Meanwhile")
    hooked.git("stash", "pop")
    hooked.commit_all()
    assert hooked.record()["session"]["id"] == session.id


def test_an_amend_and_the_closing_words_reach_the_record(hooked):
    ramble(session := Claude(hooked))
    session.add_tax().commit("Add tax")
    session.add_discount().bash("pytest -q", PASSED)
    session.commit("Add a discount")
    session.say("All tests pass.")
    assert hooked.record()["verification"]["claims"][0]["backed"]

    session.prompt("Make that a fraction")
    session.edit("shop/discount.py", "(100 - percent) / 100", "(1 - percent)")
    session.commit("Add a discount", "--amend")
    record = hooked.record()
    assert (record["verification"]["status"], record["lines"]["by_agent"]) == ("stale", 2)
    assert hooked.record("HEAD~")["lines"]["by_agent"] == len(TAX.split("\n\n\n")) + 1


@pytest.mark.parametrize("damage", ["a line is gone", "the bookmark is cut short"])
def test_a_bookmark_that_no_longer_fits_is_ignored(shop, damage):
    ramble(session := Claude(shop), 140)
    commit_tax(session)
    if damage == "a line is gone":
        lines = session.path.read_bytes().splitlines(True)
        session.path.write_bytes(b"".join(lines[:50] + lines[51:]))
    else:
        os.truncate(next(bookmarks(shop).iterdir()), 200)
    session.add_discount()
    assert as_without_bookmark(session)["lines"]["by_agent"] == 2


def test_a_line_past_the_limit_is_skipped_with_a_warning(shop):
    session = Claude(shop)
    session.bash("cat dump", "x" * 64 * MB)
    session.add_tax()
    shop.git("add", "-A")
    assert "skipped 1 line longer than 64 MB" in shop.run("commit", session.id, "-m", "Add tax").stderr
    assert shop.record()["intent"]["goal"]["at"] == 3


@pytest.mark.parametrize("through", ["wrapper", "hooks"])
def test_a_transcript_past_the_limit_is_refused_and_the_commit_stands(hooked, through):
    session = Claude(hooked).add_tax()
    os.truncate(session.path, 1025 * MB)
    hooked.git("add", "-A")
    command = ("provenance", "commit", session.id) if through == "wrapper" else ("commit",)
    said = hooked.call("git", *command, "-m", "Add tax", env=session.env).stderr
    assert said.count("larger than 1 GB") == 1
    assert hooked.git("log", "-1", "--format=%B") == "Add tax"


def test_the_stored_transcript_of_a_huge_slice_says_where_it_was_cut(shop):
    session = Claude(shop).add_tax()
    line = session.path.read_text().splitlines()[1]
    with session.path.open("a") as file:
        for number in range(2100):
            entry = json.loads(line) | {"uuid": f"u{number}", "parentUuid": session.last}
            entry["message"] |= {"id": f"m{number}", "content": [{"type": "text", "text": f"Remark {number}."}]}
            session.last = entry["uuid"]
            file.write(json.dumps(entry) + "\n")
    shop.capture(session.id)
    shown = shop.run("show", "--transcript").stdout
    assert "only the last 2000" in shown and "Remark 2099." in shown and "Add sales tax" in shown
    assert "Remark 5." not in shown


def test_old_work_that_comes_back_from_a_stash_and_is_not_staged_makes_the_pass_stale(shop):
    session = Claude(shop)
    session.write("plugins/discount.py", DISCOUNT)
    shop.git("stash", "--include-untracked")
    ramble(session)
    commit_tax(session)
    shop.git("stash", "pop")
    session.edit("shop/tax.py", "0.2", "0.25")
    session.bash("pytest -q", PASSED)
    shop.git("add", "shop/tax.py")
    shop.run("commit", session.id, "-m", "Raise the tax")
    assert shop.record()["verification"]["left_out"] == ["plugins/discount.py"]
