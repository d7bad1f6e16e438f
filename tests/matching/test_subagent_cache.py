"""A session whose subagents may still be at work is read again only when one of their files changes."""

import pytest
from harness import Claude

from git_provenance.core import clock

HOURS = 3600


@pytest.fixture
def session(hooked, monkeypatch):
    """It has one subagent running."""
    monkeypatch.setenv(clock.AHEAD_VARIABLE, "120")  # a file that has only just changed is not trusted to the cache
    session = Claude(hooked, age=2 * HOURS)
    session.prompt("Have a subagent add the tax")
    session.call("Task", {"prompt": "Add the tax", "subagent_type": "general-purpose"})
    return session


def switch_to_subagent(session, layout):
    below = session.path.with_suffix("") / "subagents"
    session.target = {"below": below, "nested": below / "workflow", "beside": session.path.parent}[layout]
    session.target.mkdir(parents=True, exist_ok=True)
    session.target /= "agent-a1.jsonl"
    session.prompt("Add the tax")


def commit_notes(shop, text):
    shop.write("notes.txt", f"{text}\n")
    shop.commit_all()
    assert shop.records() == []


@pytest.mark.parametrize("layout", ["below", "nested", "beside"])
@pytest.mark.parametrize("has_begun", [True, False])
def test_what_a_subagent_writes_after_the_last_commit_is_found(hooked, session, layout, has_begun):
    if has_begun:
        switch_to_subagent(session, layout)
    commit_notes(hooked, "Call the accountant")
    if not has_begun:
        switch_to_subagent(session, layout)
    session.add_tax()
    hooked.commit_all()
    assert hooked.record()["session"]["id"] == session.id


@pytest.mark.parametrize("hours_later", [0, 30])
def test_a_session_is_not_read_again_while_its_subagents_write_nothing(hooked, session, monkeypatch, hours_later):
    switch_to_subagent(session, "below")
    commit_notes(hooked, "Call the accountant")
    monkeypatch.setenv(clock.AHEAD_VARIABLE, str(120 + hours_later * HOURS))
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    hooked.write("notes.txt", "Call the bank\n")
    hooked.git("add", "notes.txt")
    loaded = hooked.run("commit", "-m", "Add a note").stderr
    assert "nearby_sessions" in loaded and "claude_code.conversation" not in loaded
