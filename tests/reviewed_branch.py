"""Fixtures for the tests of readers: a branch with every kind of commit, and notes that others wrote."""

import json

import pytest
from harness import FAILED, PASSED, Claude, Codex


def build_branch(shop):
    """A branch with a passed, a stale, a failed, a hand-made and an unrecorded commit, in that order."""
    shop.git("switch", "-qc", "feature")
    session = Claude(shop)
    session.prompt("Add sales tax of 20% to the order total")
    session.say("I'll round once at the end instead of per item, because rounding each item loses cents.")
    session.write("shop/tax.py", "RATE = 0.2\n\n\ndef with_tax(amount):\n    return amount * (1 + RATE)\n")
    session.bash("pytest -q", FAILED, 1)
    session.say("Patching the last line, marker-beyond-the-record.")
    session.edit("shop/tax.py", "    return amount * (1 + RATE)", "    return round(amount * (1 + RATE), 2)")
    session.bash("pytest -q", PASSED)
    shop.capture(session.id, message="Add tax")

    session = Claude(shop).add_discount()
    session.bash("pytest -q", PASSED)
    session.prompt("Never let the discount go above 50 percent")
    session.write("shop/limits.py", "def capped(percent):\n    return min(percent, 50)\n")
    session.say("All tests pass.")
    shop.capture(session.id, message="Add discounts")

    session = Codex(shop)
    session.prompt("Charge for shipping by the weight of the parcel")
    session.write("shop/shipping.py", "def shipping(kilos):\n    return 3 + kilos * 0.5\n")
    session.bash("pytest -q", FAILED, 1)
    shop.capture(session.id, message="Add shipping")

    shop.write("README.md", "# Shop\n\nOpen daily.\n")
    shop.commit_all("Say when we open")
    shop.write("shop/vouchers.py", "VOUCHERS = {}\n")
    shop.commit_all("Add vouchers\n\nCo-Authored-By: Claude <noreply@anthropic.com>")


@pytest.fixture
def branch(shop, tmp_path_factory):
    """Captured once and then copied, which is much quicker."""
    kept = tmp_path_factory.getbasetemp() / "review-branch"
    if not kept.exists():
        build_branch(shop)
        shop.call("cp", "-a", shop.path, kept)
    else:
        shop.call("sh", "-c", 'rm -rf .git && cp -a "$0/." .', kept)
    return shop


@pytest.fixture
def put_note():
    """Replaces a commit's note with text, or with records."""

    def put(shop, revision, *content):
        text = "".join(each if isinstance(each, str) else f"---\n{json.dumps(each)}\n...\n" for each in content)
        blob = shop.git("hash-object", "-w", "--stdin", stdin=text)
        shop.git("notes", "--ref=provenance", "add", "-f", "-C", blob, revision)
        shop.call("rm", "-rf", ".git/provenance")  # as in a teammate's clone, which has no journal

    return put
