"""Consent to publish belongs to a URL, whatever the remote is called."""

import pytest
from harness import Shop, random_text
from sharing.team import REF, notes_history, wait_until, work

from git_provenance.git.remote_urls import push_destination
from git_provenance.git.remotes import Remote
from git_provenance.git.repository import Repo

WITHHELD = "where you have not agreed to publish"


@pytest.fixture
def fork(team):
    team.origin.git("clone", "-q", "--bare", ".", team.root / "fork.git")
    return Shop(team.root / "fork.git")


def push(shop, remote="origin"):
    return shop.call("git", "push", remote, "main").stderr


MOVES = {
    "rename": lambda old, new: [("remote", "rename", "origin", "upstream"), ("remote", "add", "origin", new)],
    "set-url": lambda old, new: [("remote", "set-url", "origin", new)],
    "pushurl": lambda old, new: [("config", "remote.origin.pushurl", new)],
    "insteadOf": lambda old, new: [("config", f"url.{new}.insteadOf", old)],
    "pushInsteadOf": lambda old, new: [("config", f"url.{new}.pushInsteadOf", old)],
}


@pytest.mark.parametrize("move", MOVES)
def test_a_name_that_passes_to_another_url_takes_no_consent_along(team, fork, move):
    ann = team.clone("ann", "init", "--publish")
    work(ann, "tax")
    ann.run("push")
    for command in MOVES[move](ann.git("remote", "get-url", "origin"), fork.path):
        ann.git(*command)

    said = push(ann)

    assert WITHHELD in said and "git provenance sync origin" in said and fork.head == ann.head
    assert WITHHELD in " ".join(ann.run("doctor", status=None).stdout.split()) and not notes_history(fork)
    assert f"First publication to origin ({team.root}/fork)" in ann.run("sync", "origin").stdout
    work(ann, "fee")
    assert WITHHELD not in push(ann)
    wait_until(lambda: "fee module" in notes_history(fork))


def test_init_chooses_the_new_url_before_there_is_anything_to_send(team, fork):
    ann = team.clone("ann", "init", "--publish")
    ann.git("remote", "set-url", "origin", fork.path)
    ann.git("commit", "--allow-empty", "-m", "By hand")
    assert "git provenance init --publish" in push(ann)
    ann.run("init", "--publish")
    work(ann, "tax")
    push(ann)
    wait_until(lambda: notes_history(fork))


@pytest.mark.parametrize("setting", [("provenance.publish", "origin"), ("--global", "provenance.publish", "true")])
def test_a_setting_made_by_hand_is_tied_to_the_url_of_its_first_push(team, fork, setting):
    ann = team.clone("ann", "init")
    ann.git("config", *setting)
    work(ann, "tax")
    push(ann)
    wait_until(lambda: notes_history(team.origin))
    ann.git("remote", "set-url", "origin", fork.path)
    assert WITHHELD in push(ann) and not notes_history(fork)


def test_consent_follows_a_renamed_remote(team):
    ann = team.clone("ann", "init", "--publish")
    ann.git("remote", "rename", "origin", "upstream")
    work(ann, "tax")
    push(ann, "upstream")
    wait_until(lambda: notes_history(team.origin))
    assert "At each push to upstream" in ann.run("doctor", status=None).stdout


def test_of_several_push_urls_only_the_chosen_gets_records(team, fork):
    ann = team.clone("ann", "init", "--publish")
    for url in (fork.path, team.origin.path):
        ann.git("remote", "set-url", "--add", "--push", "origin", url)
    work(ann, "tax")
    assert push(ann).count(WITHHELD) == 1
    wait_until(lambda: notes_history(team.origin))
    assert not notes_history(fork)


@pytest.mark.parametrize("renamed", [False, True])
def test_consent_of_the_first_release_holds_for_the_url_that_had_the_name(team, fork, renamed):
    ann = team.clone("ann", "init")
    ann.git("config", "provenance.publish", "origin")
    ann.write(".git/provenance/published/origin", "")
    work(ann, "tax")
    if renamed:
        ann.git("remote", "rename", "origin", "upstream")
        ann.git("remote", "add", "origin", fork.path)
        assert WITHHELD in push(ann) and not notes_history(fork)
        assert "First publication" not in ann.run("push", "upstream").stdout
    else:
        assert "records" not in push(ann)
    wait_until(lambda: notes_history(team.origin))


def test_spellings_of_one_url_are_one_place_and_hold_no_credential(shop):
    repo, token = Repo.discover(shop.path), random_text(20)

    def places(*urls):
        return {push_destination(repo, Remote("", "", url)) for url in urls}

    same = [f"https://{login}Forge.invalid/a/shop" for login in ("", f"{token}@", f"ann:{token}@")]
    same += [f"https://forge.invalid:443/a/shop{end}" for end in (".git", ".git/", "/", f"?token={token}")]
    assert places(*same) == {"https://forge.invalid/a/shop"}
    assert len(places("../a.git", f"{shop.path.parent}/a/", f"file://{shop.path.parent}/a/.git")) == 1
    others = ["ann@forge.invalid:shop", "bob@forge.invalid:shop", "ssh://ann@forge.invalid/~/shop"]
    others += ["ssh://bob@forge.invalid/~/shop", "https://forge.invalid/b/shop", "https://forge.invalid:8443/b/shop"]
    assert len(places(*others)) == len(others)


def test_pushing_the_notes_by_hand_under_any_name_is_warned_of_and_breaks_nothing(team):
    ann = team.clone("ann", "init")
    work(ann, "tax")
    assert "sends every record" in ann.call("git", "push", "origin", "main", f"{REF}:refs/notes/backup").stderr
    assert team.origin.head == ann.head
