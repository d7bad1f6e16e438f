"""What makes a run quick changes no result: the cache of compiled patterns, and the second process in a commit."""

import os
import subprocess
import sys

import pytest
from harness import Claude, github_token

from git_provenance.store import standby


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "git-provenance"


def test_the_cache_holds_patterns_of_the_program_and_nothing_of_a_session(shop, cache):
    token = github_token()
    session = Claude(shop)
    session.prompt(f"Bill the zanzibar customers, and log in with {token}")
    shop.write(".provenance.yml", "secrets:\n  Ticket: 'quokka-[0-9]{8}'\n")
    shop.capture(session.add_tax().id)
    kept = b"".join(path.read_bytes() for path in cache.iterdir())
    assert b"passed" in kept
    assert not [word for word in (token, "zanzibar", "quokka", str(shop.path), session.id) if word.encode() in kept]


@pytest.mark.parametrize("state", ["warm", "a byte changed", "cut short", "a file in place of the folder"])
def test_the_result_is_the_same_whatever_state_the_cache_is_in(shop, cache, state):
    text = f"deploy with {github_token()} now\n"
    cold = shop.run("scrub", stdin=text).stdout
    [file] = cache.glob("compiled-*")
    data = file.read_bytes()
    if state == "a byte changed":
        file.write_bytes(data.replace(b"gh", b"hg"))
    elif state == "cut short":
        os.truncate(file, len(data) // 2)
    elif state != "warm":
        cache.rename(cache.with_name("gone"))
        cache.touch()
    again = shop.run("scrub", stdin=text)
    assert (again.stdout, again.stderr) == (cold, "") and "REDACTED" in cold


def test_every_kept_pattern_is_what_python_would_compile(shop, cache):
    shop.capture(Claude(shop).add_tax().id)
    check = (
        "import re; from git_provenance.core import compiled; anew = re._compiler.compile; compiled.install()\n"
        "keys = [key for key in compiled._saved if isinstance(key, tuple)]\n"
        "print(len(keys), all(re.compile(*key) == anew(*key) for key in keys))"
    )
    count, same = subprocess.run([sys.executable, "-c", check], capture_output=True, text=True).stdout.split()
    assert int(count) > 100 and same == "True"


two_cores = pytest.mark.skipif(not standby.is_worthwhile(), reason="one core gets no second process")


def with_message_hook(shop, script):
    shop.write(".git/hooks/commit-msg", f"#!/bin/sh\n{script}\n", executable=True)
    shop.run("init")
    shop.git("add", "-A")


@two_cores
@pytest.mark.parametrize("script", ["test -S .git/provenance-socket", "rm .git/provenance-socket"])
def test_post_commit_stores_the_record_with_or_without_the_second_process(shop, script):
    session = Claude(shop).add_tax()
    with_message_hook(shop, script)
    assert shop.call("git", "commit", "-m", "Add tax", env=session.env).stderr == ""
    assert session.id in shop.note() and not (shop.path / ".git/provenance-socket").exists()


@two_cores
def test_a_refused_commit_does_not_wait_for_the_second_process_or_mislead_the_next(shop):
    session = Claude(shop).add_tax()
    with_message_hook(shop, 'grep -q TICKET "$1"')
    shop.call("git", "commit", "-m", "Add tax", env=session.env, status=1)
    assert (shop.path / ".git/provenance-socket").exists()  # still there, though git's output is closed
    session.add_discount().commit("TICKET-1 Add tax and a discount")
    assert shop.record()["lines"]["by_agent"] == 5


def test_a_commit_without_a_record_leaves_no_second_process(hooked):
    hooked.write("notes.txt", "by hand\n")
    hooked.commit_all(env={"GIT_COMMITTER_DATE": "2030-01-01T00:00:00Z"})  # which the quick check does not judge
    assert not (hooked.path / ".git/provenance-socket").exists()


@pytest.mark.parametrize("through", ["wrapper", "hooks"])
def test_the_record_is_stored_when_the_second_process_dies(hooked, tmp_path, through):
    (tmp_path / "sitecustomize.py").write_text("import os\nos.register_at_fork(after_in_child=lambda: os._exit(1))\n")
    session = Claude(hooked).add_tax()
    hooked.git("add", "-A")
    command = ("provenance", "commit") if through == "wrapper" else ("commit",)
    done = hooked.call("git", *command, "-qm", "Add tax", env=session.env | {"PYTHONPATH": tmp_path})
    assert done.stderr == "" and session.id in hooked.note()
