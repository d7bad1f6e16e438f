"""`doctor` finds each fault, names its fix, and repairs only what is safe."""

import json
import os
import re
import time

import pytest
from harness import Claude

REF = "refs/notes/provenance"


def faults(shop, *args, status=None):
    report = json.loads(shop.run("doctor", "--format", "json", *args, status=status).stdout)
    return {each["check"]: each for each in report["checks"] if each["status"] != "ok"}


@pytest.fixture
def healthy(hooked):
    Claude(hooked).add_tax().commit("Add tax")
    return hooked


def test_a_new_repository_gets_advice_and_no_hooks(shop):
    assert {name: each["status"] for name, each in faults(shop, "--fix", status=0).items()} == {
        "hooks": "warning",
        "agents": "warning",
    }
    assert "git provenance init" in shop.run("doctor").stdout and not (shop.path / ".git/hooks/pre-push").exists()


def test_fix_repairs_hooks_locks_the_ref_and_fetching(healthy):
    assert faults(healthy, status=0) == {}
    healthy.git("update-ref", "-d", REF)
    healthy.git("remote", "add", "origin", "../nowhere")
    (healthy.path / ".git/hooks/post-commit").unlink()
    os.utime(healthy.write(f".git/{REF}.lock", ""), (time.time() - 3600,) * 2)

    assert faults(healthy, status=1).keys() == {"hooks", "locks", "journal", "refspecs"}
    assert {each["status"] for each in faults(healthy, "--fix", status=0).values()} == {"fixed"}
    assert faults(healthy) == {} and healthy.record()["id"] in healthy.note()


def test_a_fresh_lock_is_left_alone(shop):
    lock = shop.write(f".git/{REF}.lock", "")
    assert faults(shop, "--fix")["locks"]["status"] == "warning" and lock.exists()


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("remote.origin.fetch", "+refs/notes/*:refs/notes/*"),
        ("remote.origin.push", "refs/notes/*"),
        ("remote.origin.mirror", "true"),
        ("notes.rewriteRef", "refs/notes/*"),
    ],
)
def test_a_dangerous_setting_is_left_to_the_user_with_a_fix_that_works(shop, key, value):
    shop.git("remote", "add", "origin", "../nowhere")
    shop.git("config", "--add", key, value)
    fix = faults(shop, "--fix", status=1)["refspecs"]["fix"]
    shop.call("sh", "-c", re.search("`(.*)`", fix)[1])
    assert "refspecs" not in faults(shop, status=0)


def test_a_trailer_that_points_at_nothing_and_bad_settings(shop):
    shop.write(".provenance.yml", "layers: [nonsense]\n")
    shop.commit_all(f"Add tax\n\nProvenance-Id: {'a' * 16}")
    found = faults(shop, status=1)
    assert shop.head[:7] in found["trailers"]["fix"] and "layers" in found["settings"]["message"]
