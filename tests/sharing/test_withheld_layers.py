"""The layers that are off on the day of publishing stay home, and stay whole there."""

import json

import pytest
from harness import FAILED, PASSED, TAX, Claude
from sharing.team import all_objects, notes_history, work

from git_provenance.core.record import LAYERS, merge
from git_provenance.sharing.withheld_layers import publishable_record
from git_provenance.store.removals import text_hash

WORDS = {
    "intent": ["Initech", "Globex"],
    "reasoning": ["Hooli", "Umbrella", "Wonka"],
    "process": ["ledger_notes"],
    "verification": ["3 passed"],
}


def full_session(shop):
    session = Claude(shop)
    shop.write("ledger_notes.txt", "Nothing yet\n")
    shop.commit_all()
    session.prompt("Add sales tax of 20% to the order total for the Initech merger")
    session.tool("TodoWrite", {"todos": [{"content": "Tell Globex about the tax", "status": "pending"}]})
    session.read("ledger_notes.txt")
    session.assistant({"type": "thinking", "thinking": "Umbrella wants this done by Friday."})
    session.say("I'll round once at the end instead of per item, because Hooli rounds each item and loses cents.")
    session.write("shop/tax.py", TAX)
    session.bash("pytest -q", PASSED)
    session.say("All tests pass for Wonka.")
    shop.capture(session.id)
    return session


def turn_off(shop, *layers):
    shop.write(".provenance.yml", f"layers: [{', '.join(each for each in LAYERS if each not in layers)}]\n")


def tips(team):
    return team.origin.git("for-each-ref", "refs/notes")


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_that_is_off_leaves_in_no_record_transcript_or_checkpoint(team, layer):
    ann = team.clone("ann")
    full_session(ann)
    ann.run("checkpoint", "--share", "--next", "Round the discount")
    whole = ann.record()
    turn_off(ann, layer)

    ann.run("push", "--transcripts")

    sent = notes_history(team.origin)
    for name, words in WORDS.items():
        assert [word in sent for word in words] == [name != layer] * len(words), name
    assert "Round the discount" in sent
    before = tips(team)
    assert "received 0 records, published 0 records." in ann.run("sync", "--transcripts").stdout
    assert tips(team) == before and ann.record() == whole
    assert "Initech" in ann.run("resume").stdout


def test_clones_with_different_policies_settle_and_a_wider_policy_sends_the_rest(team):
    ann, bob = team.clone("ann"), team.clone("bob")
    full_session(ann)
    whole = ann.record()
    turn_off(ann, "intent")
    turn_off(bob, "reasoning")
    ann.run("push")
    bob.git("pull", "-q")
    before = tips(team)
    for shop in (bob, ann, bob):
        shop.run("sync")
    assert tips(team) == before and "intent" not in bob.record()

    turn_off(ann)
    for shop in (ann, bob):
        shop.run("sync")
    assert bob.record() == ann.record() == whole


def test_the_author_keeps_the_layers_when_a_teammate_revises_the_thinner_copy(team):
    ann, bob = team.clone("ann"), team.clone("bob")
    full_session(ann)
    turn_off(ann, "intent")
    ann.run("push")
    bob.git("pull", "-q")
    bob.run("sync")
    pytest_program = bob.write("../pytest", "#!/bin/sh\necho '1 failed in 0.1s'\nexit 1\n", executable=True)
    bob.run("run", "--", pytest_program, "-q", status=None)
    bob.run("sync")
    before = tips(team)

    for shop in (ann, bob, ann):
        shop.run("sync")

    assert ann.record()["verification"]["status"] == "failed" and "Initech" in json.dumps(ann.record())
    assert tips(team) == before and "Initech" not in all_objects(team.origin)


@pytest.mark.parametrize("cleaning", [("edit", "--drop", "2"), ("purge", "--string")])
def test_the_author_keeps_the_layers_through_their_own_edit_or_purge(team, cleaning):
    ann = team.clone("ann")
    full_session(ann)
    turn_off(ann, "intent")
    ann.run("push")
    ann.run(*cleaning, stdin="loses cents")
    assert "Initech" in json.dumps(ann.record())
    ann.run("sync")
    assert "Initech" in json.dumps(ann.record()) and "Initech" not in all_objects(team.origin)


def test_a_withheld_failure_does_not_leave_the_commit_passed(team):
    ann = team.clone("ann")
    passing = Claude(ann).add_tax()
    ann.capture(passing.id)
    ann.run("push")
    failing = Claude(ann).add_discount()
    failing.bash("pytest -q", FAILED, 1)
    ann.run("attach", failing.id)
    turn_off(ann, "verification")
    ann.run("sync")

    bob = team.clone("bob", "sync")
    assert len(bob.records()) == 2 and "test_rounding" not in notes_history(team.origin)
    assert json.loads(bob.run("log", "-n", "1", "--format", "json").stdout)["commits"][0]["status"] != "passed"


def test_a_policy_that_only_the_remote_has_yet_applies(team):
    ann, bob = team.clone("ann"), team.clone("bob")
    ann.git("switch", "-qc", "topic")
    work(ann, "tax", "Add the tax module for the Initech merger")
    turn_off(bob, "intent")
    bob.commit_all()
    bob.git("push", "-q")
    assert "published 1 record" in ann.run("push").stdout
    assert "Initech" not in notes_history(team.origin)


def test_a_thinner_copy_loses_to_its_whole_one_and_beats_an_earlier_revision():
    for number in range(200):
        old = {"provenance": 1, "id": f"{number:016x}", "revision": 1, "summary": {"text": "For Initech"}}
        whole = old | {"revision": 2, "caveats": [{"text": "Initech is untested"}], "reasoning": 7}
        thin = publishable_record(whole, ["process"], [])
        assert "Initech" not in json.dumps(thin)
        assert merge([thin, whole]) == [whole] and merge([thin, old]) == [thin]


@pytest.mark.parametrize("cleaning", [("edit", "--drop", "1"), ("purge", "--string")])
@pytest.mark.parametrize("rebased", [False, True])
def test_the_author_keeps_the_layers_when_a_teammate_cleans_the_thinner_copy(team, cleaning, rebased):
    ann, bob = team.clone("ann", "init"), team.clone("bob")
    session = Claude(ann)
    session.prompt("Add sales tax of 20% to the order total for the Initech merger")
    session.write("shop/tax.py", TAX)
    ann.run("decide", "Round once", "--because", "Hooli loses cents", env=session.env)
    ann.capture(session.id)
    turn_off(ann, "intent")
    ann.run("push")
    published = ann.head
    if rebased:
        ann.git("rebase", "-q", "--force-rebase", "--reset-author-date", "HEAD~", env={"GIT_COMMITTER_NAME": "Other"})
    bob.git("pull", "-q")
    bob.run("sync")
    bob.run(*cleaning, stdin="Hooli loses")
    bob.run("sync")

    for shop in (ann, bob, ann):
        shop.run("sync")

    before = tips(team)
    assert all("Initech" in ann.note(commit) and "Hooli" not in ann.note(commit) for commit in (published, "HEAD"))
    for shop in (ann, bob):
        assert "received 0 records, published 0 records." in shop.run("sync").stdout
    assert tips(team) == before and "Initech" not in all_objects(team.origin)


def test_an_edit_publishes_no_hash_of_a_withheld_text(team):
    ann = team.clone("ann")
    full_session(ann)
    goal = ann.record()["intent"]["goal"]["text"]
    turn_off(ann, "intent")
    ann.run("edit", "--drop", "2")
    ann.run("push")
    before = tips(team)
    assert "received 0 records, published 0 records." in ann.run("sync").stdout
    assert '"kept"' in all_objects(team.origin) and text_hash(goal) not in all_objects(team.origin)
    assert tips(team) == before and goal in ann.note()
