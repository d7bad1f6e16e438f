"""All that format 1 stored, in notes and under .git/provenance, opens whole.

The fixture was written by the release of that format, and must never be changed. Its branch has one commit for each
state that a record can be in, and a decision, a run and a checkpoint wait for the next.
"""

import json
import os
import shutil
from pathlib import Path

import pytest
from harness import FIXTURES, Claude, Shop

STORED = FIXTURES / "format-1"
STORED_RECORD, PURGED, UNFINISHED, IN_JOURNAL, AS_DRAFT = (f"HEAD~{back}" for back in (4, 3, 2, 1, 0))


@pytest.fixture
def old(tmp_path):
    shop = Shop(tmp_path / "shop")
    shop.path.mkdir()
    shop.git("init", "-q")
    shop.git("fast-import", "--quiet", stdin=(STORED / "history.fast-import").read_bytes())
    shop.git("reset", "-q", "--hard")
    shop.write("shop/fees.py", "FEE = 2\n")
    state = shutil.copytree(STORED / "provenance", shop.path / ".git/provenance", copy_function=shutil.copy)
    [transcript] = (Path(shutil.copy(path, Claude(shop).path.parent)) for path in STORED.glob("*.jsonl"))
    for path in (transcript, *state.glob("drafts/*")):
        path.write_text(path.read_text().replace("@SHOP@", str(shop.path)))
    [waiting] = state.glob("unfinished/*")
    os.utime(transcript, (json.loads(waiting.read_text())["looked"] + 60,) * 2)
    return shop


def test_doctor_can_read_every_file(old):
    checks = json.loads(old.run("doctor", "--format", "json", status=None).stdout)["checks"]
    assert [each["status"] for each in checks if each["check"] == "state"] == ["ok"]


@pytest.mark.parametrize(
    ("revision", "goal"),
    [(STORED_RECORD, "Add sales tax"), (IN_JOURNAL, "Refund an order"), (AS_DRAFT, "Let customers add a tip")],
)
def test_a_record_opens_with_its_slice(old, revision, goal):
    record = old.record(revision)
    assert record["intent"]["goal"]["text"].startswith(goal) and record["verification"]["status"] == "passed"
    assert "3 passed" in old.run("show", revision, "--transcript").stdout
    assert record["id"] in old.note(revision)


def test_an_unfinished_record_gets_its_closing_message(old):
    [claim] = old.record(UNFINISHED)["verification"]["claims"]
    assert "All tests pass" in claim["text"] and claim["backed"]


def test_what_was_purged_stays_out(old):
    assert "purged" in old.run("show", PURGED, status=1).stderr
    assert old.run("scrub", stdin="a zebra-stripes-42 b\n").stdout == "a [REDACTED:purged] b\n"


def test_the_checkpoint_is_resumed(old):
    [checkpoint] = STORED.glob("provenance/checkpoints/*")
    assert "Wire the fee into the cart" in old.run("resume", json.loads(checkpoint.read_text())["session"]).stdout


def test_the_decision_and_the_run_go_with_the_next_commit(old):
    record = old.capture(message="Add a fee")
    assert [reason["text"] for reason in record["reasoning"]] == ["Keep the fee in one constant", "A table of fees"]
    assert record["verification"]["status"] == "passed"
