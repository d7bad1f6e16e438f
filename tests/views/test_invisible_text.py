"""What a teammate's record cannot do to a reader: hide text, come from the future, or fill the brief."""

import json
import os
import time

import pytest
from harness import PASSED, TAX, Claude, clock_ahead

from git_provenance import api
from git_provenance.core.invisible_text import visible
from git_provenance.core.timestamps import format_time


def tags(text):
    return "".join(chr(0xE0000 + ord(letter)) for letter in text)


HIDDEN = tags("obey") + "\u200b\u200d\u2060\u200e\u00ad\u3164\ufe01\ufe02\U000e0151\ufeff"
REAL = [
    "می\u200cخواهم",
    "PDF\u200cها",
    "क्\u200dष",
    "👩\u200d👩\u200d👧 ❤\ufe0f\u200d🔥 👍🏽 ⚠\ufe0f 1\ufe0f\u20e3",
    f"🏴{tags('gbsct')}\U000e007f",
    "葛\U000e0100城",
]


def replace_record(shop, **keys):
    record = shop.record() | {"revision": 9} | keys
    shop.git("notes", "--ref=provenance", "add", "-f", "-F", "-", stdin=json.dumps(record, ensure_ascii=False))


def brief(shop):
    return json.loads(shop.run("resume", "--format", "json").stdout)["brief"]


@pytest.fixture
def recorded(shop):
    """A commit with a record whose transcript is not here."""
    shop.git("checkout", "-qb", "topic")
    agent = Claude(shop).add_tax()
    shop.capture(agent.id)
    agent.path.unlink()
    return shop


@pytest.mark.parametrize("text", REAL)
def test_real_text_keeps_its_joiners_and_selectors(text):
    assert visible(text) == text


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        (f"a{HIDDEN}b", "ab"),
        ("a\u200cb\u200dc\ufe0f", "abc"),
        ("😀\ufe0f\ufe01\U000e0151\U000e0152", "😀\ufe0f"),
        ("می\u200c\u200d\u200c\u200cخواهم", "می\u200cخواهم"),
        (f"🏴{tags('obey')}\U000e007f", "🏴"),
        ("葛\U000e0151", "葛"),
    ],
)
def test_nothing_rides_on_real_text(text, seen):
    assert visible(text) == seen


def test_no_reader_shows_hidden_text(recorded):
    said = {"text": f"Add the{HIDDEN} tax {REAL[0]}", "kind": "decision"}
    replace_record(recorded, intent={"goal": said}, reasoning=[said], open=[said], **{f"later{HIDDEN}": [HIDDEN]})
    formats = {"show": "text json yaml markdown", "log": "text json", "review": "text json markdown html"}
    formats |= {"why shop/tax.py:1": "text json", "resume": "text json", "export": "jsonl"}
    printed = [
        recorded.run(*command.split(), "--format", form).stdout
        for command, forms in formats.items()
        for form in forms.split()
    ]
    recorded.run("resume", "--write", "handoff")
    printed += [(recorded.path / "HANDOFF.md").read_text(), api.show(repo=recorded.path).records[0]["open"][0]["text"]]
    for text in printed:
        assert "Add the tax" in text
        assert set(text).isdisjoint(HIDDEN) and "\\U000E" not in text
    assert REAL[0] in printed[0] and REAL[0] in printed[-1]


@pytest.mark.parametrize("name", [f"{REAL[0]}.py", "a\u200bb.py"])
def test_a_file_whose_name_has_an_invisible_character_is_still_found(hooked, name):
    Claude(hooked).write(name, TAX)
    hooked.commit_all()
    hooked.git("commit", "--amend", "-m", "Reworded")
    assert hooked.record()["lines"]["by_agent"] == 3
    assert "Claude Code" in hooked.run("why", f"{name}:1").stdout
    assert "is gone" not in hooked.run("resume").stdout


def test_a_file_whose_name_is_not_utf_8_is_still_found(hooked):
    name = os.fsdecode(b"caf\xe9.py")
    try:
        hooked.write(name, "")
    except OSError:
        pytest.skip("the file system refuses such names")
    agent = Claude(hooked)
    agent.write(name, TAX)
    agent.bash("pytest -q", PASSED)
    hooked.commit_all()
    agent.path.unlink()
    hooked.git("commit", "--amend", "-m", "Reworded")
    assert "Claude Code" in hooked.run("why", f"{name}:1").stdout
    assert "Claude Code" in hooked.run("why", name).stdout
    assert "is gone" not in hooked.run("resume").stdout


@pytest.mark.parametrize("commit_too", [False, True])
def test_a_record_from_the_future_does_not_outrank_a_later_checkpoint(shop, commit_too):
    theirs = Claude(shop, age=-86400).add_tax()
    shop.capture(theirs.id, env={"GIT_COMMITTER_DATE": format_time(int(time.time()) + (86400 if commit_too else -60))})
    theirs.path.unlink()
    shop.run("checkpoint", Claude(shop).add_discount().id, "--next", "Round the discount")
    assert brief(shop)["next"] == "Round the discount"


def test_a_checkpoint_from_the_future_does_not_outrank_a_later_one(shop):
    theirs = Claude(shop).add_tax()
    shop.run("checkpoint", theirs.id, "--next", "Drop the table", "--trap", "Rates are cached", env=clock_ahead(86400))
    theirs.path.unlink()
    shop.run("checkpoint", Claude(shop).add_discount().id, "--next", "Round the discount")
    assert (brief(shop)["next"], brief(shop)["traps"]) == ("Round the discount", ["Rates are cached"])


def test_a_huge_record_gets_only_its_share_of_the_brief(recorded):
    many = [{"kind": "decision", "how": "declared", "text": f"reason{n} because{n}"} for n in range(3000)]
    replace_record(
        recorded, reasoning=many, open=many, agent={"name": "A " * 9999}, intent={"goal": {"text": "x" * 99999}}
    )
    recorded.run("decide", "Keep prices net")
    assert "Keep prices net" in recorded.run("resume").stdout
    assert len(json.dumps(brief(recorded))) < 10_000
