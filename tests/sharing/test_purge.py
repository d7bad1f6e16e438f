"""What is purged or edited out stays out."""

import json

import pytest
from harness import random_text
from sharing.team import all_objects, notes_history, work

from git_provenance.git.repository import Repo
from git_provenance.scrub.fingerprints import Fingerprints
from git_provenance.scrub.scrubber import Scrubber
from git_provenance.store.notes import Store

WORD = "marmalade" + "-otter"  # no scrubber would know it for a secret
PROMPT = f"Add the tax module for the {WORD} account"


def copy_to_new_commit(shop, record, monkeypatch):
    shop.git("commit", "-q", "--allow-empty", "-m", "A copy")
    monkeypatch.chdir(shop.path)
    Store(Repo.discover()).write(shop.head, [record])


@pytest.mark.parametrize("how", ["rev", "session", "string"])
def test_a_purge_reaches_everything_and_a_teammate_cannot_undo_it(team, monkeypatch, how):
    ann = team.clone("ann")
    session = work(ann, "tax", PROMPT)
    ann.run("push", "--transcripts")
    bob = team.clone("bob", "sync")
    newer = bob.record() | {
        "revision": 9,
        "open": [{"text": f"Ask about {WORD}"}],
        "verification": {"status": "failed"},
    }
    copy_to_new_commit(bob, newer, monkeypatch)

    what = {"rev": ["HEAD"], "session": ["--session", session.id[:8]], "string": ["--string"]}[how]
    assert "--yes" in ann.run("purge", *what, "--remote", "origin", stdin=WORD, status=2).stderr
    said = ann.run("purge", *what, "--remote", "origin", "--yes", stdin=WORD + "\n").stdout
    assert "rotate" in said and "pull request comments" in said and WORD not in said
    assert WORD not in ann.everything_stored() + all_objects(ann) + notes_history(team.origin)

    bob.run("push")
    ann.git("pull", "-q")
    session.prompt("Add a fee as well, the same way")
    session.write("shop/fee.py", "def fee(order):\n    return order.weight * 3\n")
    ann.git("add", "-A")
    ann.run("commit", "-m", "Add a fee")
    ann.run("push", "--transcripts")
    assert WORD not in ann.everything_stored() + bob.everything_stored() + notes_history(team.origin)
    if how == "string":
        assert "[REDACTED:purged] account" in bob.record()["intent"]["goal"]["text"]
        assert ann.record("HEAD~")["verification"]["status"] == "failed"
    else:
        assert "purged" in bob.run("show", status=1).stderr
    ann.git("fsck")
    ann.git("gc", "-q")


def test_the_author_learns_a_string_that_a_teammate_purged(team):
    ann = team.clone("ann")
    session = work(ann, "tax", PROMPT)
    ann.run("push")
    bob = team.clone("bob", "sync")
    bob.run("purge", "--string", stdin=WORD)
    assert WORD in notes_history(team.origin) and WORD not in all_objects(bob)
    bob.run("purge", "--string", "--remote", "origin", "--yes", stdin=WORD)

    work(ann, "fee", f"Now add the fee module for {WORD} too", session)
    ann.run("push", "--transcripts")
    work(ann, "vat", f"And add the vat module for {WORD} too", session)
    assert WORD not in ann.everything_stored() + notes_history(team.origin)


def test_a_rewrite_between_fetch_and_sync_loses_only_the_string(team):
    ann = team.clone("ann", "init")
    work(ann, "tax", PROMPT)
    ann.run("push")
    ann.git("commit", "-q", "--amend", "-m", "Reworded")
    team.clone("bob", "sync").run("purge", "--string", "--remote", "origin", "--yes", stdin=WORD)

    ann.git("fetch", "-q")
    ann.git("commit", "-q", "--amend", "-m", "Reworded again")

    assert ann.record()["intent"]["goal"]["text"] == PROMPT.replace(WORD, "[REDACTED:purged]")


def test_a_commit_rewritten_after_its_purge_is_not_reported_missing(shop):
    work(shop, "tax")
    message = shop.git("log", "-1", "--format=%B")
    shop.run("purge", "HEAD")
    shop.git("commit", "-q", "--amend", "-m", f"Reworded: {message}")
    shop.run("audit", "HEAD~1..HEAD")


def test_a_string_leaves_pending_decisions_in_every_work_tree(shop, tmp_path):
    shop.git("worktree", "add", "-q", tmp_path / "second")
    shop.run("decide", f"Use the {WORD} account", cwd=tmp_path / "second")
    shop.run("purge", "--string", stdin=WORD)
    [decision] = shop.path.glob(".git/worktrees/*/provenance/decisions/*.json")
    assert json.loads(decision.read_text())["text"] == "Use the [REDACTED:purged] account"
    assert WORD not in shop.run("scrub", stdin=f"x{WORD}y").stdout


def test_fingerprints_find_other_spellings_and_pieces(tmp_path):
    token, phrase = random_text(40), "open sesame/42"
    for value in (token, phrase):
        assert Fingerprints(tmp_path).add(value) and not Fingerprints(tmp_path).add(value)
    assert (
        Fingerprints(tmp_path).replace(f"é {token[:24]}… open%20sesame%2F42")
        == "é [REDACTED:purged]… [REDACTED:purged]"
    )
    assert Scrubber(state=tmp_path).scrub("say open \x1b[1msesame/42 now") == "say [REDACTED:purged] now"
    assert not any("sesame" in path.read_text() for path in tmp_path.glob("fingerprints/*"))


@pytest.mark.parametrize("args", [[], ["HEAD", "--string"], ["--string"], ["nowhere"]])
def test_purge_refuses_what_is_unclear(shop, args):
    assert shop.run("purge", *args, stdin="abc", status=2).stderr
    assert not (shop.path / ".git/provenance/fingerprints").exists()


def test_edit_drops_a_quote_and_nothing_else(team, monkeypatch):
    ann = team.clone("ann")
    work(ann, "tax", PROMPT)
    before = ann.record()
    ann.run("push")
    bob = team.clone("bob", "sync")
    copy_to_new_commit(bob, before | {"revision": 5}, monkeypatch)

    assert ann.run("edit", "--list").stdout == f"1 goal: {PROMPT}\n"
    ann.run("edit", "--drop", "2", status=2)
    assert "reworded" in ann.run("edit", env=ann.editor('echo "1 goal: Be good" > "$1"'), status=1).stderr
    ann.run("edit", env=ann.editor('echo > "$1"'))
    after = ann.record()
    assert (after["edited"], after["revision"], after.get("intent")) == (True, 2, None)
    assert after["verification"] == before["verification"] and after["lines"] == before["lines"]

    ann.run("sync", "--transcripts")
    bob.run("push")
    assert WORD not in team.origin.note(ann.head) + team.origin.note(bob.head)
    assert not team.origin.git("for-each-ref", "refs/notes/provenance-transcripts")
