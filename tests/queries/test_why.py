"""From a line to its reason."""

import json

import pytest
from harness import PASSED, TAX, Claude, Codex


@pytest.fixture
def history(hooked):
    """Two prompts in one commit; then a rename, a formatter, another agent and a person."""
    session = Claude(hooked).add_tax()
    session.prompt("Books must be exempt from the tax")
    session.say("I'll pass a flag instead of a second function, because callers already know the category.")
    session.edit(
        "shop/tax.py", "def with_tax(amount):\n", "def with_tax(amount, exempt):\n    if exempt: return amount\n"
    )
    session.bash("pytest -q", PASSED)
    hooked.commit_all("Add tax")
    hooked.git("mv", "shop/tax.py", "shop/levy é.py")
    hooked.commit_all("Rename")
    text = "# By hand\n" + (hooked.path / "shop/levy é.py").read_text().replace("    ", "\t")
    hooked.write("shop/levy é.py", text)
    hooked.commit_all("Reformat")
    other = Codex(hooked)
    other.prompt("Add a helper for the net amount")
    other.write("shop/net.py", "def net(gross):\n    return gross / 1.2\n")
    hooked.write("shop/levy é.py", text.replace("0.2", "0.21"))
    hooked.commit_all("Net, and a new rate")
    return hooked


def why(shop, place, **options):
    return json.loads(shop.run("why", place, "--format", "json", **options).stdout)["origins"]


def test_a_line_leads_to_its_prompt_reason_and_checks_through_a_rename_and_a_formatter(history):
    [origin] = why(history, "levy é.py:6", cwd="shop")
    assert (origin["subject"], origin["prompt"]["text"]) == ("Add tax", "Books must be exempt from the tax")
    assert any("pass a flag" in reason["text"] for reason in origin["reasoning"][:2])
    assert origin["verification"]["status"] == "passed"

    [origin] = why(history, "shop/levy é.py:7")
    assert origin["prompt"]["text"].startswith("Add sales tax") and "round once" in origin["reasoning"][0]["text"]
    assert "3 passed" in history.run("why", "shop/levy é.py:7").stdout


def test_a_line_that_a_person_changed_says_so_and_gives_its_origin(history):
    shown = history.run("why", "shop/levy é.py:2").stdout
    assert f"Last changed in {history.head[:7]}" in shown and "Add sales tax" in shown


def test_a_file_lists_the_decisions_that_shaped_it(history):
    assert [origin["subject"] for origin in why(history, "shop/levy é.py")] == ["Add tax"]
    assert "pass a flag" in history.run("why", "shop/levy é.py").stdout


def test_blame_marks_agents_and_leaves_the_rest_unclaimed(history):
    history.write("shop/levy é.py", (history.path / "shop/levy é.py").read_text() + "uncommitted = \x1b[2J\n")
    lines = json.loads(history.run("blame", "shop/levy é.py", "--format", "json").stdout)["lines"]
    assert [line["agent"] for line in lines if line["text"]] == [None, None, *["Claude Code"] * 3, None]
    assert lines[-1]["commit"] is None
    assert "Codex 1  def net" in history.run("blame", "shop/net.py").stdout
    assert "\x1b" not in history.run("blame", "shop/levy é.py").stdout


@pytest.mark.parametrize(
    ("place", "status", "cause"),
    [
        ("shop/cart.py:1", 1, "Open the shop"),
        ("shop/cart.py", 1, "has a record"),
        ("shop/cart.py:99", 2, "only 2 lines"),
        ("shop/cart.py:0", 2, "invalid line number"),
        ("missing.py", 2, "missing.py"),
        ("shop/tax.py:1", 2, "tracked file"),
        ("../outside.py", 2, "outside"),
    ],
)
def test_places_without_an_answer(shop, place, status, cause):
    shop.write("shop/tax.py", TAX)
    assert cause in shop.run("why", place, status=status).stderr
