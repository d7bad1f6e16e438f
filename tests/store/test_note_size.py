"""Notes past the limits: ours are cut and marked, and other people's are refused."""

import json

import pytest
import yaml
from harness import FAILED, Claude
from sharing.team import Team

from git_provenance.core.record import merge
from git_provenance.git.repository import Repo
from git_provenance.store import note_size, note_text
from git_provenance.store.notes import Store

FAILING = {"status": "failed", "checks": [{"kind": "test", "command": "pytest " + "a" * 2000, "result": "failed"}]}


def record(number=1, **keys):
    return {"provenance": 1, "id": f"{number:016x}", "revision": 1, "verification": FAILING, **keys}


def put(shop, text):
    shop.git("notes", "--ref=provenance", "add", "-f", "-C", shop.git("hash-object", "-w", "--stdin", stdin=text))


def nearly_full(start=100):
    return note_text.render(
        note_text.Note([{"provenance": 1, "id": f"{start + n:016x}", "revision": 1} for n in range(600)])
    )


def test_a_commit_whose_record_is_too_large_succeeds_and_is_marked(tmp_path):
    team = Team(tmp_path)
    ann, bob = team.clone("ann"), team.clone("bob")
    session = Claude(ann).add_tax()
    session.bash("pytest -q", FAILED, 1)
    large = ann.capture(session.id) | {"revision": 2, "open": [{"text": "x"}]}
    large["open"][0]["text"] *= note_text.LIMIT - len(note_text.render(note_text.Note([large]))) - 20
    put(ann, note_text.render(note_text.Note([large])))
    ann.run("amend", "-qm", "Reworded")  # the record now says where it came from, and no longer fits
    ann.run("push", "--yes")
    bob.git("pull", "-q")
    bob.run("sync")

    found = bob.record()
    assert (found["cut"], found["verification"]["status"], found["lines"]["by_agent"]) == (True, "failed", 3)
    assert "cut short" in bob.run("show").stderr
    assert "published 0 records" in ann.run("sync").stdout


def test_files_go_first_and_results_never():
    files = {f"file_{n}": [{"lines": "1", "at": 1, "hash": "f" * 16}] for n in range(30_000)}
    reasons = [{"text": f"Reason {n}"} for n in range(200)]
    whole = record(lines={"added": 30_000, "files": files}, reasoning=reasons, cleaned=["0" * 8], later=[1] * 2000)
    [cut] = note_text.parse(note_size.cut_to_fit(note_text.Note([whole])).decode()).records
    assert cut == whole | {"cut": True, "lines": {"added": 30_000, "files": dict([*files.items()][:1000])}}

    wordy = whole | {"reasoning": [{"text": "word " * 2**20}]}
    [cut] = note_text.parse(note_size.cut_to_fit(note_text.Note([wordy])).decode()).records
    assert cut["verification"] == FAILING and cut["reasoning"][0]["text"].endswith("…")


def test_a_cut_copy_of_a_pass_never_wins_over_a_later_failure():
    passed = record(verification={"status": "passed"}, open=[{"text": "x" * note_text.LIMIT}])
    [cut] = note_text.parse(note_size.cut_to_fit(note_text.Note([passed])).decode()).records
    assert all(merge([cut, later]) == [later] for later in (record(revision=2, x=n) for n in range(50)))


def test_a_record_that_no_cut_can_fit_waits_and_hides_nothing(shop):
    put(shop, nearly_full())
    store = Store(Repo.discover(shop.path))
    store.write(shop.head, [record(later="x" * note_text.LIMIT)])
    assert shop.note() == nearly_full().strip()
    assert len(store.journal.waiting()) == 1 and len(shop.records()) == 601


def test_two_notes_that_do_not_fit_together_stay_readable(tmp_path):
    team = Team(tmp_path)
    put(team.origin, theirs := nearly_full(5000))
    put(ann := team.clone("ann"), ours := nearly_full())
    assert "its note is full" in ann.run("sync", "--yes").stderr
    assert (ann.note(), team.origin.note()) == (ours.strip(), theirs.strip())


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("---\nprovenance: 1\nx: " + "x" * note_text.LIMIT, "larger than 4 MB"),
        ("---\nx: " + "[" * 1_000_000, "too intricate"),
        ("---\n{}\n" * 3000, "too intricate"),
        ("---\nx: " + "[" * 100, "nested more than 32"),
        ("---\n" + "- " * 20_000, "nested more than 32"),
    ],
    ids=["large", "many values", "many documents", "deep", "deep without brackets"],
)
def test_a_fetched_note_past_a_limit_is_refused_and_spoils_a_pass(tmp_path, text, said):
    team = Team(tmp_path)
    ann = team.clone("ann")
    Claude(ann).add_tax()
    assert ann.capture()["verification"]["status"] == "passed"
    ann.git("push", "-q")
    put(team.origin, text)
    ann.run("sync", "--fetch-only")

    assert said in ann.run("show").stderr
    assert json.loads(ann.run("log", "-n1", "--format", "json").stdout)["commits"][0]["status"] == "unknown"
    assert yaml.safe_load(ann.note())["verification"]["status"] == "passed"
