"""A purge cleans copies that readers pass over, and fails if one is left."""

import pytest
from sharing.team import REF, all_objects, notes_history, work

PHRASE = "correct horse" + " battery stäple"
PROMPT = f"Add the tax module, and the door phrase is {PHRASE} this week"


@pytest.mark.parametrize("what", ["--string", "HEAD"])
def test_an_oversized_note_is_cleaned_on_the_remote(team, what):
    ann = team.clone("ann")
    work(ann, "tax", PROMPT)
    ann.run("push")
    team.origin.git("notes", "--ref=provenance", "append", "-F", "-", ann.head, stdin="a, b\n" * 80_000)

    ann.run("purge", what, "--remote", "origin", "--yes", stdin=PHRASE)

    assert "horse" not in notes_history(team.origin) + all_objects(ann)
    assert team.origin.note(ann.head).count("a, b") == 80_000


@pytest.mark.parametrize(
    "document",
    [
        "---\nprovenance: 2\ntext: say correct horse\n  battery stäple now\n...\n",
        '---\nprovenance: 2\ntext: "say correct\\\n  \\ horse battery st\\xE4ple now"\n...\n',
        "---\n{broken: [say correct horse\r\n   battery stäple\n",
        f"---\n# {PHRASE}\nprovenance: 1\nid: aaaaaaaaaaaaaaaa\nrevision: 1\n...\n",
    ],
)
def test_a_phrase_leaves_text_that_is_no_record_of_ours(shop, document):
    shop.git("notes", "--ref=provenance", "add", "-F", "-", stdin=document)
    shop.run("purge", "--string", stdin=PHRASE)
    assert "horse" not in notes_history(shop) and shop.note()


def test_a_purged_record_of_a_later_format_goes(shop):
    work(shop, "tax", PROMPT)
    shop.git(
        "notes", "--ref=provenance", "add", "-f", "-F", "-", stdin=shop.note().replace("provenance: 1", "provenance: 2")
    )
    shop.run("purge", "HEAD")
    assert "horse" not in shop.everything_stored()


def test_packed_notes_go_and_the_user_s_dropped_work_stays(shop):
    work(shop, "tax", PROMPT)
    shop.write("draft.txt", "my dropped work\n")
    shop.commit_all()
    shop.git("gc", "-q")
    shop.git("reset", "-q", "--hard", "HEAD~")
    shop.git("reflog", "expire", "--expire=now", "--all")

    shop.run("purge", "--string", stdin=PHRASE)

    assert "horse" not in all_objects(shop) and "my dropped work" in all_objects(shop)
    shop.git("fsck")


def test_a_copy_that_stays_is_named_and_fails_the_purge(shop):
    work(shop, "tax", PROMPT)
    shop.git("gc", "-q")
    next(shop.path.glob(".git/objects/pack/*.pack")).with_suffix(".keep").touch()
    shop.git("notes", "add", "-m", PROMPT)
    shop.git("commit", "-q", "--allow-empty", "-m", PROMPT)

    said = shop.run("purge", "--string", stdin=PHRASE, status=1)

    assert "Purged" not in said.stdout and "horse" not in said.stderr + shop.git("log", "-p", REF)
    assert all(place in said.stderr for place in ("refs/notes/commits", ".keep", f"message of {shop.head[:7]}"))
