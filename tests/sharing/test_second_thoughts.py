"""What was dropped or purged stays out of all that a session makes later, in any clone."""

import json
import shutil

import pytest
from harness import FAILED, Claude
from sharing.team import all_objects, notes_history, work

from git_provenance.recording.transcript_places import strings_in_blanks
from git_provenance.store.word_hashes import WordHashes, cut_quote

NAME = "Initech"
PROMPT = f"Add the tax module, since {NAME} will leave us unless it is there by Monday"
SECRET = "marmalade" + " otter 7"
BLANK = "[REDACTED:purged]"


def go_on(shop, session, name, prompt="continue", *options):
    session.shop = shop
    session.prompt(prompt)
    session.write(f"shop/{name}.py", f"def {name}(order):\n    return order.lookup_{name}()\n")
    shop.git("add", "-A")
    shop.run("commit", session.id, *options, "-qm", f"Add {name}")


def clone_afresh(team, shop, how):
    shutil.rmtree(shop.path)
    fresh = team.clone(shop.path.name)
    if how == "sync":
        fresh.run("sync")
    elif how == "fetch":
        fresh.git("fetch", "-q", "origin", "+refs/notes/provenance*:refs/notes-remote/origin/provenance*")
    return fresh


def test_a_dropped_quote_leaves_all_of_its_session_and_stays_out(team):
    ann = team.clone("ann")
    session = work(ann, "tax", PROMPT)
    go_on(ann, session, "fee")
    ann.run("checkpoint", session.id, "--share")
    ann.run("resume", "--write", "handoff")
    ann.run("push", "--transcripts")
    assert NAME in ann.note() and NAME in (ann.path / "HANDOFF.md").read_text()

    ann.run("edit", "HEAD~", "--drop", "1")

    assert NAME not in ann.everything_stored() + all_objects(ann) + (ann.path / "HANDOFF.md").read_text()
    go_on(ann, session, "vat", "continue", "--describe")
    ann.run("commit", "--amend", "-m", "Add VAT", "--describe")
    ann.run("attach", session.id, "HEAD~2")
    ann.run("checkpoint", session.id, "--share")
    assert NAME not in ann.everything_stored() + ann.git("log") + ann.run("resume").stdout
    ann.run("push", "--transcripts")
    for ref in team.origin.git("for-each-ref", "--format=%(refname)", "refs/notes").split():
        assert not team.origin.git("grep", NAME, ref, status=1)


def test_other_words_and_other_sessions_keep_theirs(shop):
    session = work(shop, "tax", "Add the tax module to the shop")
    shop.run("edit", "--drop", "1")
    go_on(shop, session, "fee", "Add the fee module to the shop")
    assert shop.record()["intent"]["goal"]["text"] == "Add the fee module to the shop"
    work(shop, "vat", "Add the tax module to the shop")
    assert shop.record()["intent"]["goal"]["text"] == "Add the tax module to the shop"


@pytest.mark.parametrize(
    ("dropped", "text", "left"),
    [
        (PROMPT, f"Add the tax module, since **{NAME}**\nwill…", "[withheld]"),
        (
            PROMPT,
            f"Round each line to whole cents first. {NAME} will leave us.",
            "Round each line to whole cents first. ….",
        ),
        (PROMPT, "Add the tax module to the cart", "Add the tax module to the cart"),
        ("Bob is leaving", "Move the rota to Ann because Bob is leaving soon", "Move the rota to Ann because … soon"),
        ("Fire Bob", "Fire Bob.", "[withheld]"),
        ("Fix it", "Fix it by rounding once", "Fix it by rounding once"),
        ("田中さんが来月退職します", "田中さんが来月退職…", "[withheld]"),
    ],
)
def test_dropped_words_are_known_in_any_cut(dropped, text, left):
    assert cut_quote(text, [WordHashes.of([dropped])]) == left


@pytest.mark.parametrize("how", ["sync", "fetch", "nothing"])
@pytest.mark.parametrize("what", ["edit", "string", "rev", "session"])
def test_nothing_returns_from_a_fresh_clone(team, what, how):
    ann = team.clone("ann")
    session = work(ann, "tax", PROMPT)
    ann.run("push")
    if what == "edit":
        ann.run("edit", "--drop", "1")
        ann.run("sync")
    else:
        target = {"string": ["--string"], "rev": ["HEAD"], "session": ["--session", session.id]}[what]
        ann.run("purge", *target, "--remote", "origin", "--yes", stdin=NAME)
    before = set(team.origin.git("rev-list", "--glob=refs/notes/*").split())

    ann = clone_afresh(team, ann, how)
    go_on(ann, session, "fee", "continue", *(["--describe"] if how != "nothing" else []))
    ann.run("checkpoint", session.id, "--share")
    ann.run("push", "--transcripts")

    assert ann.records() and NAME not in ann.git("log") + json.dumps(ann.records())
    for commit in set(team.origin.git("rev-list", "--glob=refs/notes/*").split()) - before:
        assert not team.origin.git("grep", NAME, commit, status=1)


@pytest.mark.parametrize("what", ["string", "edit"])
def test_a_teammate_without_the_transcript_reaches_a_fresh_clone(team, what):
    ann = team.clone("ann")
    session = work(ann, "tax", f"Add the tax module and log in with {SECRET}")
    ann.run("push")
    away = session.path.rename(team.root / "away")
    bob = team.clone("bob", "sync")
    bob.run(*(["purge", "--string"] if what == "string" else ["edit", "--drop", "1"]), stdin=SECRET)
    bob.run("sync")
    away.rename(session.path)

    ann = clone_afresh(team, ann, "fetch")
    go_on(ann, session, "fee")

    assert "otter" not in json.dumps(ann.record()) + ann.run("show", "--transcript").stdout


def test_a_string_that_no_record_quoted_does_not_return(team):
    ann = team.clone("ann")
    session = Claude(ann)
    session.bash("cat door.txt", f"the door takes {SECRET} today")
    work(ann, "tax", session=session)
    ann.run("push")
    ann.run("purge", "--string", "--remote", "origin", "--yes", stdin=SECRET)

    ann = clone_afresh(team, ann, "fetch")
    go_on(ann, session, "fee", f"Add a fee module that takes {SECRET} as well")

    assert ann.record()["intent"]["goal"]["text"] == f"Add a fee module that takes {BLANK} as well"


@pytest.mark.parametrize(
    ("quote", "text"),
    [
        (f"Log in as {BLANK} and add it", f"Log in\nas `{SECRET}` and add it"),
        (f'Use "{BLANK}", then stop', f'Use "{SECRET}", then stop'),
        (f"The phrase is {BLANK}.", f"Hello. The phrase is {SECRET}. Goodbye."),
        (f"{BLANK} opens the door", f"Hello. {SECRET} opens the door"),
        (f"With [REDACTED:email] use {BLANK} for it…", f"With a@b.example use {SECRET} for it and more"),
    ],
)
def test_a_blank_in_a_quote_gives_the_string(quote, text):
    assert [*strings_in_blanks(quote, text)] == [SECRET]


def test_a_purged_record_leaves_the_later_records_that_repeat_it(shop):
    session = Claude(shop)
    session.prompt(PROMPT)
    session.write("shop/tax.py", "RATE = 0.2\n")
    session.bash(f"pytest tests/{NAME}", FAILED, 1)
    shop.capture(session.id)
    go_on(shop, session, "fee")
    assert shop.record()["verification"]["open_failures"][0]["failing"]

    shop.run("purge", "HEAD~")

    assert shop.record()["verification"]["open_failures"][0]["counts"]["failed"] == 1
    go_on(shop, session, "vat")
    assert NAME not in shop.everything_stored() and "test_rounding" not in shop.everything_stored()


def test_a_teammate_s_purge_holds_back_what_was_never_published(team):
    ann = team.clone("ann")
    session = work(ann, "tax", PROMPT)
    ann.run("push")
    go_on(ann, session, "fee", "Now add a loyalty discount for old customers")
    bob = team.clone("bob", "sync")
    bob.run("purge", "--session", session.id, "--remote", "origin", "--yes")
    ann.git("push", "-q")

    stored = ann.everything_stored()
    planned = ann.run("sync", "--dry-run")
    assert ann.everything_stored() == stored and "loyalty" not in planned.stdout
    for said in (planned.stderr, ann.run("sync", "--transcripts").stderr):
        assert "a teammate purged" in said and f"{ann.head[:7]} are held back" in said and "--release" in said
    assert NAME not in ann.everything_stored() and "loyalty" in ann.run("show", "--transcript").stdout
    go_on(ann, session, "vat", "Now add a loyalty card for new customers", "--describe")
    ann.run("checkpoint", session.id, "--share")
    ann.run("push", "--transcripts")
    assert "loyalty card" in ann.note() and "loyalty" not in notes_history(team.origin) + ann.git("log")

    ann.run("purge", "HEAD~")
    ann.run("purge", "--release", "HEAD")
    for shop in (ann, bob, ann):
        said = shop.run("sync").stderr
    assert "held back" not in said and "loyalty card" in team.origin.note(ann.head) + ann.note()
    assert "loyalty discount" not in ann.everything_stored() + notes_history(team.origin)


@pytest.mark.parametrize("what", [["purge", "HEAD"], ["purge", "--string"], ["edit", "--drop", "1"]])
def test_an_unpublished_revision_keeps_its_new_work(team, what):
    ann = team.clone("ann")
    session = work(ann, "tax", PROMPT)
    ann.run("push")
    go_on(ann, session, "fee", "Now add a loyalty discount for old customers", "--amend")
    bob = team.clone("bob", "sync")
    bob.run(*what, stdin=NAME)
    bob.run("sync")

    ann.run("push", "--force-with-lease")

    assert "loyalty" in ann.run("show").stdout and "loyalty" in ann.run("show", "--transcript").stdout
    assert NAME not in ann.everything_stored() + team.origin.note(ann.head)
    assert ("loyalty" in team.origin.note(ann.head)) == (what != ["purge", "HEAD"])


@pytest.mark.parametrize("folder", ["fingerprints", "dropped"])
def test_a_damaged_guard_neither_ends_recording_nor_lets_text_out(team, folder):
    ann = team.clone("ann")
    session = work(ann, "tax", PROMPT)
    ann.run(*(["purge", "--string"] if folder == "fingerprints" else ["edit", "--drop", "1"]), stdin=NAME)
    [guard] = ann.path.glob(f".git/provenance/{folder}/**/*.json")
    guard.write_text("{}")
    go_on(ann, session, "fee")
    assert ann.record() and NAME not in ann.everything_stored()
    assert guard.name in ann.run("doctor", status=None).stdout

    shutil.rmtree(ann.path / ".git/provenance/spare")
    go_on(ann, session, "vat", PROMPT, "--describe")
    assert ann.record() and guard.name in ann.run("push").stderr
    assert NAME not in notes_history(team.origin) + ann.git("log")
    assert not team.origin.git("notes", "--ref=provenance", "list", ann.head, status=1)
