"""What the scrubber keeps between runs spares time, never weakens detection, and holds nothing private."""

import os
import subprocess
import sys

import pytest
from detect_secrets.plugins.aws import AWSKeyDetector
from harness import Claude, github_token
from scrub.dummies import chars

from git_provenance.scrub import detect_secrets_patterns, detect_secrets_rules

TEXT = f"try AKC{chars(60)} now"  # only detect-secrets knows this one
CLEAN = "try [REDACTED:Artifactory token] now"


@pytest.fixture(autouse=True)
def cache(isolated, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache/git-provenance"


def command(text, cwd=None):
    """What comes out, and whether detect-secrets was imported for it."""
    args = [sys.executable, "-X", "importtime", "-m", "git_provenance", "scrub"]
    done = subprocess.run(args, input=text, cwd=cwd, capture_output=True, text=True, check=True)
    return done.stdout, " detect_secrets" in done.stderr


def test_the_import_is_paid_once_and_only_for_a_token():
    assert command("hello") == ("hello", False)
    assert command(TEXT) == (CLEAN, True)
    assert command(TEXT) == (CLEAN, False)


def test_no_cache_holds_a_word_of_the_text_the_team_or_the_user(shop, cache, monkeypatch):
    (shop.path / ".provenance.yml").write_text("secrets:\n  badge: 'plumtree-\\d+'\n")
    monkeypatch.setenv("HOME", "/srv/annabel")
    clean, _ = command(f"{TEXT} plumtree-12 password=tulip4242 /srv/annabel/a", shop.path)
    assert clean == f"{CLEAN} [REDACTED:badge] password=[REDACTED:password] ~/a"

    kept = b"".join(file.read_bytes() for file in cache.iterdir())
    assert b"AKC" in kept  # the patterns of detect-secrets are there
    for word in (chars(60)[:10], "plumtree", "tulip4242", "annabel"):
        assert word.encode() not in kept


def test_the_copy_is_exact(monkeypatch):
    installed = detect_secrets_patterns.load_patterns(detect_secrets_rules.PLUGINS)
    assert installed["aws.AWSKeyDetector"] == [(each.pattern, each.flags) for each in AWSKeyDetector.denylist]
    monkeypatch.setattr(detect_secrets_patterns, "import_module", None)
    assert detect_secrets_patterns.load_patterns(detect_secrets_rules.PLUGINS) == installed


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:65],
        lambda data: bytes(len(data)),
        lambda data: data.replace(b"AKC", b"AKD"),
        lambda data: data.partition(b"\n")[2],
    ],
)
def test_a_damaged_cache_is_ignored_and_replaced(cache, damage):
    installed = detect_secrets_patterns.load_patterns(detect_secrets_rules.PLUGINS)
    file = cache / "detectors"
    sound = file.read_bytes()
    file.write_bytes(damage(sound))
    assert file.read_bytes() != sound

    assert detect_secrets_patterns.load_patterns(detect_secrets_rules.PLUGINS) == installed
    assert file.read_bytes() == sound


def test_the_patterns_of_another_version_are_not_used(monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(detect_secrets_patterns, "detect_secrets_version", lambda: "VERSION = '0.1'")
        older.setattr(detect_secrets_patterns, "_import_patterns", lambda plugin: [])
        detect_secrets_patterns.load_patterns(detect_secrets_rules.PLUGINS)
    assert all(detect_secrets_patterns.load_patterns(detect_secrets_rules.PLUGINS).values())


def test_a_detector_that_the_cache_lacks_is_import_patterns():
    detect_secrets_patterns.load_patterns(detect_secrets_rules.PLUGINS[1:])
    assert detect_secrets_patterns.load_patterns(detect_secrets_rules.PLUGINS)[detect_secrets_rules.PLUGINS[0]]


def test_a_cache_that_cannot_be_written(cache):
    cache.parent.write_text("not a folder")
    assert command(TEXT) == (CLEAN, True)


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
