"""The cache of detect-secrets' patterns spares its import, and never weakens detection."""

import subprocess
import sys

import detect_secrets  # noqa: F401  the cache is written only by a process that has loaded it
import pytest
from scrub.dummies import chars

from git_provenance.scrub import Scrubber, registry, save_patterns, stock

TEXT = f"try AKC{chars(60)} now"  # only detect-secrets knows this one
CLEAN = "try [REDACTED:Artifactory token] now"


def in_a_fresh_process(state, text):
    program = (
        "import sys, pathlib; from git_provenance.scrub import Scrubber, save_patterns;"
        "state = pathlib.Path(sys.argv[1]); print(Scrubber(state=state).scrub(sys.argv[2])); save_patterns(state);"
        "print(*sorted({'detect_secrets', 'requests'} & sys.modules.keys()))"
    )
    done = subprocess.run([sys.executable, "-c", program, state, text], capture_output=True, text=True, check=True)
    return done.stdout.splitlines()


def test_the_import_is_paid_once_and_only_for_a_token(tmp_path):
    state = tmp_path / "state"
    assert in_a_fresh_process(state, "hello") == ["hello", ""]
    assert not state.exists()
    assert in_a_fresh_process(state, TEXT) == [CLEAN, "detect_secrets requests"]
    assert in_a_fresh_process(state, TEXT) == [CLEAN, ""]


def test_the_copy_is_exact(tmp_path, monkeypatch):
    save_patterns(tmp_path)
    installed = [registry.patterns(plugin) for plugin in stock.PLUGINS]
    monkeypatch.setattr(registry, "import_module", None)
    assert [registry.patterns(plugin, tmp_path) for plugin in stock.PLUGINS] == installed


def test_scrubbing_writes_nothing(tmp_path):
    assert Scrubber(state=tmp_path / "state").scrub(TEXT) == CLEAN
    assert not (tmp_path / "state").exists()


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
def test_a_damaged_cache_is_ignored_and_replaced(tmp_path, damage):
    save_patterns(tmp_path)
    (file,) = (tmp_path / "cache").iterdir()
    sound = file.read_bytes()
    file.write_bytes(damage(sound))
    assert file.read_bytes() != sound

    assert Scrubber(state=tmp_path).scrub(TEXT) == CLEAN
    save_patterns(tmp_path)
    assert file.read_bytes() == sound


def test_the_patterns_of_another_version_are_not_used(tmp_path, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(registry, "_version", lambda: b"VERSION = '0.1'")
        older.setattr(registry, "patterns", lambda plugin: [registry.re.compile("never")])
        save_patterns(tmp_path)
    assert Scrubber(state=tmp_path).scrub(TEXT) == CLEAN


def test_a_detector_that_the_cache_lacks_is_imported(tmp_path):
    registry.save(stock.PLUGINS[1:], tmp_path)
    assert Scrubber(state=tmp_path).scrub(TEXT) == CLEAN


def test_a_cache_that_cannot_be_written(tmp_path):
    (tmp_path / "cache").write_text("not a folder")
    save_patterns(tmp_path)
    assert Scrubber(state=tmp_path).scrub(TEXT) == CLEAN
