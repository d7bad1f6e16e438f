"""Past commits get their records from the transcripts on disk."""

import json
import sys
import time

import pytest
from harness import DISCOUNT, FAILED, TAX, Claude, Codex

HOUR = 3600


def commit(shop, message, age):
    date = f"{int(time.time() - age)} +0000"
    shop.git("add", "-A")
    shop.git("commit", "-qm", message, env={"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date})
    return shop.head


def outcome(shop, *args):
    return json.loads(shop.run("backfill", "--format", "json", *args).stdout)["commits"][-1]


@pytest.mark.parametrize("agent", [Claude, Codex])
def test_each_commit_gets_its_own_slice_and_nothing_later(shop, agent):
    session = agent(shop, age=9 * HOUR).add_tax()
    tax = commit(shop, "Add tax", 8 * HOUR)
    session.age = 7 * HOUR
    session.add_discount().bash("pytest -q", FAILED, 1)
    discount = commit(shop, "Add discount", 6 * HOUR)
    shop.write("notes.txt", "Typed by a person.\n")
    mine = commit(shop, "Add notes", 5 * HOUR)

    assert "Would record 2 of 4 commits" in shop.run("backfill", "--dry-run").stdout
    assert not shop.everything_stored()
    assert "Recorded 2 of 4 commits" in shop.run("backfill").stdout

    first, second = shop.record(tax), shop.record(discount)
    assert (first["verification"]["status"], second["verification"]["status"]) == ("passed", "failed")
    assert second["session"]["first"] > first["session"]["last"] and "discount" in second["intent"]["goal"]["text"]
    assert shop.head == mine and "sales tax" in shop.run("why", "shop/tax.py:1").stdout
    stored = shop.everything_stored()
    assert "Add notes (left alone: no session made it" in shop.run("backfill", "--verbose").stdout
    assert shop.everything_stored() == stored


def test_sessions_do_not_pile_up_in_memory(shop):
    def peak():
        """In bytes."""
        script = "import tracemalloc as t; from git_provenance.cli import app, backfill; t.start(); "
        script += "app.run(['backfill', '-n']); print(t.get_traced_memory()[1])"
        *_, summary, size = shop.call(sys.executable, "-c", script).stdout.splitlines()
        assert summary.startswith("Would record 1 of")
        return int(size)

    def add_sessions(count):
        for _ in range(count):
            session = Claude(shop, age=7 * HOUR)
            session.say("a long remark " * 20_000)
            session.write("shop/discount.py", DISCOUNT)

    Claude(shop, age=9 * HOUR).add_tax()
    commit(shop, "Add tax", 8 * HOUR)
    add_sessions(10)
    few = peak()
    add_sessions(40)
    assert peak() - few < 10 * 280_000


def test_a_range_limits_it_and_the_rest_can_follow(shop):
    session = Claude(shop, age=9 * HOUR).add_tax()
    tax = commit(shop, "Add tax", 8 * HOUR)
    session.age = 7 * HOUR
    session.add_discount()
    commit(shop, "Add discount", 6 * HOUR)

    assert "Recorded 1 of 1 commit" in shop.run("backfill", "HEAD~1..").stdout
    shop.run("show", tax, status=1)
    shop.run("backfill")

    assert shop.record(tax)["process"]["files_written"] == ["shop/tax.py"]
    assert "range" in shop.run("backfill", "no-such-branch", status=2).stderr


def test_a_session_that_wrote_the_lines_afterwards_is_not_their_author(shop):
    session = Claude(shop, age=9 * HOUR)
    session.prompt("What does the cart do?")
    shop.write("shop/tax.py", TAX)
    commit(shop, "Add tax", 8 * HOUR)
    session.age = HOUR
    session.add_tax()
    assert outcome(shop)["sessions"] == []


def test_two_sessions_with_the_same_lines_leave_it_unsure(shop):
    first, second = Claude(shop, age=9 * HOUR).add_tax(), Codex(shop, age=8 * HOUR).add_tax()
    commit(shop, "Add tax", HOUR)
    found = outcome(shop)
    assert found["unsure"] and first.id[:8] in found["why"] and second.id[:8] in found["why"]
    assert "attach" in shop.run("backfill").stdout and not shop.everything_stored()


@pytest.mark.parametrize(("hours", "sure"), [(2, True), (72, False)])
def test_one_line_counts_only_if_it_is_fresh(shop, hours, sure):
    Claude(shop, age=hours * HOUR).write("shop/fee.py", "SHIPPING_FEE = lookup_fee('standard')\n")
    commit(shop, "Add the fee", HOUR)
    found = outcome(shop)
    assert (bool(found["sessions"]), found["unsure"]) == (sure, not sure)


def test_what_was_purged_or_is_elsewhere_is_not_made_again(shop):
    session = Claude(shop, age=9 * HOUR).add_tax()
    commit(shop, "Add tax", 8 * HOUR)
    shop.run("backfill")
    shop.run("purge", "HEAD")
    session.age = 7 * HOUR
    session.add_discount()
    commit(shop, "Add discount\n\nProvenance-Id: 0123456789abcdef", HOUR)

    assert "sync" in outcome(shop)["why"] and "sales tax" not in shop.everything_stored()
