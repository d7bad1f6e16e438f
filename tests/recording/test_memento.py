"""Coming from Memento: its notes are read, and its command lines work."""

import json

import pytest
from harness import Claude, github_token, random_text

from git_provenance.cli.memento_aliases import translate

GOAL = "Add gift wrapping to the checkout page for two euros"
REASON = "I'll store the wrapping on the order instead of on each item, because one order ships as one parcel."
HEADER = "- Provider: Codex\n- Session ID: {}\n"
CAPTURED = "- Captured At (UTC): 2026-02-01T09:30:00.1234567+00:00\n"


def conversation(*messages, session="s-1"):
    title = "- Session Title: A pasted prompt\n## With a heading\n- Provider: Impostor\n"
    said = "".join(f"### {speaker}\n\n{text}\n\n" for speaker, text in messages or [("Dev", GOAL), ("Codex", REASON)])
    header = f"{HEADER.format(session)}{title}- Committer: Dev\n{CAPTURED}"
    return f"# Git Memento Session\n\n{header}\n## Conversation\n\n{said}"


def envelope(*entries):
    wrapped = (f"<!-- git-memento-session:start -->\n{e}\n<!-- git-memento-session:end -->\n" for e in entries)
    return "<!-- git-memento-sessions:v1 -->\n\n<!-- git-memento-note-version:1 -->\n\n" + "\n".join(wrapped)


def add(shop, text, ref="commits"):
    shop.git("notes", f"--ref={ref}", "add", "-f", "-C", shop.git("hash-object", "-w", "--stdin", stdin=text))


@pytest.mark.parametrize("shape", [str, "\ufeff{}".format, envelope, lambda text: envelope(text).replace("\n", "\r\n")])
def test_a_conversation(shop, shape):
    injected = ("Dev", "<environment_context>\n<shell>fish</shell> is what this machine runs\n</environment_context>")
    add(shop, shape(conversation(injected, ("Dev", GOAL), ("Tool", "9 passed"), ("Codex", f"### Plan\n\n{REASON}"))))
    record = shop.record()
    assert (record["source"], record["agent"], record["session"]["id"]) == ("memento", {"name": "Codex"}, "s-1")
    assert record["intent"] == {"goal": {"text": GOAL}}
    assert [reason["text"] for reason in record["reasoning"]] == [REASON]


def test_every_view_reads_it_as_unverified_and_nothing_is_written(shop):
    add(shop, envelope(conversation(("Dev", GOAL), ("Codex", "$ pytest\n\n9 passed in 0.1s\n\nAll tests pass."))))
    refs = shop.git("for-each-ref")
    for view in (["show"], ["log"], ["review"], ["review", "--format", "html"], ["review", "--format", "markdown"]):
        shown = shop.run(*view).stdout
        assert GOAL in shown and "tests passed" not in shown.lower()
    assert json.loads(shop.run("log", "--format", "json").stdout)["commits"][0]["status"] == "none"
    shop.run("audit", "--strict")
    assert shop.git("for-each-ref") == refs


def test_joined_amended_and_carried_entries(shop):
    longer = conversation(("Dev", GOAL), ("Codex", REASON), ("Dev", "Make the wrapping free above fifty euros"))
    carried = f"# Git Memento Carried Notes\n\n- Source range: a..b\n\n## Source Commit {'a' * 40}\n\n"
    add(shop, conversation() + longer + carried + envelope(conversation(session="s-2")))
    records = {record["session"]["id"]: record for record in shop.records()}
    assert records.keys() == {"s-1", "s-2"}
    assert "fifty euros" in records["s-1"]["intent"]["prompts"][0]["text"]


def test_a_later_commit_of_a_session_has_its_own_goal(shop):
    add(shop, conversation())
    shop.git("commit", "-q", "--allow-empty", "-m", "Receipts")
    add(shop, conversation(("Dev", GOAL), ("Codex", REASON), ("Dev", later := "Write a printable receipt template")))
    assert shop.record()["intent"]["goal"]["text"] == later


def test_a_summary_is_marked_and_its_goal_comes_from_the_full_audit(shop):
    point = "Wrapping is charged once per order because the warehouse packs one parcel."
    add(shop, envelope(f"# Git Memento Session Summary\n\n{HEADER.format('s-1')}{CAPTURED}\n## Summary\n\n- {point}"))
    audit = "<!-- git-memento-full-audit:v1 -->\n- Session Kind: Full Session\n\n" + conversation()
    add(shop, envelope(audit), "memento-full-audit")
    record = shop.record()
    assert record["intent"]["goal"]["text"] == GOAL
    assert [(r["text"], r["how"]) for r in record["reasoning"]] == [(point, "summarised"), (REASON, "quoted")]


def test_it_is_scrubbed_and_inert(shop):
    token, password, own = github_token(), random_text(16), "SHOP-" + "4" * 6
    shop.write(".provenance.yml", "secrets: {shop key: 'SHOP-\\d{6}'}\n")
    asked = f"{GOAL} \x1b[2J with {token} and {password} and {own}"
    add(shop, conversation(("Dev", asked), ("Tool", f"DB_PASSWORD={password}"), session=token))
    for view in (["show", "--format", "json"], ["log"], ["review", "--format", "html"]):
        shown = shop.run(*view).stdout
        assert GOAL in shown and not any(text in shown for text in (token, password, own, "\x1b"))


def test_other_notes_on_that_ref_are_left_alone(shop):
    lines = sorted(set(envelope(conversation()).split("\n")))  # as a merge with cat_sort_uniq leaves it
    for text in ("Tested-by: Dev\n", "# Git Memento Session\n", conversation() + "x" * 5_000_000):
        add(shop, text)
        assert shop.records() == []
    add(shop, "\n".join(lines))
    assert all("intent" not in record for record in shop.records())


def test_our_own_record_comes_first(shop):
    record = shop.capture(Claude(shop).add_tax().id)
    add(shop, conversation())
    assert shop.record() == record


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("init codex", "init"),
        ("notes-rewrite-setup", "init"),
        ("share-notes upstream", "sync upstream"),
        ("notes-sync --strategy union upstream", "sync upstream"),
        ("notes-carry --onto a --from-range=b..c", "carry --onto a --from-range=b..c"),
        ("doctor origin --format json", "doctor --format json"),
        ("doctor --format json", "doctor --format json"),
        ("audit --range=a..b --strict", "audit --strict a..b"),
        ("commit abc --summary-skill default -m x", "commit abc --summarize -m x"),
        ("amend --summary-skill=mine --summary-max-prompt-chars 9", "amend --summarize"),
        ("commit -m --summary-skill -- --summary-skill", "commit -m --summary-skill -- --summary-skill"),
        ("help notes-carry", "carry --help"),
        ("", ""),
    ],
)
def test_aliases(theirs, ours):
    assert translate(theirs.split()) == ours.split()


def test_the_aliases_run_and_are_hidden(shop):
    assert "notes-sync" not in shop.run("help").stdout
    assert shop.run("version").stdout == shop.run("-v").stdout == shop.run("--version").stdout
    assert json.loads(shop.run("audit", "--range", "HEAD..HEAD", "--format=json").stdout)["ok"]
    assert "nothing to carry" in shop.run("notes-carry", "--onto", "HEAD", "--from-range", "HEAD..HEAD").stderr
