"""Every local file has a kind and a version, is reported when it cannot be read, and goes when its time is up."""

import json
from pathlib import Path

import pytest
from harness import Claude, clock_ahead

from git_provenance.core import state_registry
from git_provenance.store.local_state import kind_of

DAY = 86400


def state(shop):
    return shop.path / ".git/provenance"


def findings(shop, check, *options):
    checks = json.loads(shop.run("doctor", *options, "--format", "json", status=None).stdout)["checks"]
    return [(each["status"], each["message"]) for each in checks if each["check"] == check]


def declared(shop):
    return [reason["text"] for reason in shop.record()["reasoning"] if reason["how"] == "declared"]


@pytest.fixture
def decision(hooked):
    """The file of a decision that waits for the next commit."""
    hooked.run("decide", "Keep the rate in one place")
    [path] = (state(hooked) / "decisions").iterdir()
    return path


def change(path, **keys):
    path.write_text(json.dumps(json.loads(path.read_text()) | keys))


def test_no_two_kinds_claim_one_path():
    for kind in state_registry.KINDS:
        assert kind_of(Path(kind.path.replace("*", "example"))) is kind


def test_every_json_entry_says_its_version(hooked, decision):
    session = Claude(hooked).add_tax()
    hooked.run("run", "--kind", "test", "--", "true")
    session.commit("Add tax")
    hooked.run("decide", "And another")
    hooked.run("checkpoint", session.id)
    hooked.run("purge", "--string", stdin="zebra-stripes-42")
    paths = list(state(hooked).rglob("*.json"))
    kinds = [kind_of(path.relative_to(state(hooked))) for path in paths]
    assert len(set(kinds)) >= 6
    assert [json.loads(p.read_text())[k.version_key] for p, k in zip(paths, kinds, strict=True)] == [
        kind.version for kind in kinds
    ]


def test_a_key_from_a_later_release_does_not_cost_a_decision(hooked, decision):
    change(decision, colour="blue")
    Claude(hooked).add_tax().commit("Add tax")
    assert declared(hooked) == ["Keep the rate in one place"]


@pytest.mark.parametrize("content", [b"", b"\0" * 50, b'{"text": "Keep', b"[]", b'{"text": "Keep the rate"}'])
def test_a_damaged_entry_is_set_aside_and_reported_and_the_commit_is_recorded(hooked, decision, content):
    decision.write_bytes(content)
    session = Claude(hooked).add_tax()
    assert f"{decision} is damaged" in hooked.commit_all(env=session.env).stderr
    assert hooked.record()["session"]["id"] == session.id
    [aside] = (state(hooked) / "unreadable").iterdir()
    assert aside.read_bytes() == content
    assert findings(hooked, "state") == [("warning", f"{aside} was damaged, so it was set aside unused.")]
    session.add_discount()
    assert hooked.commit_all(env=session.env).stderr == ""


def test_an_entry_of_a_later_version_is_reported_and_left_for_that_version(hooked, decision):
    change(decision, version=2)
    session = Claude(hooked).add_tax()
    assert "written by a later git-provenance" in hooked.commit_all(env=session.env).stderr
    assert decision.exists() and declared(hooked) == []
    assert [status for status, _ in findings(hooked, "state")] == ["warning"]


def test_doctor_finds_damage_that_no_command_has_met_and_moves_it_only_when_asked(hooked):
    Claude(hooked).add_tax().commit("Add tax")
    [stored_slice] = state(hooked).glob("slices/*/*")
    stored_slice.write_bytes(b"not gzip")
    assert findings(hooked, "state") == [("warning", f"{stored_slice} is damaged.")] and stored_slice.exists()
    assert findings(hooked, "state", "--fix")[0][0] == "fixed" and not stored_slice.exists()


def test_doctor_names_a_file_of_no_known_kind(hooked):
    assert [status for status, _ in findings(hooked, "state")] == ["ok"]
    stray = hooked.write(".git/provenance/later/kind.bin", "x")
    assert str(stray) in findings(hooked, "state")[0][1]
    stray.unlink()


def test_a_journal_tip_that_a_power_failure_zeroed_stops_nothing(hooked):
    session = Claude(hooked).add_tax()
    session.commit("Add tax")
    (state(hooked) / "journal/tip").write_bytes(b"\0" * 40)
    session.add_discount().commit("Add a discount")
    assert session.id in hooked.note() and session.id in hooked.note("HEAD~")


@pytest.mark.parametrize(("days", "left"), [(6, 3), (8, 2), (31, 1), (91, 0)])
def test_entries_go_when_their_kinds_lifetime_is_over_and_records_never_do(hooked, days, left):
    session = Claude(hooked).add_tax()
    session.commit("Add tax")
    names = ("relay-killed/commit-msg", "unreadable/old.json", "reminded/session")
    expiring = [hooked.write(f".git/provenance/{name}", "") for name in names]
    session.add_discount()
    hooked.capture(session.id, env=clock_ahead(days * DAY))
    assert sum(path.exists() for path in expiring) == left
    assert "sales tax" in hooked.run("show", "HEAD~", "--transcript").stdout


def test_uninstall_deletes_what_only_the_hooks_need_and_keeps_the_rest(hooked):
    session = Claude(hooked).add_tax()
    session.commit("Add tax")
    hooked.run("decide", "Keep the rate in one place")
    hooked.write(".git/provenance/logs/hooks.log", "old trouble\n")
    assert (state(hooked) / "cache").exists()
    hooked.run("uninstall")
    assert {"cache", "logs", "launcher"}.isdisjoint(path.name for path in state(hooked).iterdir())
    assert "sales tax" in hooked.run("show", "--transcript").stdout
    hooked.capture(session.add_discount().id)
    assert declared(hooked) == ["Keep the rate in one place"]


def test_kinds_that_share_a_top_folder_are_deleted_together_or_not_at_all():
    """Purge and uninstall delete that whole folder."""
    fates = {}
    for kind in state_registry.KINDS:
        fate = (kind.disposable, kind.purge == state_registry.DELETE)
        assert fates.setdefault(kind.path.split("/")[0], fate) == fate, kind.path


def test_a_damaged_note_of_a_purge_is_restored_or_else_stays(hooked):
    Claude(hooked).add_tax().commit("Add tax")
    hooked.run("purge", "HEAD")
    [removal] = state(hooked).glob("removed/*")
    removal.write_bytes(b"\0" * 16)
    assert "was purged" in hooked.run("show", status=1).stderr
    findings(hooked, "state", "--fix")
    assert json.loads(removal.read_text())["purged"]

    for path in (removal, state(hooked) / "spare/removed" / removal.name):
        path.write_bytes(b"\0" * 16)
    assert "was purged" in hooked.run("show", status=1).stderr
    problem = f"{removal} cannot be read, so some records stay local."
    assert findings(hooked, "state", "--fix") == [("problem", problem)] and removal.exists()


def test_one_record_that_cannot_be_finished_does_not_hold_up_the_others(hooked):
    session = Claude(hooked).add_tax()
    session.commit("Add tax")
    [waiting] = state(hooked).glob("unfinished/*")
    broken = waiting.with_name(f"{'0' * 40}.{'0' * 16}.json")
    broken.write_text(json.dumps(json.loads(waiting.read_text()) | {"looked": 10**400}))  # too large for a time
    session.say("All tests pass.")
    assert "not up to date yet" in hooked.run("show").stderr
    assert hooked.record()["verification"]["claims"][0]["backed"]
