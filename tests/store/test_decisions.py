"""A decision goes with the next commit of its own line of work, and with no other."""

import pytest
from harness import Claude

TEXT = "Use Redis for sessions"


def has_decision(shop):
    return TEXT in str(shop.records())


@pytest.mark.parametrize(
    "moves",
    [
        "true",
        "git switch -qc cache",
        "git switch -qc cache && git switch -qc cache-again",
        "git branch -m renamed",
        "git switch -q other && git switch -q main",
    ],
)
def test_a_decision_follows_its_work(hooked, moves):
    hooked.git("branch", "other")
    hooked.run("decide", TEXT)
    hooked.call("sh", "-c", moves)
    Claude(hooked).add_tax().commit("Add tax")
    assert has_decision(hooked)


@pytest.mark.parametrize(
    "moves",
    [
        "git switch -q other",
        "git switch -q other && git switch -qc typo",
        "git switch -q --detach",
        "git switch -q theirs",
    ],
)
def test_a_decision_waits_while_other_work_is_committed(hooked, moves):
    hooked.git("branch", "other")
    hooked.git("remote", "add", "origin", "../nowhere")
    hooked.git("update-ref", "refs/remotes/origin/theirs", "HEAD")
    hooked.run("decide", TEXT)
    hooked.call("sh", "-c", moves)
    hooked.write("README.md", "# The shop\n")
    hooked.commit_all("Mend a typo")
    assert hooked.records() == []

    hooked.git("switch", "-q", "main")
    Claude(hooked).add_tax().commit("Add tax")
    assert has_decision(hooked)


def test_a_decision_goes_into_a_commit_made_while_its_branch_is_being_rebased(hooked):
    hooked.run("decide", TEXT)
    hooked.git("rebase", "-qi", "--root", env={"GIT_SEQUENCE_EDITOR": "echo break >>"})
    Claude(hooked).add_tax().commit("Add tax")
    assert has_decision(hooked)


def test_clear_drops_the_decisions_of_every_branch(hooked):
    hooked.git("switch", "-qc", "abandoned")
    hooked.run("decide", TEXT)
    hooked.git("switch", "-q", "main")
    assert "dropped 1 pending decision" in hooked.run("decide", "--clear").stderr


def test_an_earlier_branch_of_the_same_name_does_not_keep_a_decision_back(hooked):
    moves = "git switch -qc dev && git switch -qc fix && git switch -q main && git branch -D fix"
    hooked.call("sh", "-c", moves, env={"GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z"})
    hooked.run("decide", TEXT)
    hooked.git("switch", "-qc", "fix")
    Claude(hooked).add_tax().commit("Add tax")
    assert has_decision(hooked)
