"""Whichever kind of local file is damaged, and however, the next commit is recorded and `doctor` finds the damage.

To keep this quick, each test damages an entry of every kind at once.
"""

import gzip
import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from harness import PASSED, Claude

from git_provenance.core import state_registry as kinds
from git_provenance.core.state_files import StateFiles
from git_provenance.core.state_registry import CACHE, GIT_DIR, JSON, KINDS, PLAIN, ROWS, USER

# The launcher has a test of its own, spares are tested with the purges that they guard, and a rebase's folder is git's.
ELSEWHERE = (kinds.LAUNCHER, kinds.SPARE_GUARDS, kinds.REBASE_AMENDS)
DAMAGEABLE = [kind for kind in KINDS if not kind.guards_purge and kind not in ELSEWHERE]
EXACT_TEXTS = (kinds.JOURNAL_TIP, kinds.JOURNAL_OBJECTS, kinds.CLONE_NAME)


def with_wrong_types(value, depth):
    if depth and isinstance(value, dict):
        return {key: item if key == "version" else with_wrong_types(item, depth - 1) for key, item in value.items()}
    if depth and isinstance(value, list) and value:
        return [with_wrong_types(item, depth - 1) for item in value]
    return 7 if isinstance(value, str | list | dict) else ["seven"]


def retype(depth):
    def damage(path, kind):
        if kind.form == ROWS:
            rows = [
                with_wrong_types(json.loads(line), depth) for line in gzip.decompress(path.read_bytes()).splitlines()
            ]
            path.write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))
        elif kind.form == JSON:
            path.write_text(json.dumps(with_wrong_types(json.loads(path.read_text()), depth)))

    return damage


def put_folder(path, _):
    path.unlink()
    (path / "inner").mkdir(parents=True)


def is_structured(kind):
    return kind.form in (JSON, ROWS)


# Each damage, and the kinds in which it can be told from a sound entry. A cache is made again without a word.
DAMAGES = {
    "empty": (lambda path, _: path.write_bytes(b""), is_structured),
    "zeros": (lambda path, _: path.write_bytes(b"\0" * 40), lambda kind: kind.form != CACHE),
    "cut short": (
        lambda path, _: os.truncate(path, path.stat().st_size // 2),
        lambda k: is_structured(k) or k in EXACT_TEXTS,
    ),
    "a list": (lambda path, _: path.write_text("[1]"), lambda kind: is_structured(kind) or kind in EXACT_TEXTS),
    "other keys": (lambda path, _: path.write_text('{"a": 1}'), is_structured),
    "wrong types": (retype(1), is_structured),
    "wrong types inside": (retype(3), is_structured),
    "a folder": (put_folder, lambda kind: not kind.folders),
    "unreadable": (lambda path, _: path.chmod(0), lambda kind: kind.form != CACHE),
}


class Clone:
    """A repository with an entry of every kind, and a user for whom permissions count."""

    def __init__(self, shop, cache):
        self.shop, self.agent, self.state = shop, Claude(shop).add_tax(), shop.path / ".git/provenance"
        self.user, self.env = () if os.geteuid() else ("unshare", "-U"), {"XDG_CACHE_HOME": cache}
        if self.user and (not shutil.which("unshare") or subprocess.run([*self.user, "true"]).returncode):
            pytest.skip("root needs a user namespace to give up its privileges")
        roots = {GIT_DIR: shop.path / ".git", USER: cache / "git-provenance"}
        self.files = {kind: StateFiles(kind, roots.get(kind.scope, self.state)) for kind in DAMAGEABLE}
        self.agent.commit("Add tax", "-e", env=self.agent.env | shop.editor("cp .git/provenance/drafts/* .git/draft"))
        unfinished = {path: path.read_bytes() for path in self.files[kinds.UNFINISHED].entries()}
        shop.run("run", "--kind", "test", "--", "true")
        shop.run("decide", "Keep prices net")
        shop.run("checkpoint", self.agent.id, "--next", "Add a discount")
        for path, data in unfinished.items():
            path.write_bytes(data)
        self.files[kinds.DRAFTS].write((shop.path / ".git/draft").read_bytes(), "left.json")
        run = json.loads(self.files[kinds.CHECK_RUNS].entries()[0].read_bytes())
        self.files[kinds.OBSERVED_RUNS].write_json(run | {"version": 1}, "seen.json")
        self.files[kinds.OPEN_REQUESTS].write_json({"time": time.time(), "commit": shop.head, "failure": ""}, "a.json")
        for kind, files in self.files.items():
            if not files.entries():
                sound = {JSON: b"{}", PLAIN: b"0123456789abcdef" + b"\n" * (kind is not kinds.CLONE_NAME)}
                files.write(sound.get(kind.form, b""), files.root / kind.path.replace("*", "hooks"))
        self.entries = {kind: files.entries()[0] for kind, files in self.files.items()}

    def git(self, *args, **options):
        return self.shop.call(*self.user, "git", *args, env=self.env, **options)

    def doctor(self, *args):
        checks = json.loads(self.git("provenance", "doctor", "--format", "json", *args, status=None).stdout)["checks"]
        return [each for each in checks if each["status"] != "ok"]

    def assert_found(self, paths):
        """By its path, or by the name under which another check has set it aside."""
        said = "".join(each["message"] for each in self.doctor() if each["check"] == "state")
        ours = [path for path in paths if path.is_relative_to(self.shop.path)]
        aside = {path: "-".join(Path(os.path.relpath(path, self.state)).parts) for path in ours}
        assert [path for path in ours if f"{path} " not in said and f"/{aside[path]} " not in said] == []

    def assert_recording_goes_on(self):
        self.agent.add_discount().bash("pytest -q", PASSED)
        self.git("add", "-A")
        assert "No record was stored" not in self.git("commit", "-m", "Add a discount").stderr
        assert "status: passed" in self.shop.note() and self.agent.id in self.shop.note()
        for command in ("log", "resume", "why shop/tax.py:1", "review --format html", "checkpoint --next Round"):
            self.git("provenance", *command.split())
        self.doctor("--fix")
        left = [each["message"] for each in self.doctor() if each["check"] != "publishing"]  # that failure is staged
        assert [message for message in left if "set aside" not in message] == []


@pytest.fixture
def clone(hooked, tmp_path):
    made = Clone(hooked, tmp_path / "cache")
    yield made
    subprocess.run(["chmod", "-R", "u+rwX", tmp_path], check=True)


@pytest.mark.parametrize("name", DAMAGES)
def test_a_damaged_entry(clone, name):
    damage, is_noticeable = DAMAGES[name]
    for kind, path in clone.entries.items():
        damage(path, kind)
    backup = None if name == "unreadable" else shutil.copytree(clone.state, clone.shop.path.parent / "backup")
    clone.assert_found([path for kind, path in clone.entries.items() if is_noticeable(kind)])
    if backup:  # so that the commit meets all the damage, whatever doctor has set aside
        shutil.rmtree(clone.state)
        shutil.copytree(backup, clone.state)
    clone.assert_recording_goes_on()


@pytest.mark.parametrize("depth", [1, 2])
@pytest.mark.parametrize("name", ["a file", "unreadable"])
def test_a_damaged_folder(clone, name, depth):
    inside = [path.relative_to(clone.state) for path in clone.entries.values() if path.is_relative_to(clone.state)]
    folders = {clone.state.joinpath(*path.parts[:depth]) for path in inside if len(path.parts) > depth}
    if depth == 2:
        folders.add(clone.state / "journal/waiting")
    for folder in folders:
        if name == "a file":
            shutil.rmtree(folder)
            folder.write_text("")
        else:
            folder.chmod(0)
    clone.assert_found(folders)
    clone.assert_recording_goes_on()


@pytest.mark.parametrize("name", ["empty", "zeros", "cut short", "a folder"])
@pytest.mark.parametrize("mender", ["doctor", "commit"])
def test_a_damaged_launcher_is_mended(hooked, name, mender):
    DAMAGES[name][0](hooked.path / ".git/provenance/launcher", kinds.LAUNCHER)
    hooked.git("commit", "--allow-empty", "-m", "By hand", env={"PROVENANCE": 0})
    assert "launcher" in hooked.run("doctor", status=1).stdout
    if mender == "doctor":
        hooked.run("doctor", "--fix")
    Claude(hooked).add_tax()
    assert ("written again" in hooked.commit_all().stderr) == (mender == "commit")
    assert hooked.note() and hooked.trailers()


def test_a_damaged_launcher_that_cannot_be_mended_is_reported_and_stops_no_commit(hooked, tmp_path):
    hooked.write(".git/provenance/launcher", "")
    (tmp_path / "bin").mkdir()
    for tool in ("git", "sh", "cat", "grep"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    Claude(hooked).add_tax()
    assert "launcher is damaged" in hooked.commit_all(env={"PATH": tmp_path / "bin"}).stderr


@pytest.mark.parametrize("purge", [("purge", "HEAD"), ("edit", "--drop", "1")])
def test_an_unreadable_folder_does_not_bring_purged_words_back(clone, purge):
    clone.git("provenance", *purge)
    for folder in (*clone.state.glob("purged/*"), *clone.state.glob("dropped/*")):
        folder.chmod(0)
    clone.agent.prompt("continue")
    clone.agent.write("shop/fee.py", "def fee(order):\n    return order.lookup_fee()\n")
    clone.git("add", "-A")
    clone.git("commit", "-m", "Add a fee")
    assert clone.agent.id in clone.shop.note() and "sales tax" not in clone.shop.note()


def test_another_users_command_leaves_a_record_to_be_finished(hooked, tmp_path):
    session = Claude(hooked).add_tax()
    session.commit("Add tax")
    session.say("All tests pass.")
    hooked.run("log", env={"HOME": tmp_path / "other"})
    assert "All tests pass" in json.dumps(hooked.record())
