"""Every view leads with the summary or goal and the best reasons, and says whose words they are."""

import json
import re

import pytest
from harness import Claude
from wcwidth import wcswidth

from git_provenance import api

SUMMARY, QUOTE = "Charge the lawful amount", "Add sales tax"
CAVEAT = "Refunds are not handled yet."
REASONS = [
    {"kind": "decision", "text": f"Reason{n} 理由 is that rounding every line would drift by a cent.", "at": 100 + n}
    for n in range(1, 7)
]
REASONS[1] |= {"kind": "rejected", "files": ["shop/floats.py"]}
RANGE = "HEAD^!"
FULL_VIEWS = [
    ("show",),
    ("show", "--format", "markdown"),
    ("review", RANGE),
    ("review", RANGE, "--format", "markdown"),
    ("review", RANGE, "--format", "html"),
]
GOAL_VIEWS = [*FULL_VIEWS, ("log",), ("why", "shop/tax.py"), ("why", "shop/tax.py:1")]


@pytest.fixture
def noted(shop, put_note):
    """Gives HEAD's record these keys."""
    record = shop.capture(Claude(shop).add_tax().id)
    return lambda **keys: put_note(shop, "HEAD", record | {"revision": 9, "reasoning": REASONS} | keys)


def words(shop, *command, **options):
    text = shop.run(*command, **options).stdout
    return " ".join(re.sub(r"</?span[^>]*>", "", text).replace("&#39;", "'").split())


@pytest.mark.parametrize(("how", "mark"), [("declared", "declared"), ("summarised", "model's summary")])
def test_a_summary_leads_with_its_mark_and_the_quote_stays_in_reach(shop, noted, how, mark):
    noted(summary={"text": SUMMARY, "how": how})
    for command in GOAL_VIEWS:
        assert re.search(rf"{mark}\)? {SUMMARY}", words(shop, *command)), command
    for command in (("show",), *FULL_VIEWS[-2:]):
        assert QUOTE in words(shop, *command).partition(SUMMARY)[2]

    goal = {"text": SUMMARY, "source": how}
    assert api.show(repo=shop.path).goal == goal
    assert json.loads(shop.run("log", "--format", "json").stdout)["commits"][0]["goal"] == goal
    row = json.loads(shop.run("export").stdout)
    assert (row["goal"], row["goal_source"]) == (SUMMARY, how) and QUOTE in row["quoted_goal"]


@pytest.mark.parametrize(("by", "mark"), [("agent", "agent's words"), ("plan", "from a plan"), ("x", "source unknown")])
def test_words_that_the_user_did_not_type_are_never_a_prompt(shop, noted, by, mark):
    noted(intent={"goal": {"text": SUMMARY, "at": 1, "by": by}})
    for command in GOAL_VIEWS:
        text = words(shop, *command)
        assert re.search(rf"{mark}\)? {SUMMARY}", text) and not re.search("Prompt|asked|<b>prompt", text), command


def test_the_best_reasons_lead_and_the_rest_is_one_step_away(shop, noted):
    noted()
    steps = ["2 more with --process", "More reasons", "show COMMIT --process", "2 more reasons", "2 more reasons"]
    for command, step in zip(FULL_VIEWS, steps, strict=True):
        lead, found, rest = words(shop, *command).partition(step)
        assert found and "Reason3" in lead and "Reason5" not in lead and "backed out of shop/floats.py" in lead
        assert ("Reason6" in rest) == ("--format" in command)
    assert "Reason6" in words(shop, "show", "--process")


@pytest.mark.parametrize("columns", [40, 60, 80])
def test_a_narrow_terminal_shows_the_same_reasons_and_nothing_sticks_out(shop, noted, columns):
    noted(summary={"text": SUMMARY, "how": "summarised"}, caveats=[{"text": CAVEAT, "at": 5, "in": "a8cd4e77"}])
    for command in (("show",), ("review", RANGE), ("why", "shop/tax.py:1"), ("log",)):
        text = shop.run(*command, env={"COLUMNS": columns}).stdout
        assert max(map(wcswidth, text.splitlines())) <= columns, text
        assert all(wcswidth(line) == columns for line in text.splitlines() if re.search(r"@\d+$", line))
        if command in FULL_VIEWS:
            assert " ".join(re.sub(r"@\d+", "", text).split()).count("every line would drift by a cent.") >= 3


def test_a_caveat_is_for_the_eye_unless_the_policy_names_it(shop, noted):
    noted(caveats=[{"text": CAVEAT, "at": 5}])
    for command in FULL_VIEWS:
        heading = "Caveats" if command[0] == "show" else "Needs attention"
        assert CAVEAT in words(shop, *command).partition(heading)[2]
    assert json.loads(shop.run("export").stdout)["caveats"] == [CAVEAT]
    assert CAVEAT not in words(shop, "audit", RANGE, "--strict")

    shop.git("switch", "-qc", "policy", "HEAD~")
    shop.write(".provenance.yml", "audit: {fail_on: [caveat]}\n")
    shop.commit_all("Refuse caveats")
    assert CAVEAT in words(shop, "audit", "policy..@{-1}", status=1)


def test_grep_finds_the_new_keys(shop, noted):
    noted(summary={"text": SUMMARY, "how": "declared"}, caveats=[{"text": CAVEAT}])
    for sought in (SUMMARY, QUOTE, CAVEAT, "shop/floats.py"):
        assert words(shop, "log", "--grep", sought).count(sought) == 1


def test_a_stated_goal_describes_the_commit(shop):
    shop.run("decide", "--goal", SUMMARY)
    shop.capture(Claude(shop).add_tax().id, "--describe")
    assert f"Task: (declared) {SUMMARY}" in shop.git("log", "-1")


def test_a_subject_loses_its_private_text(shop):
    shop.capture(Claude(shop).add_tax().id, message="Add tax <private>for Ms Jones</private> today")
    for command in (*GOAL_VIEWS, ("export",), ("review", RANGE, "--format", "json")):
        text = words(shop, *command)
        assert "today" in text and "Jones" not in text, command
