"""The user's copy of detect-secrets' patterns changes no result, and holds nothing of a session."""

import os

import pytest
from harness import Claude, github_token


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
    assert b"AKIA" in kept
    assert not [word for word in (token, "zanzibar", "quokka", str(shop.path), session.id) if word.encode() in kept]


@pytest.mark.parametrize("state", ["warm", "a byte changed", "cut short", "a file in place of the folder"])
def test_the_result_is_the_same_whatever_state_the_cache_is_in(shop, cache, state):
    text = f"deploy with {github_token()} now\n"
    cold = shop.run("scrub", stdin=text).stdout
    [file] = cache.iterdir()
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
