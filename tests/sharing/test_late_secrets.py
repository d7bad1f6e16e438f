"""A value that a session shows to be a secret only later is taken out of what was stored before."""

import uuid

import pytest
from harness import FAILED, TAX, Claude
from sharing.team import all_objects, notes_history, work

from git_provenance.agents.transcript import LONG_TRANSCRIPT_BYTES
from git_provenance.views.handoff_layouts import LAYOUTS


@pytest.fixture
def secret():
    return uuid.uuid4().hex[:20]  # bare hex, which alone could be a commit's hash


def use(shop, secret):
    session = work(shop, "tax", f"Call the gateway with {secret} and add the tax module")
    assert secret in shop.note()
    return session


def reveal(session, secret):
    session.prompt("Set it in the shell")
    session.bash(f"export PAY_SECRET={secret}")


@pytest.mark.parametrize("later_commit", [False, True])
def test_it_leaves_in_nothing_and_stays_nowhere(team, secret, later_commit):
    ann = team.clone("ann")
    session = use(ann, secret)
    first = ann.head
    ann.run("checkpoint", "--share", "--trap", f"The gateway wants {secret}")
    reveal(session, secret)
    if later_commit:
        work(ann, "fee", session=session)
    ann.git("push", "-q")
    assert secret not in ann.run("sync", "--dry-run").stdout

    ann.run("sync", "--transcripts")

    assert secret not in all_objects(team.origin) + all_objects(ann) + ann.everything_stored()
    assert "Call the gateway with [REDACTED:" in team.origin.note(first) == ann.note(first)
    assert "Call the gateway with [REDACTED:" in team.clone("bob", "sync").run("show", first, "--transcript").stdout
    assert "The gateway wants [REDACTED:" in notes_history(team.origin)
    assert "published 0 records." in ann.run("sync", "--transcripts").stdout
    ann.git("fsck")


def test_a_value_that_is_never_shown_to_be_a_secret_stays(team, secret):
    ann = team.clone("ann")
    reveal(use(ann, secret), uuid.uuid4().hex)
    assert "secret" not in ann.run("push").stderr
    assert secret in notes_history(team.origin) and ann.record()["revision"] == 1


def test_a_copy_on_a_rebased_commit_loses_it_too(team, secret):
    ann = team.clone("ann", "init")
    session = use(ann, secret)
    ann.git("rebase", "--force-rebase", "--ignore-date", "--signoff", "HEAD~")
    reveal(session, secret)
    ann.run("push")
    assert "Call the gateway" in team.origin.note(ann.head)
    assert secret not in all_objects(team.origin) + ann.everything_stored()


def test_a_checkpoint_with_no_record_loses_it(team, secret):
    ann = team.clone("ann")
    session = Claude(ann)
    session.prompt(f"Call the gateway with {secret} and add the tax")
    session.write("shop/tax.py", TAX)
    ann.run("checkpoint", "--share")
    reveal(session, secret)
    assert "Shared 1 checkpoint" in ann.run("sync").stdout
    assert secret not in all_objects(team.origin) + ann.everything_stored()


def test_what_was_published_is_replaced_and_the_user_is_told_to_rotate_it(team, secret):
    ann = team.clone("ann")
    session = use(ann, secret)
    ann.run("checkpoint", "--share")
    ann.run("push", "--transcripts")
    reveal(session, secret)
    session.add_discount()
    ann.git("add", "-A")

    said = ann.run("commit", session.id, "-m", "Add a discount").stderr
    ann.run("push")

    assert "rotate it" in said
    for ref in team.origin.git("for-each-ref", "--format=%(refname)", "refs/notes").split():
        team.origin.git("grep", secret, ref, status=1)


def test_it_is_found_in_a_transcript_that_is_read_from_a_bookmark(team, secret):
    ann = team.clone("ann")
    session = use(ann, secret)
    reveal(session, secret)
    for number in range(LONG_TRANSCRIPT_BYTES // 100_000 + 1):
        session.prompt(f"Now explain part {number} of the build log to me in full")
        session.bash("cat build.log", "compiling the shop\n" * 5300)
        session.say("It compiles the shop.")
    for name in ("fee", "tip"):
        work(ann, name, session=session)
    assert list(ann.path.glob(".git/provenance/cache/bookmarks/*"))
    ann.run("push", "--transcripts")
    assert secret not in all_objects(team.origin)


@pytest.mark.parametrize("options", [(), ("--amend",)])
def test_the_next_commit_removes_it_so_the_transcript_is_not_needed(team, secret, options):
    ann = team.clone("ann", "init")
    session = use(ann, secret)
    ann.run("checkpoint", "--share", "--trap", f"The gateway wants {secret}")
    reveal(session, secret)
    session.add_discount().bash("pytest -q", FAILED, 1)
    ann.run("preview")
    assert secret in ann.note()

    session.commit("Add a discount", *options)
    session.path.unlink()

    assert secret not in all_objects(ann) + ann.everything_stored()
    ann.run("push", "--transcripts")
    assert "Call the gateway" in notes_history(team.origin) and secret not in all_objects(team.origin)
    assert ann.record()["verification"]["status"] == "failed"


@pytest.mark.parametrize(
    "command",
    [
        ("export",),
        ("review", "HEAD~..HEAD", "--format", "html", "--transcript"),
        ("resume", "--write", next(iter(LAYOUTS))),
    ],
)
def test_files_that_are_made_to_be_passed_on_do_not_have_it(team, secret, command):
    ann = team.clone("ann")
    reveal(use(ann, secret), secret)
    made = ann.run(*command).stdout
    made += "".join(path.read_text() for path in ann.path.rglob("*.md"))
    assert "Call the gateway" in made and secret not in made + ann.everything_stored()


def test_a_record_that_a_teammate_s_purge_holds_back_loses_it_too(team, secret):
    ann = team.clone("ann")
    session = work(ann, "tax")
    ann.run("push")
    session.prompt(f"Call the gateway with {secret} and add the fee")
    session.write("shop/fee.py", "def fee(order):\n    return order.lookup_fee()\n")
    ann.capture(session.id, "--amend")
    bob = team.clone("bob", "sync")
    bob.run("purge", "HEAD", "--remote", "origin", "--yes")
    assert "held back" in ann.run("sync").stderr and secret in ann.note()
    reveal(session, secret)

    ann.run("purge", "--release", "HEAD")
    ann.run("push", "--force-with-lease", "--transcripts")

    assert "Call the gateway with [REDACTED:" in team.origin.note(ann.head)
    assert secret not in all_objects(team.origin) + ann.everything_stored()
