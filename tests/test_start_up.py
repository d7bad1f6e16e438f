"""The cache of compiled patterns changes no result, holds nothing of a transcript, and may be damaged or absent."""

import os
import subprocess
import sys

import pytest
from harness import Claude, github_token


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "git-provenance"


def test_it_holds_patterns_of_the_program_and_nothing_of_a_session(shop, cache):
    token = github_token()
    session = Claude(shop)
    session.prompt(f"Bill the zanzibar customers, and log in with {token}")
    shop.write(".provenance.yml", "secrets:\n  Ticket: 'quokka-[0-9]{8}'\n")
    shop.capture(session.add_tax().id)
    kept = b"".join(path.read_bytes() for path in cache.iterdir())
    assert b"passed" in kept
    assert not [word for word in (token, "zanzibar", "quokka", str(shop.path), session.id) if word.encode() in kept]


@pytest.mark.parametrize("state", ["warm", "a byte changed", "cut short", "a file in place of the folder"])
def test_the_result_is_the_same_whatever_state_it_is_in(shop, cache, state):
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
        "import re; from git_provenance import compiled; anew = re._compiler.compile; compiled.install()\n"
        "keys = [key for key in compiled._saved if isinstance(key, tuple)]\n"
        "print(len(keys), all(re.compile(*key) == anew(*key) for key in keys))"
    )
    count, same = subprocess.run([sys.executable, "-c", check], capture_output=True, text=True).stdout.split()
    assert int(count) > 100 and same == "True"
