"""Which sessions a commit gets, which slice of each, and which lines."""

import json
import time

import pytest
from harness import CART, DISCOUNT, FAILED, PASSED, TAX, Claude, Codex, Shop


def numbered(prefix, count):
    return "".join(f"{prefix}_{n} = compute({n})\n" for n in range(count))


@pytest.mark.parametrize("agent", [Claude, Codex])
def test_a_person_commits_hours_later_while_another_session_is_the_latest(hooked, agent):
    author = agent(hooked, age=9 * 3600).add_tax()
    busy = Claude(hooked)
    busy.prompt("What does the cart do?")
    busy.read("shop/tax.py")

    hooked.commit_all()

    record = hooked.record()
    assert (record["session"]["id"], record["session"]["matched_by"]) == (author.id, "edits")
    assert record["verification"]["status"] == "passed"


def test_a_running_session_that_cannot_be_read_hides_no_other(hooked):
    author, running = Claude(hooked).add_tax(), Codex(hooked)
    running.path.write_bytes(b"\x28\xb5\x2f\xfd damaged")

    hooked.git("add", "-A")
    hooked.git("commit", "-qm", "Add tax", env=running.env)

    assert hooked.record()["session"]["id"] == author.id


def test_a_hand_made_commit_gets_nothing(hooked):
    Claude(hooked).add_tax()
    hooked.commit_all()
    hooked.write("shop/tax.py", TAX + "\n\ndef with_levy(amount):\n    return round(amount * (1 + RATE), 2)\n")

    done = hooked.commit_all("By hand, with a line copied from the agent")

    assert (hooked.records(), hooked.trailers(), done.stderr) == ([], [], "")


@pytest.mark.parametrize(("theirs", "mine", "matches"), [(1, 0, True), (1, 39, False), (2, 8, True), (10, 90, True)])
def test_how_many_lines_make_a_match(hooked, theirs, mine, matches):
    session = Claude(hooked)
    session.prompt("Add the constants")
    session.write("shop/values.py", numbered("agent", theirs))
    hooked.write("shop/values.py", numbered("agent", theirs) + numbered("person", mine))

    hooked.commit_all()

    assert [(r["lines"]["by_agent"], r["lines"]["added"]) for r in hooked.records()] == [
        (theirs, theirs + mine)
    ] * matches


def test_braces_and_refused_edits_match_nothing(hooked):
    session = Claude(hooked)
    session.prompt("Write the handler")
    session.write("main.go", "func a() {\n\treturn nil\n}\n")
    wanted = "func byHand() {\n\treturn nil\n}\n"
    session.tool("Write", {"file_path": str(hooked.path / "main.go"), "content": wanted}, "Rejected", error=True)
    hooked.write("main.go", wanted)

    hooked.commit_all()

    assert hooked.records() == []


def test_a_change_that_only_deletes(hooked):
    session = Claude(hooked)
    session.prompt("Remove the unused cart module")
    session.bash("git rm shop/cart.py")
    hooked.git("rm", "-q", "shop/cart.py")
    hooked.commit_all()
    assert hooked.record()["process"]["files_written"] == ["shop/cart.py"]


@pytest.mark.parametrize("by", ["env", "edits"])
def test_the_session_that_runs_git_commit_made_the_commit(hooked, by):
    session = Claude(hooked)
    session.prompt("Regenerate the lock file")
    hooked.write("deps.lock", "generated = true\n")
    session.commit("Update the lock file", env=None if by == "env" else {})
    assert hooked.record()["session"]["matched_by"] == by


def test_a_pending_commit_with_another_message_is_not_this_commit(hooked):
    session = Claude(hooked)
    session.prompt("Update the docs")
    session.call("Bash", {"command": "git commit -m 'Update the docs at last'"})
    hooked.write("notes.txt", "by hand\n")
    hooked.commit_all("Update the docs")
    assert hooked.records() == []


def test_only_the_inner_of_two_nested_agents_made_the_commit(hooked):
    outer, inner = Claude(hooked), Codex(hooked).add_tax()
    outer.prompt("Have Codex add the tax")
    outer.call("Bash", {"command": "codex exec 'add tax'"})
    inner.script("await tools.exec_command({cmd: 'git commit -qm Tax'})")
    hooked.commit_all("Tax", env=outer.env | inner.env)
    assert hooked.record()["session"]["id"] == inner.id


def test_each_commit_of_a_session_has_its_own_slice(hooked):
    session = Claude(hooked).add_tax()
    session.commit("Add tax")
    session.say("The tax is in. It rounds at the end because the tax office demands it.")
    session.add_discount().commit("Add discount")

    first, second = hooked.record("HEAD~"), hooked.record()
    assert first["session"]["last"] < second["session"]["first"]
    assert second["intent"] == {"goal": {"text": "Add a percentage discount for returning customers", "at": 10}}
    assert (second["process"]["files_written"], second["process"]["commands"]) == (["shop/discount.py"], 1)
    assert second["verification"]["status"] == "none"
    assert "reasoning" not in second


def test_a_failed_commit_call_does_not_end_the_slice(shop):
    session = Claude(shop).add_tax()
    session.bash("git commit -m 'Add tax'", "lint hook failed", code=1)
    session.bash("cd ../other && git commit -m 'Elsewhere'", "[main 1234567] Elsewhere")
    assert shop.capture(session.id)["session"]["first"] == 1


def test_a_commit_that_was_undone_does_not_end_the_slice(hooked):
    session = Claude(hooked).add_tax()
    session.commit("Too early")
    hooked.git("reset", "-q", "--soft", "HEAD~")
    session.commit("Add tax")
    assert hooked.record()["session"]["first"] == 1


def test_a_commit_on_another_branch_does_end_the_slice(hooked):
    session = Claude(hooked).add_tax()
    hooked.git("switch", "-qc", "tax")
    session.commit("Add tax")
    hooked.git("switch", "-q", "main")
    session.add_discount().commit("Add discount")
    assert hooked.record()["process"]["files_written"] == ["shop/discount.py"]


def test_a_change_committed_in_parts_reaches_back(hooked):
    session = Claude(hooked)
    session.prompt("Add tax and discounts to the checkout")
    session.write("shop/tax.py", TAX)
    at = session.write("shop/discount.py", DISCOUNT)
    session.bash("pytest -q", PASSED)
    hooked.git("add", "shop/tax.py")
    hooked.git("commit", "-qm", "Tax")
    hooked.commit_all("Discount")

    first, second = hooked.record("HEAD~"), hooked.record()
    assert (first["verification"]["status"], first["verification"]["left_out"]) == ("stale", ["shop/discount.py"])
    assert second["intent"]["goal"]["text"] == "Add tax and discounts to the checkout"
    assert second["verification"]["status"] == "passed"
    assert second["lines"]["files"]["shop/discount.py"][0]["at"] == at
    assert "3 passed" in hooked.run("show", "--at", second["verification"]["checks"][0]["at"]).stdout


def test_several_sessions_in_one_commit(hooked):
    big, small = Claude(hooked), Codex(hooked).add_discount()
    big.prompt("Add the constants")
    big.write("shop/values.py", numbered("value", 60))

    hooked.commit_all()

    assert {r["session"]["id"]: r["lines"]["by_agent"] for r in hooked.records()} == {big.id: 60, small.id: 2}
    assert "Files-Written: 2" in hooked.trailers()


def test_session_may_be_repeated(shop):
    one, other = Claude(shop).add_tax(), Claude(shop).add_discount()
    shop.git("add", "-A")
    shop.run("commit", one.id, "-m", "Both", f"--session={other.id}", "--session", one.id[:8])
    assert [record["session"]["id"] for record in shop.records()] == [one.id, other.id]
    assert sum(line.startswith("Agent:") for line in shop.trailers()) == 1


def test_a_fork_and_its_parent_are_not_both_credited(hooked):
    parent = Claude(hooked, age=60).add_tax()
    fork = Claude(hooked)
    fork.path.write_text(parent.path.read_text().replace(parent.id, fork.id))
    fork.add_discount()
    hooked.commit_all()
    assert hooked.record()["session"]["id"] == fork.id


@pytest.mark.parametrize("agent", [Claude, Codex])
@pytest.mark.parametrize("where", ["below", "above"])
def test_an_agent_started_below_or_above_the_repository(hooked, agent, where):
    session = agent(hooked, cwd=hooked.path / "shop" if where == "below" else hooked.path.parent)
    session.prompt("Add sales tax to the order total")
    session.write("shop/tax.py", TAX)
    session.bash("pytest -q" if where == "below" else "cd shop && pytest -q", PASSED)

    hooked.commit_all()

    record = hooked.record()
    assert (record["process"]["files_written"], record["verification"]["status"]) == (["shop/tax.py"], "passed")
    assert str(hooked.path.parent) not in hooked.everything_stored().replace(str(hooked.path / ".git"), "")


def test_turns_about_another_repository_are_left_out(shop, tmp_path):
    other = Shop.create(tmp_path / "src" / "payroll")
    session = Claude(other, cwd=tmp_path / "src")
    session.prompt("Raise the salaries in payroll")
    session.write("salaries.py", "CHIEF = 1_000_000\n")
    session.bash("cd payroll && pytest -q", PASSED)
    session.shop = shop
    session.add_discount()

    record = shop.capture(session.id)

    assert record["verification"]["status"] == "none"
    assert "salaries" not in shop.everything_stored()


@pytest.mark.parametrize("nested", [True, False])
def test_a_worktree_gets_only_its_own_work_and_tests(hooked, nested):
    side = Shop(hooked.path / ".trees" / "side" if nested else hooked.path.parent / "side")
    hooked.write(".git/info/exclude", ".trees\n")
    hooked.git("worktree", "add", "-q", side.path)
    session = Claude(side, cwd=hooked.path).add_discount()
    session.bash(f"cd {side.path} && pytest -q", PASSED)
    session.bash("pytest -q", "1 failed in 0.1s", code=1)
    other = Claude(hooked)
    other.prompt("Add sales tax to the order total")
    other.write("shop/tax.py", TAX)
    other.bash(f"cd {side.path} && pytest -q", PASSED)

    side.commit_all()
    hooked.commit_all()

    assert (side.record()["session"]["id"], side.record()["verification"]["status"]) == (session.id, "passed")
    assert (hooked.record()["session"]["id"], hooked.record()["verification"]["status"]) == (other.id, "none")


def test_a_checkout_reached_through_a_symlink(shop, tmp_path):
    (tmp_path / "link").symlink_to(shop.path)
    record = shop.capture(Claude(Shop(tmp_path / "link")).add_tax().id)
    assert (record["process"]["files_written"], record["verification"]["status"]) == (["shop/tax.py"], "passed")
    assert str(tmp_path) not in shop.everything_stored()


def test_credit_survives_a_formatter_a_rename_and_odd_names(shop):
    name = 'shop/señor "tax" \\ rules.py'
    session = Claude(shop)
    session.prompt("Add the tax rules")
    session.write("draft.py", "def rate(country):\n  return lookup(country, 'standard', default_rate)\n")
    session.bash(f"mv draft.py '{name}'")
    (shop.path / "draft.py").unlink()
    shop.write(
        name, 'def rate(country):\r\n    return lookup(\r\n        country, "standard", default_rate,\r\n    )\r\n'
    )
    shop.write("logo.png", b"\x89PNG\0\0")

    lines = shop.capture(session.id)["lines"]

    assert (lines["added"], lines["by_agent"], list(lines["files"])) == (4, 4, [name])


def test_lines_around_an_edit_are_not_the_agent_s(shop):
    shop.write("shop/cart.py", CART + "\n\ndef by_hand(prices):\n    return max(prices)\n")
    session = Claude(shop)
    session.prompt("Guard against an empty cart")
    session.edit("shop/cart.py", "def by_hand(prices):\n", "def by_hand(prices):\n    assert prices\n")

    lines = shop.capture(session.id)["lines"]

    assert (lines["added"], [each["lines"] for each in lines["files"]["shop/cart.py"]]) == (3, ["6"])


@pytest.mark.parametrize(
    "command",
    [
        f"cat > shop/tax.py <<'EOF'\n{TAX}EOF",
        f"cd shop && tee tax.py <<EOF >/dev/null\n{TAX}EOF",
        "apply_patch <<'P'\n*** Begin Patch\n*** Add File: shop/tax.py\n+"
        + TAX.replace("\n", "\n+")
        + "\n*** End Patch\nP",
    ],
)
def test_files_written_through_the_shell(hooked, command):
    session = Claude(hooked)
    session.prompt("Add sales tax")
    session.save("shop/tax.py", TAX)
    session.bash(command + "\npytest -q", PASSED)
    hooked.commit_all()
    assert (hooked.record()["lines"]["by_agent"], hooked.record()["verification"]["status"]) == (3, "passed")


def test_a_merge_is_not_credited_with_its_branch(hooked):
    hooked.git("switch", "-qc", "tax")
    Claude(hooked).add_tax()
    hooked.commit_all("Tax")
    hooked.git("switch", "-q", "main")
    hooked.git("merge", "--no-ff", "--no-commit", "tax")
    hooked.git("commit", "-qm", "Merge by hand")
    assert hooked.records() == []
    hooked.git("reset", "-q", "--hard", "HEAD~")
    hooked.git("merge", "--no-ff", "-m", "Merge by git", "tax")
    assert (hooked.records(), hooked.trailers()) == ([], [])


def test_attach_to_a_person_s_commit_ends_at_its_date(shop):
    session = Claude(shop, age=7200).add_tax()
    date = f"@{int(time.time()) - 3600} +0000"
    shop.commit_all(env={"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date})
    last, session.age = session.lines, 0
    session.edit("shop/tax.py", "0.2", "0.25")

    shop.run("attach", session.id)

    assert shop.record()["session"]["last"] == last - 1  # the call of the last tool; its result is the next line
    assert shop.record()["verification"]["status"] == "passed"
    assert json.loads(shop.run("preview", "--format", "json").stdout)["records"][0]["lines"]["by_agent"] == 1


@pytest.mark.parametrize("tail", ["2>&1 | tail -5", "; git status --short"])
def test_a_commit_that_a_hook_refused_does_not_cut_the_slice(hooked, tail):
    session = Claude(hooked)
    session.read("shop/cart.py")
    session.add_tax()
    session.bash(f"git add -A && git commit -m 'Tax' {tail}", "ruff.....Failed\n- hook id: ruff\n- exit code: 1\n")
    session.commit("Tax")
    assert "Files-Read: 1" in hooked.trailers()


def test_a_commit_in_a_nested_repository_does_not_cut_the_slice(hooked):
    inner = Shop.create(hooked.path / "vendor/lib")
    session = Claude(hooked)
    session.read("shop/cart.py")
    session.add_tax()
    session.bash("cd vendor/lib && git commit --allow-empty -m Lib", inner.git("commit", "--allow-empty", "-m", "Lib"))
    session.commit("Tax")
    assert "Files-Read: 1" in hooked.trailers()


def test_a_session_that_did_other_work_after_a_hand_commit(shop):
    """The person committed the first task with plain git, before `init`."""
    session = Claude(shop, age=600)
    session.read("shop/cart.py")
    session.add_tax()
    session.bash("pytest -q tests/test_old.py", FAILED, code=1)
    shop.commit_all("Tax")
    session.age = 0
    session.add_discount()
    record = shop.capture(session.id)
    assert record["process"]["files_written"] == ["shop/discount.py"]


def test_amend_with_a_backup_branch_keeps_the_slice(hooked):
    hooked.git("switch", "-qc", "topic")
    session = Claude(hooked).add_tax()
    session.commit("Tax")
    hooked.git("branch", "backup")
    session.commit("Add tax", "--amend")
    session.commit("Add sales tax", "--amend")
    assert hooked.record()["session"]["first"] == 1


def test_edits_to_parts_of_a_line_wrote_that_line(shop):
    session = Claude(shop).add_tax()
    session.edit("shop/tax.py", "round(", "floor(")
    at = session.edit("shop/tax.py", ", 2)", ")")
    lines = shop.capture(session.id)["lines"]
    assert (lines["by_agent"], lines["files"]["shop/tax.py"][-1]["at"]) == (3, at)
