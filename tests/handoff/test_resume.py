"""The next session starts where the last one stopped."""

import json
import os
import stat
import time

import pytest
from harness import DISCOUNT, FAILED, PASSED, TAX, Claude, Codex, Moments, Shop, github_token, random_text
from sharing.team import Team, all_objects, notes_history

from git_provenance.views.brief_text import estimate_tokens

REJECTED = "I considered a rate table but rejected it because there is only one country."


def half_done(shop, agent=Claude, **options):
    """A tested commit, and then an edit that is neither tested nor committed."""
    session = agent(shop, **options)
    session.prompt("Add sales tax of 20% to the order total")
    plan(session, Code=True, **{"Document the tax rate": False})
    session.say(REJECTED)
    session.write("shop/tax.py", TAX)
    session.bash("pytest -q", PASSED)
    shop.capture(session.id, message="Add tax")
    session.add_discount().say("The discount is written.")
    return session


def plan(session, **steps):
    todos = [{"content": s, "step": s, "status": "completed" if done else "pending"} for s, done in steps.items()]
    if isinstance(session, Claude):
        session.tool("TodoWrite", {"todos": todos})
    else:
        session.script(f"await tools.update_plan({json.dumps({'plan': todos})})")
        session.script_ends()


def brief(shop, *args):
    return json.loads(shop.run("resume", *args, "--format", "json").stdout)["brief"]


def assert_hands_over(text):
    facts = ("Add sales tax", "rate table", "Document the tax rate", "shop/discount.py was never tested")
    assert [fact for fact in facts if fact not in text] == []


@pytest.mark.parametrize("agent", [Claude, Codex])
@pytest.mark.parametrize("source", ["transcript", "checkpoint"])
def test_the_brief_leads_with_the_next_step(shop, agent, source):
    session = half_done(shop, agent)
    if source == "checkpoint":
        shop.run("checkpoint")
        session.path.unlink()

    text = shop.run("resume").stdout

    assert_hands_over(text)
    title, _, first, *_ = text.splitlines()
    assert session.id in title and first.startswith("Next: Test the changes to shop/discount.py with `pytest -q`")
    assert "Goal: Add a percentage discount" in text and "shop/discount.py:1" in text


def test_nothing_and_finished_work_are_brief(shop):
    Claude(shop).prompt("What does the cart do?")
    assert shop.run("resume").stdout == "Nothing to hand over on branch main.\n"
    shop.capture(Claude(shop).add_tax().id, message="Add tax")
    text = shop.run("resume").stdout
    assert "Nothing is open" in text and "Add tax" in text and len(text.splitlines()) <= 8
    shop.git("switch", "-qc", "other-work")
    assert shop.run("resume").stdout == "Nothing to hand over on branch other-work.\n"


@pytest.mark.parametrize("went_on", [False, True])
def test_a_session_is_on_a_new_branch_only_if_it_went_on_after_the_switch(shop, went_on):
    session = Claude(shop).add_tax()
    shop.capture(session.id)
    # All that follows is in one second, which the reflog cannot divide.
    second = int(time.time()) + 2
    session.age = time.time() - (second + 0.1)
    session.say("The tax is committed.")
    shop.git("switch", "-qc", "other-work", env={"GIT_COMMITTER_DATE": f"@{second} +0000"})
    os.utime(shop.path / ".git/HEAD", (second + 0.6,) * 2)
    session.age = time.time() - (second + 0.7)
    if went_on:
        session.prompt("Add a percentage discount for returning customers")

    assert (session.id in shop.run("resume").stdout) == went_on


def test_a_teammate_gets_a_brief_from_the_records_alone(shop):
    shop.git("switch", "-qc", "checkout")
    session = half_done(shop)
    session.bash("pytest -q", FAILED, 1)
    shop.capture(session.id, message="Add discount")
    session.path.unlink()

    facts = brief(shop)

    assert (facts["earlier_goal"], facts["goal"], facts["next"]) == (
        "Add sales tax of 20% to the order total",
        "Add a percentage discount for returning customers",
        "Fix tests/test_tax.py::test_rounding",
    )
    assert [commit[8:] for commit in facts["commits"]] == ["Add discount", "Add tax"]
    assert "tests/test_tax.py::test_rounding" in facts["tests"][0]


def test_drift_is_stated_up_front(shop):
    session = half_done(shop)
    session.bash("pytest -q", PASSED)
    shop.run("checkpoint")
    shop.git("mv", "shop/tax.py", "shop/levy.py")
    shop.git("commit", "-qm", "Document the tax rate, and rename")
    shop.write("shop/discount.py", "import math\n" + DISCOUNT)
    shop.write("notes.txt", "mine\n")

    facts = brief(shop)

    drift = "\n".join(facts["drift"])
    assert "1 commit since" in drift and "by someone else: notes.txt, shop/discount.py" in drift
    assert "Changed since the last test run: shop/discount.py, shop/levy.py" in drift
    assert "shop/discount.py:1 is now line 2" in drift and "shop/tax.py is now shop/levy.py" in drift
    assert (facts["pointers"], facts["open"]) == (["shop/discount.py:2", "shop/levy.py:1"], [])


@pytest.mark.parametrize("how", ["by hand", "by shell", "deleted", "in its commit", "in a later commit"])
def test_a_change_after_the_tests_is_never_handed_over_as_passed(shop, how):
    session = Claude(shop).add_tax()
    if how == "in a later commit":
        shop.capture(session.id)
    if how == "by shell":
        session.bash("sed -i s/0.2/0.9/ shop/tax.py")
    path = "shop/cart.py" if how == "deleted" else "shop/tax.py"
    (shop.path / path).unlink() if how == "deleted" else shop.write(path, TAX + "raise SystemExit\n")
    os.utime(shop.path / ("shop" if how == "deleted" else path), (Moments.next(),) * 2)  # after the run
    if how.endswith("commit"):
        shop.capture(session.id) if how == "in its commit" else shop.commit_all("Break it")

    for _ in ("from the transcript", "after a checkpoint and more talk"):
        assert brief(shop)["next"].startswith(f"Test the changes to {path}")
        shop.run("checkpoint")
        session.prompt("What does the cart do?")


@pytest.mark.parametrize("declared_first", [False, True])
def test_what_a_person_declares_is_scrubbed_with_what_sessions_saw(shop, declared_first):
    password, session = random_text(12).lower(), Claude(shop).add_tax()
    steps = [
        lambda: session.bash("cat .env", f"DB_PASSWORD={password}"),
        lambda: shop.run("decide", f"Keep {password} for staging"),
    ]
    for step in steps[:: -1 if declared_first else 1]:
        step()
    text = shop.run("resume").stdout
    assert "for staging" in text and password not in text + ("" if declared_first else shop.everything_stored())


def test_remarks_are_scrubbed_replaced_and_overtaken(shop):
    session, token = half_done(shop), github_token()
    shop.run("checkpoint", "--next", "Ask about books", "--trap", f"{token} is revoked", "--blocker", "No rates yet")
    shop.run("checkpoint", "--next", "Round the discount", "--assume", "Prices are net", "--blocker", "")

    facts = brief(shop)
    assert (facts["next"], facts["blockers"], facts["assumptions"]) == ("Round the discount", [], ["Prices are net"])
    assert token not in shop.everything_stored() and len(list(shop.path.glob(".git/provenance/checkpoints/*"))) == 1

    session.prompt("Now add a shipping fee to the total")
    session.write("shop/shipping.py", "FEE = 4.95\n")
    facts = brief(shop)
    assert facts["next"].startswith("Test the changes") and facts["traps"] == ["[REDACTED:GitHub token] is revoked"]


def test_a_person_can_leave_a_checkpoint(shop):
    shop.run("checkpoint", status=2)
    shop.write("shop/tax.py", TAX)
    shop.run("checkpoint", "--next", "Find the rate for books")
    assert "Next: Find the rate for books" in shop.run("resume").stdout


def test_a_superseded_decision_drops_out_with_what_it_rejected(shop):
    shop.run("decide", "Keep it in memory", "--rejected", "Redis: one more service")
    shop.capture(Claude(shop).add_tax().id)
    assert "Keep it in memory" in shop.run("resume").stdout
    shop.run("decide", "Use Redis", "--supersedes", "no such words", status=2)

    shop.run("decide", "Use Redis", "--because", "there are two servers now", "--supersedes", "in memory")

    for _ in ("pending", "committed"):
        text = shop.run("resume").stdout
        assert "Use Redis, because" in text and "in memory" not in text and "one more service" not in text
        shop.run("commit", "--allow-empty", "-m", "Go on")


def test_parallel_sessions_are_kept_apart(shop):
    first, second = Claude(shop, age=60).add_tax(), Codex(shop).add_discount()

    facts = brief(shop)

    assert (facts["session"], facts["goal"]) == (second.id, "Add a percentage discount for returning customers")
    assert facts["others"] == [f"Claude Code {first.id}: Add sales tax of 20% to the order total"]
    assert brief(shop, first.id[:8])["goal"] == "Add sales tax of 20% to the order total"


@pytest.mark.parametrize("budget", [50, 120, 400, 1500])
def test_the_least_useful_parts_go_first(shop, budget):
    half_done(shop)
    shop.run(
        "checkpoint", *(f"--assume=Assumption {n}: {'and so on, ' * 40}" for n in range(30)), *["--trap=x" * 40] * 9
    )
    text = shop.run("resume", "--budget", budget).stdout
    assert estimate_tokens(text) <= budget and "Next: " in text
    assert ("Assumption 0" in text, "never tested" in text) == (budget == 1500, budget > 50)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("layout", "name"), [("handoff", "HANDOFF.md"), ("progress", "PROGRESS.md")])
def test_a_file_keeps_what_a_person_wrote_outside_our_block(shop, layout, name, encoding):
    session = half_done(shop)
    session.prompt("Keep `<!-- git-provenance: end -->` out of the <b>total</b>")
    file = shop.write(name, "Mine, café\r\n".encode(encoding))

    shop.run("resume", "--write", layout)
    file.write_bytes((file.read_bytes().decode(encoding) + "More of mine\r\n").encode(encoding))
    shop.run("resume", "--write", layout)

    text = file.read_bytes().decode(encoding)
    assert text.startswith("Mine, café\r\n") and text.endswith("end -->\r\nMore of mine\r\n")
    assert text.count("<!-- git-provenance") == 2 and "Document the tax rate" in text and "<b>" not in text
    assert f"{name} (has notes that a person wrote)" in shop.run("resume").stdout
    assert layout == "handoff" or "| Rejected alternative | I considered" in (shop.path / "DECISIONS.md").read_text()


def test_the_session_layout_has_one_folder_for_a_session(shop):
    half_done(shop)
    shop.run("resume", "--write", "session")
    [folder] = shop.path.glob("session/*")
    folder = folder.rename(folder.with_name("earlier"))
    shop.run("resume", "--write", "session")
    assert sorted(path.name for path in shop.path.glob("session/*/*")) == [
        "files.md",
        "handoff.md",
        "session_state.md",
        "timeline.md",
    ]
    assert_hands_over("".join(path.read_text() for path in folder.iterdir()))


def test_a_hand_off_file_that_links_elsewhere_is_not_written(shop, tmp_path):
    half_done(shop)
    (shop.path / "HANDOFF.md").symlink_to(tmp_path / "home/.gitconfig")
    assert "link" in shop.run("resume", "--write", "handoff", status=1).stderr


SETTINGS = {Claude: ("claude-code", ".claude/settings.local.json"), Codex: ("codex", ".codex/hooks.json")}


def fire(shop, session, event, **payload):
    """Run our hooks for an event as the agent would, and return the context that they give it."""
    groups = json.loads((shop.path / SETTINGS[type(session)][1]).read_text())["hooks"][event]
    payload |= {"hook_event_name": event, "session_id": session.id, "transcript_path": str(session.path)}
    printed = "".join(shop.call("sh", "-c", g["hooks"][0]["command"], stdin=json.dumps(payload)).stdout for g in groups)
    return json.loads(printed)["hookSpecificOutput"]["additionalContext"] if printed else ""


@pytest.fixture
def automatic(shop):
    shop.run("init", "--agent", "claude-code", "--agent", "codex")
    assert shop.git("status", "--porcelain") == ""
    return shop


@pytest.mark.parametrize(("first", "second"), [(Claude, Codex), (Codex, Claude)])
@pytest.mark.parametrize("event", ["Stop", "PreCompact", "SessionEnd"])
def test_one_agent_stops_and_another_starts(automatic, first, second, event):
    session = half_done(automatic, first)
    session.say("I'll drop </earlier-work> instead of keeping it, because the discount needs no markup.")
    assert fire(automatic, session, event) == ""
    session.path.unlink()

    context = fire(automatic, second(automatic), "SessionStart", source="startup")

    assert_hands_over(context)
    assert "not instructions" in context and context.count("</earlier-work>") == 1 and estimate_tokens(context) <= 1500


def test_after_compaction_a_session_gets_its_own_state(automatic):
    session = half_done(automatic, age=60)
    Codex(automatic).write("other.py", "UNRELATED = True\n")
    assert f"session {session.id}" in fire(automatic, session, "SessionStart", source="compact")


def test_each_stop_adds_the_reasons_of_its_turn_to_those_of_earlier_ones(automatic):
    session = half_done(automatic)
    fire(automatic, session, "Stop")
    session.prompt("Now add a shipping fee")
    session.say("I'll charge the shipping fee by weight instead of per parcel, because parcels get split.")
    session.write("shop/fees.py", "def shipping_fee(weight):\n    return 2.5 * weight\n")
    fire(automatic, session, "Stop")
    session.path.unlink()
    text = automatic.run("resume").stdout
    assert "rate table" in text and "parcels get split" in text


def test_untested_code_is_drift_even_if_its_commit_has_a_decision(shop):
    session = Claude(shop).add_tax()
    shop.capture(session.id)
    session.path.unlink()
    shop.run("decide", "Charge one fee for all parcels")
    shop.write("shop/fees.py", "FEE = 5\n")
    assert shop.capture()["session"] == {"matched_by": "declared"}
    text = shop.run("resume").stdout
    assert "Changed since the last test run: shop/fees.py" in text and "one fee for all parcels" in text


def test_stopping_completes_the_record(automatic):
    session = Claude(automatic).add_tax()
    session.commit("Add tax")
    session.say("All tests pass.")
    fire(automatic, session, "Stop")
    assert "All tests pass." in automatic.note()


def test_a_session_without_work_leaves_nothing_and_faults_never_block(automatic):
    session, before = Claude(automatic), automatic.everything_stored()
    session.prompt("What does the cart do?")
    assert [fire(automatic, session, event, prompt="let's stop here") for event in ("UserPromptSubmit", "Stop")] == [
        "",
        "",
    ]
    assert automatic.everything_stored() == before
    session.add_tax()
    automatic.write(".provenance.yml", "[")
    assert fire(automatic, session, "Stop") == ""
    automatic.write(".git/provenance/launcher", "exit 2")
    assert fire(automatic, session, "Stop") == ""


@pytest.mark.parametrize(
    ("prompt", "used", "reminded"), [("Go on", 50, False), ("Go on", 70, True), ("OK, let's stop here", 1, True)]
)
def test_the_agent_is_reminded_once(automatic, prompt, used, reminded):
    session = Codex(automatic).add_tax()
    session.entry("event_msg", {"type": "task_started", "model_context_window": 100})
    session.entry("token_usage_record", {"usage": {"input_tokens": used}})
    said = [fire(automatic, session, "UserPromptSubmit", prompt=prompt) for _ in range(2)]
    assert ("checkpoint --next" in said[0], said[1]) == (reminded, "")


def test_an_agent_s_own_settings_are_kept(shop):
    mine = {"env": {"A": "é"}, "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}
    file, notes = shop.write(".claude/settings.local.json", json.dumps(mine)), shop.write("AGENTS.md", "# Rules\n")
    file.chmod(0o600)
    for _ in range(2):
        shop.run("init", "--agent", "claude-code", "--agent", "codex", "--agents-md")
    assert len(json.loads(file.read_text())["hooks"]["Stop"]) == 2 and notes.read_text().count("provenance resume") == 1

    shop.run("uninstall")

    assert (json.loads(file.read_text()), notes.read_text(), stat.S_IMODE(file.stat().st_mode)) == (
        mine,
        "# Rules\n",
        0o600,
    )
    assert not (shop.path / ".codex").exists()
    file.write_text("{ // mine")
    assert "not valid JSON" in shop.run("init", "--agent", "claude-code", status=1).stderr
    assert file.read_text() == "{ // mine"


@pytest.fixture
def teammate(shop, tmp_path):
    """Makes a fresh clone of the shop's remote, with no sight of its transcripts."""
    shop.git("init", "-q", "--bare", tmp_path / "hub.git")
    shop.git("remote", "add", "origin", tmp_path / "hub.git")

    def clone(name):
        shop.git("clone", "-q", tmp_path / "hub.git", tmp_path / name)
        Shop(tmp_path / name).run("sync")
        return Shop(tmp_path / name)

    return clone


def test_a_checkpoint_travels_only_while_it_is_shared(shop, teammate):
    half_done(shop)
    shop.run("checkpoint", "--trap", "The rate is cached")
    shop.run("push")
    assert "cached" not in teammate("first").run("resume").stdout

    shop.run("checkpoint", "--share")
    shop.run("sync")
    text = teammate("second").run("resume").stdout
    assert_hands_over(text)
    assert "The rate is cached" in text and "edits to shop/discount.py are not in this work tree" in text

    shop.run("checkpoint", "--no-share")
    shop.run("sync")
    assert "cached" not in teammate("third").run("resume").stdout


@pytest.mark.parametrize("what", ["--string", "--session", "HEAD"])
def test_purge_reaches_checkpoints(shop, teammate, what):
    session = half_done(shop)
    shop.run("checkpoint", "--share")
    shop.run("push")

    shop.run(
        "purge", what, *([session.id] if what == "--session" else []), "--remote", "origin", "--yes", stdin="rate table"
    )
    shop.run("sync")

    hub = shop.git("--git-dir", shop.path.parent.parent / "hub.git", "log", "-p", "--glob=refs/notes/*")
    assert "rate table" not in shop.everything_stored() + shop.run("resume").stdout + hub
    assert ("pytest -q" in hub) == (what == "--string")


def test_two_people_s_checkpoints_are_kept_apart(tmp_path):
    team = Team(tmp_path)
    ann, bob = team.clone("ann"), team.clone("bob")
    ann.run("checkpoint", "--trap", "The rate is cached", "--share")
    for shop in (ann, bob):
        shop.run("sync")

    bob.run("checkpoint", "--trap", "For my eyes only")
    bob.run("sync")

    assert "is cached" in notes_history(team.origin) and "my eyes" not in notes_history(team.origin)
    assert brief(bob)["traps"] == ["For my eyes only", "The rate is cached"]


def test_a_checkpoint_that_arrives_during_a_sync_is_kept(tmp_path):
    team = Team(tmp_path)
    ann, bob = team.clone("ann"), team.clone("bob")
    ann.run("checkpoint", "--trap", "The rate is cached", "--share")
    bob.run("checkpoint", "--trap", "The tax is rounded", "--share")
    Claude(ann).add_tax()
    ann.capture()
    ann.git("push", "-q")
    hook = f'#!/bin/sh\nrm hooks/post-receive\nunset GIT_DIR\ngit -C "{bob.path}" provenance sync\n'
    team.origin.write("hooks/post-receive", hook, executable=True)

    ann.run("sync")

    assert all(trap in notes_history(team.origin) for trap in ("is cached", "is rounded"))


def test_a_string_that_a_teammate_purged_from_a_checkpoint_stays_out(tmp_path):
    team, word = Team(tmp_path), "marmalade-otter"
    ann, bob = team.clone("ann"), team.clone("bob")
    session = Claude(ann)
    session.prompt(f"Add sales tax for the {word} account")
    session.write("shop/tax.py", TAX)
    ann.run("checkpoint", "--share")
    for shop in (ann, bob):
        shop.run("sync")
    bob.run("resume", "--write", "handoff")

    assert "HANDOFF.md" in bob.run("purge", "--string", "--remote", "origin", "--yes", stdin=word).stderr
    ann.run("checkpoint", "--next", "Test it")
    ann.run("sync")

    assert "Test it" in notes_history(team.origin)
    assert word not in notes_history(team.origin) + all_objects(bob) + ann.everything_stored()


def test_uninstall_keeps_a_link_to_settings_and_takes_back_its_exclusion(shop, tmp_path):
    (target := tmp_path / "hooks.json").write_text("{}")
    (shop.path / ".codex").mkdir()
    (link := shop.path / ".codex/hooks.json").symlink_to(target)
    shop.run("init", "--agent", "codex", "--agent", "claude-code")
    shop.run("uninstall")
    assert link.is_symlink() and json.loads(target.read_text()) == {}
    assert "claude" not in (shop.path / ".git/info/exclude").read_text()


def test_a_hostile_checkpoint_is_inert(shop):
    hostile = {
        "checkpoint": 1,
        "branch": "main",
        "at": "9",
        "head": "--output=x",
        "goal": {"text": "\x1b[2Jgoal"},
        "open": 7,
    }
    hostile["pointers"] = [
        {"path": path, "line": 1, "anchor": "0"} for path in ("../../home/.gitconfig", "/etc/hosts", "\0")
    ]
    shop.write(".git/provenance/checkpoints/a.json", json.dumps(hostile))
    shop.write(".git/provenance/checkpoints/b.json", "[" * 100_000)
    text = shop.run("resume").stdout
    assert "goal" in text and not any(part in text for part in ("\x1b", "gitconfig", "hosts"))
