"""What makes a long history quick must never change an answer, or keep text that was removed."""

import json
import os
import shutil
import subprocess
import zlib

import pytest
from harness import Claude
from sharing.team import Team

from git_provenance.core import plain_yaml
from git_provenance.core.cache_files import CacheFile
from git_provenance.core.state_registry import LOG_ROWS
from git_provenance.git.notes_refs import RECORDS_REF
from git_provenance.git.repository import Repo
from git_provenance.store.notes import Store
from git_provenance.store.notes_index import NotesIndex

SIZE = 260
WORD = "marmalade-on-toast"
SESSION = "0a1b2c3d-session"


def record(number, goal="", **keys):
    found = {"provenance": 1, "id": f"{number:016x}", "revision": 1, "session": {"id": f"session-{number}"}}
    return found | {"intent": {"goal": {"text": goal or f"Goal {number}."}}, **keys}


def fast_import(shop, ref, commits):
    parent = f"from {ref}^0\n" if shop.git("for-each-ref", ref) else ""
    stream = f"reset {ref}\n{parent}"
    for message, files in commits:
        stream += f"commit {ref}\ncommitter Dev <dev@example.com> 1700000000 +0000\ndata <<END\n{message}\nEND\n"
        stream += "".join(f"M 100644 inline {path}\ndata <<END\n{text}END\n" for path, text in files.items())
    shop.git("fast-import", "--quiet", stdin=stream)


def set_notes(shop, notes, ref=RECORDS_REF):
    files = {f"{commit[:2]}/{commit[2:]}": plain_yaml.dump(each) for commit, each in notes.items()}
    fast_import(shop, ref, [("Notes", files)])


@pytest.fixture
def team(tmp_path):
    """Step N has record N, and only that of step 7 has the word."""
    team = Team(tmp_path)
    fast_import(team.origin, "refs/heads/main", ((f"Step {n}\n\nProvenance-Id: {n:016x}", {}) for n in range(SIZE)))
    team.steps = team.origin.git("rev-list", "--reverse", f"-{SIZE}", "main").split()
    notes = {commit: record(n) for n, commit in enumerate(team.steps)}
    set_notes(team.origin, notes | {team.steps[7]: record(7, f"Serve {WORD}", session={"id": SESSION})})
    return team


def warm(team, name):
    shop = team.clone(name)
    shop.run("sync", "--yes")
    assert found(shop, WORD) == ["Step 7"] and WORD in held(shop)
    return shop


@pytest.fixture
def ann(team):
    return warm(team, "ann")


def found(shop, pattern, *prefix):
    done = shop.call(*prefix, "git", "provenance", "log", "--grep", pattern, "--format", "json")
    return [each["subject"] for each in json.loads(done.stdout)["commits"]]


def commits_holding(repo, ids):
    index = NotesIndex(repo)
    return index.current_commits(index.notes_with_ids(ids))


def cache(shop):
    return shop.path / ".git/provenance/cache"


def held(shop):
    """All that is in the cache, unpacked."""
    rows = (CacheFile(LOG_ROWS, cache(shop).parent).load() or (None, {}))[1].values()
    packed = (zlib.decompressobj(zdict=words).decompress(data) for _, words, data in rows if data)
    return b"".join([*packed, *(p.read_bytes() for p in cache(shop).rglob("*") if p.is_file())]).decode("latin-1")


@pytest.mark.parametrize("args", [(), ("--grep", r"goal 1\d\.$|STEP 25"), ("--stats",), ("--grep", "(?i)go(al) 9")])
def test_the_answer_is_the_same_with_and_without_the_cache(ann, args):
    with_it = ann.run("log", *args).stdout
    shutil.rmtree(cache(ann))
    assert ann.run("log", *args).stdout == with_it != ""
    if "--stats" not in args:  # ranges this short do not use it
        assert "".join(ann.run("log", part, *args).stdout for part in ("HEAD~130..", "HEAD~130")) == with_it


@pytest.mark.parametrize("what", ["record", "session", "string", "edit"])
def test_removed_text_leaves_every_clone_s_cache_for_good(team, ann, what):
    bob = warm(team, "bob")
    shutil.copytree(cache(ann), backup := team.root / "backup")
    commands = {"record": ("purge", team.steps[7]), "session": ("purge", "--session", SESSION)}
    commands |= {"string": ("purge", "--string"), "edit": ("edit", team.steps[7], "--drop", "1")}
    ann.run(*commands[what], stdin=WORD)
    assert WORD not in held(ann)
    ann.run("sync")
    bob.run("sync")
    assert WORD not in held(bob)

    shutil.copytree(backup, cache(ann), dirs_exist_ok=True)
    for shop in (ann, bob):
        assert found(shop, f"{WORD}|Goal 8[.]") == ["Step 8"]
        assert WORD not in held(shop) and "Goal 8." in held(shop)


def test_a_purge_that_only_a_plain_fetch_tells_of_is_followed(team, ann):
    bob = warm(team, "bob")
    bob.run("purge", team.steps[7], "--remote", "origin", "--yes")
    ann.git("fetch", "-q", "origin", f"+{RECORDS_REF}:refs/notes-remote/origin/provenance")
    assert found(ann, WORD) == [] and WORD not in held(ann)


def test_purged_text_that_is_fetched_again_is_not_cached(team, ann):
    ann.run("purge", "--string", stdin=WORD)
    ann.run("purge", "--session", SESSION)
    again = {team.steps[1]: record(901, WORD), team.steps[2]: record(902, "Quince", session={"id": SESSION})}
    set_notes(ann, again, "refs/notes-remote/other/provenance")
    found(ann, "Goal")
    assert "Goal 8." in held(ann) and WORD not in held(ann) and "Quince" not in held(ann)


def test_every_source_of_records_is_followed(team, ann):
    store, steps = Store(Repo.discover(ann.path)), team.steps
    store.write(steps[7], [record(7, "Revised", revision=2)])
    assert (found(ann, WORD), found(ann, "revised")) == ([], ["Step 7"])

    before = store.tip()
    store.write(steps[1], [record(1, "Quince", revision=2)])
    ann.git("update-ref", RECORDS_REF, before)  # so that only the journal has it
    store.journal.add(steps[2], record(2, "Quince", revision=2))
    set_notes(ann, {steps[3]: record(3, "Quince", revision=2)}, other := "refs/notes-remote/other/provenance")
    assert found(ann, "quince") == ["Step 3", "Step 2", "Step 1"]
    ann.git("update-ref", "-d", other)
    assert found(ann, "quince") == ["Step 2", "Step 1"]


def test_a_record_that_is_on_another_commit_is_searched(ann):
    Claude(ann).add_tax()
    ann.capture(message="Original")
    message = ann.git("log", "-1", "--format=%B").replace("Original", "Rebased")
    ann.git("reset", "-q", "--hard", ann.git("commit-tree", "-p", "HEAD~", "-m", message, "HEAD^{tree}"))
    assert found(ann, "sales tax") == found(ann, "sales tax") == ["Rebased"]


@pytest.mark.parametrize("damage", ["emptied", "truncated", "changed", "folder", "no folder"])
def test_a_damaged_cache_is_harmless(team, ann, damage):
    repo = Repo.discover(ann.path)
    commits_holding(repo, ["0" * 16])
    paths = [cache(ann) / name for name in ("log-1", "index-1")]
    for path, data in ((path, path.read_bytes()) for path in paths):
        changed = data.replace(b"Goal", b"Coal")[:-1] + bytes([data[-1] ^ 1])
        path.write_bytes({"truncated": data[: len(data) // 2], "changed": changed}.get(damage, b""))
        if damage == "folder":
            path.unlink()
            path.mkdir()
    if damage == "no folder":
        shutil.rmtree(cache(ann))
        cache(ann).write_text("")
    assert found(ann, "Goal 8[.]") == ["Step 8"]
    assert commits_holding(repo, [f"{9:016x}"]) == [team.steps[9]]
    assert ann.run("purge", team.steps[7]).stderr == ""


def test_a_read_only_cache_serves_nothing_old_and_a_purge_still_deletes_it(team, ann):
    user = () if os.geteuid() else ("unshare", "-U")
    if user and not (shutil.which("unshare") and subprocess.run([*user, "true"]).returncode == 0):
        pytest.skip("root needs a user namespace to give up its privileges")
    Store(Repo.discover(ann.path)).write(team.steps[8], [record(8, "Revised", revision=2)])
    cache(ann).chmod(0o555)
    assert found(ann, "Goal 8[.]", *user) == [] and found(ann, "revised", *user) == ["Step 8"]
    ann.call(*user, "git", "provenance", "purge", team.steps[7])
    assert not cache(ann).exists()


def test_a_purge_names_a_cache_that_it_cannot_delete(team, ann):
    cache(ann).symlink_to(cache(ann).rename(team.root / "elsewhere"))
    assert f"{cache(ann)} may still hold" in ann.run("purge", team.steps[7], status=1).stderr
    assert found(ann, WORD) == []


def test_the_index_follows_notes_that_come_and_go(team, ann):
    repo, steps = Repo.discover(ann.path), team.steps
    assert commits_holding(repo, [f"{5:016x}", "f" * 16]) == [steps[5]] and (cache(ann) / "index-1").exists()
    ann.git("update-ref", "-d", "refs/notes-remote/origin/provenance")
    set_notes(ann, {steps[5]: record(900), steps[6]: record(5)})
    assert commits_holding(repo, [f"{5:016x}"]) == [steps[6]]
    assert commits_holding(repo, [f"{900:016x}"]) == [steps[5]]


@pytest.mark.parametrize("pattern", ["kis", "KIS", "k.s", "^kis$", "größe|kis"])
def test_the_cached_search_ignores_case_as_a_pattern_does(team, ann, pattern):
    goals = {team.steps[1]: record(1, "\u212a\u0130\u017f", revision=2), team.steps[2]: record(2, "kIs", revision=2)}
    set_notes(ann, goals)
    assert found(ann, pattern) == found(ann, pattern) == ["Step 2", "Step 1"]
