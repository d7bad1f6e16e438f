"""`decide --goal` and `edit --goal`."""

import json

import pytest
from harness import Claude, Codex, github_token, random_text
from sharing.team import Team, work

GOAL = "Charge what the tax office expects"
OTHER = "Bill the lawful amount"


def goals(shop, revision="HEAD"):
    summaries = [record.get("summary") for record in shop.records(revision)]
    assert all(summary["how"] == "declared" for summary in summaries if summary)
    return [summary and summary["text"] for summary in summaries]


def test_the_latest_goal_goes_with_the_next_commit_only(hooked):
    session = Claude(hooked).add_tax()
    assert "the goal will go" in hooked.run("decide", "--goal", OTHER).stderr
    assert "the goal and 1 decision will" in hooked.run("decide", "Round once", "--goal", GOAL).stderr
    hooked.run("decide", "Keep cents")
    assert GOAL in hooked.run("preview").stdout

    session.commit("Add tax")
    session.say("Done: the tax is rounded once, because rounding each line would drift.")
    session.add_discount().commit("Add discount")

    assert (goals(hooked, "HEAD~"), goals(hooked)) == ([GOAL], [None])
    record = hooked.record("HEAD~")
    assert record["revision"] > 1 and "sales tax" in record["intent"]["goal"]["text"]
    assert [r["text"] for r in record["reasoning"] if r["how"] == "declared"] == ["Round once", "Keep cents"]


def test_a_goal_waits_on_its_branch_and_gives_a_hand_made_commit_a_record(hooked):
    hooked.git("branch", "side")
    hooked.run("decide", "--goal", GOAL)
    for branch, expected in (("side", []), ("-", [GOAL])):
        hooked.git("switch", branch)
        hooked.write("notes.txt", branch)
        hooked.commit_all()
        assert goals(hooked) == expected
    assert "reasoning" not in hooked.record()


def test_clear_drops_the_goal(hooked):
    hooked.run("decide", "--goal", GOAL)
    assert "dropped the goal" in hooked.run("decide", "--clear").stderr
    Claude(hooked).add_tax().commit("Add tax")
    assert goals(hooked) == [None]


@pytest.mark.parametrize(
    "args",
    [
        ("decide", "--goal", " "),
        ("decide", "--goal", "x" * 1001),
        ("decide", "--goal", GOAL, "--because", "it is the law"),
        ("edit", "--goal", "x" * 1001),
        ("edit", "--goal", GOAL, "--drop", "1"),
    ],
)
def test_usage_errors(shop, args):
    shop.run(*args, status=2)


def test_a_goal_is_refused_where_it_would_not_be_recorded(shop):
    assert "has no record" in shop.run("edit", "--goal", GOAL, status=1).stderr
    shop.write(".provenance.yml", "layers: [verification]\n")
    assert "intent" in shop.run("decide", "--goal", GOAL, status=2).stderr


def test_a_goal_is_scrubbed(hooked):
    token, password = github_token(), random_text(14)
    session = Claude(hooked).add_tax()
    session.bash("cat .env", f"DB_PASSWORD={password}")
    hooked.run("decide", "--goal", f"Replace {token} and {password}")
    assert token not in hooked.everything_stored()
    session.commit("Add tax")
    hooked.run("edit", "--goal", f"Retire {token} and {password} <private>for Ms Jones</private>")
    assert goals(hooked)[0].startswith("Retire [REDACTED")
    assert not any(secret in hooked.everything_stored() for secret in (token, password, "Jones"))


@pytest.mark.parametrize("was_edited", [False, True])
def test_a_goal_survives_amend_and_rebase_until_another_is_stated(hooked, was_edited):
    hooked.git("branch", "base")
    session = Claude(hooked).add_tax()
    hooked.run("decide", "--goal", GOAL)
    hooked.commit_all("Add tax")
    if was_edited:
        hooked.run("edit", "--drop", "1")

    session.add_discount()
    hooked.git("add", "-A")
    hooked.git("commit", "--amend", "--no-edit")
    assert goals(hooked) == [GOAL]

    hooked.run("decide", "--goal", OTHER)
    hooked.git("commit", "--amend", "-m", "Add tax and discounts")
    assert goals(hooked) == [OTHER]

    hooked.run("decide", "--goal", "Price orders fully")
    session.write("shop/fees.py", "def fees(order):\n    return order.lookup_fees()\n")
    hooked.git("add", "-A")
    hooked.git("commit", "--amend", "--no-edit")
    hooked.git("switch", "base")
    hooked.write("notes.txt", "more\n")
    hooked.commit_all()
    hooked.git("switch", "-")
    hooked.git("rebase", "base")
    assert goals(hooked) == ["Price orders fully"]


def test_the_goal_is_that_of_every_record_and_can_be_corrected_and_removed(hooked):
    Claude(hooked).add_tax()
    Codex(hooked).add_discount()
    hooked.run("decide", "--goal", GOAL)
    hooked.commit_all()
    assert goals(hooked) == [GOAL, GOAL]

    hooked.run("edit", "HEAD", "--goal", OTHER)
    assert goals(hooked) == [OTHER, OTHER]
    assert "Nothing was changed" in hooked.run("edit", "--goal", OTHER).stdout
    hooked.run("edit", "--goal", "")
    assert goals(hooked) == [None, None]
    assert all("goal" in record["intent"] and "edited" not in record for record in hooked.records())


def test_a_correction_reaches_a_teammate_after_drops_and_purges(tmp_path):
    team = Team(tmp_path)
    author = team.clone("author")
    work(author, "fees", "Add the fees module for customer Zebulon Quartermaine")
    author.git("push", "-q")
    author.run("sync", "--yes")
    teammate = team.clone("teammate")
    teammate.run("sync", "--yes")
    teammate.run("purge", "--string", "--remote", "origin", "--yes", stdin="Zebulon Quartermaine")
    author.run("sync", "--yes")

    for editor, reader, goal in ((author, teammate, GOAL), (teammate, author, OTHER), (author, teammate, "")):
        editor.run("edit", "--goal", goal)
        for clone in (editor, reader, editor):
            clone.run("sync", "--yes")
        assert goals(editor) == goals(reader) == [goal or None]
        if goal == GOAL:
            author.run("edit", "--drop", "1")
            for clone in (author, teammate):
                clone.run("sync", "--yes")

    author.run("edit", "--goal", "Bill Zebulon Quartermaine")
    assert "Zebulon" not in json.dumps(author.records())


def test_dropped_words_do_not_come_back_as_a_goal(shop):
    work(shop, "fees", "Add the fees module before the auditors arrive on Monday")
    shop.run("edit", "--drop", "1")
    refused = shop.run("edit", "--goal", "Add the fees module before the auditors arrive", status=1)
    assert "other words" in refused.stderr and "auditors" not in shop.everything_stored()
