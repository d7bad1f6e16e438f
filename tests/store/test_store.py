"""No record is lost: not to other writers, crashes, locks or odd repositories."""

import hashlib
import itertools
import json
import os
import random
import signal
import subprocess
import sys
import time

import pytest
import yaml
from harness import FIXTURES, Claude, Shop
from hypothesis import given, settings
from hypothesis import strategies as st

from git_provenance.core.record import merge
from git_provenance.git.notes_refs import RECORDS_REF
from git_provenance.git.repository import Repo
from git_provenance.store import note_text, notes_writers
from git_provenance.store.notes import Store
from git_provenance.store.plumbing_writer import PlumbingWriter
from git_provenance.store.pygit2_writer import Pygit2Writer

# Writes one record per commit named on the command line, and reports each one that it has been told is stored.
WRITER = """
import sys
from git_provenance.git.repository import Repo
from git_provenance.store.notes import Store
import pygit2, yaml
store = Store(Repo.discover())
print("ready", flush=True)
sys.stdin.readline()
for number, commit in enumerate(sys.argv[2:]):
    name = f"{int(sys.argv[1]):08x}{number:08x}"
    store.write(commit, [{"provenance": 1, "id": name, "revision": 1}])
    print(name, flush=True)
"""


def record(name="a", **keys):
    return {"provenance": 1, "id": name * 16, "revision": 1, **keys}


def start_writer(shop, number, commits):
    command = [sys.executable, "-c", WRITER, str(number), *commits]
    return subprocess.Popen(command, cwd=shop.path, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def release(writers):
    assert all(writer.stdout.readline() == "ready\n" for writer in writers)
    for writer in writers:
        writer.stdin.close()


def ids_in_ref(shop):
    """As git itself reads them."""
    blobs = [line.split()[0] for line in shop.git("notes", "--ref=provenance", "list").splitlines()]
    return sorted(document["id"] for document in yaml.safe_load_all(shop.git("show", *blobs)))


def history(shop, count):
    for number in range(count):
        shop.git("commit", "-q", "--allow-empty", "-m", str(number))
    return shop.git("rev-list", f"-{count}", "HEAD").split()


@pytest.fixture
def store(shop, monkeypatch):
    monkeypatch.chdir(shop.path)
    return Store(Repo.discover())


@pytest.fixture(params=["--object-format=sha1", "--object-format=sha256", "--ref-format=reftable"])
def any_kind(request, tmp_path):
    if subprocess.run(["git", "init", request.param, tmp_path / "probe"], capture_output=True).returncode:
        pytest.skip("reftable needs git 2.45")
    return Shop.create(tmp_path / "shop", request.param)


def test_the_main_job_in_each_kind_of_repository(any_kind):
    any_kind.run("init")
    Claude(any_kind).add_tax().commit("Add tax")
    shown = any_kind.record()  # first, because `show` completes the record
    assert yaml.safe_load(any_kind.note()) == shown
    assert any_kind.git("ls-tree", "-r", "--name-only", RECORDS_REF) == f"{any_kind.head[:2]}/{any_kind.head[2:]}"
    any_kind.git("fsck", "--strict")


def test_pygit2_writes_where_it_can(store):
    assert isinstance(notes_writers.choose(store.repo), Pygit2Writer)


@pytest.mark.parametrize("kind", [notes_writers.choose, PlumbingWriter])
def test_a_swap_never_overwrites_another_writer(shop, store, kind):
    backend, (new, old) = kind(store.repo), history(shop, 2)
    assert [
        backend.swap(RECORDS_REF, None, old),
        backend.swap(RECORDS_REF, None, new),
        backend.swap(RECORDS_REF, new, new),
    ] == [
        True,
        False,
        False,
    ]
    assert backend.swap(RECORDS_REF, old, new)


def test_sixteen_writers_at_once_lose_nothing(any_kind):
    commits = history(any_kind, 4)
    writers = [start_writer(any_kind, number, random.sample(commits, 4)) for number in range(16)]
    release(writers)
    reported = [name for writer in writers for name in writer.stdout.read().split()]

    assert [writer.wait() for writer in writers] == [0] * 16
    assert ids_in_ref(any_kind) == sorted(reported) and len(reported) == 64


def test_killed_writers_lose_nothing_and_leave_no_lock(shop, store):
    commits, reported, delays = history(shop, 3), [], random.Random(1)
    for number in range(12):
        writer = start_writer(shop, number, commits * 50)
        release([writer])
        time.sleep(delays.uniform(0.02, 0.15))  # so that it dies at any point of a write
        writer.kill()
        reported += writer.stdout.read().split()
        writer.wait()

    store.write(commits[0], [record()])

    assert set(ids_in_ref(shop)) >= {*reported, "a" * 16}
    assert store.journal.waiting() == []
    shop.git("gc", "-q")
    shop.git("fsck")


# Kills our process at the Nth time that it changes a file or starts a program, and git with it if asked.
KILLER = """
import os, signal, sys
def watch(event, args):
    if event in ("os.rename", "os.remove", "os.mkdir", "subprocess.Popen", "fcntl.flock") and os.getpid() == me:
        watch.left -= 1
        if not watch.left:
            os.killpg(0, signal.SIGKILL) if everything else os.kill(me, signal.SIGKILL)
me, watch.left, everything = os.getpid(), int(sys.argv.pop(1)), sys.argv.pop(1) == "all"
sys.addaudithook(watch)
from git_provenance.__main__ import main
main()
"""


@pytest.mark.parametrize("victims", ["ours", "all"])
@pytest.mark.parametrize("offset", [1, 2])
def test_kill_9_at_any_point_of_a_commit(tmp_path, victims, offset):
    for step in itertools.count(offset, 2):
        shop = Shop.create(tmp_path / str(step))
        session = Claude(shop).add_tax()
        transcript = session.path.read_bytes()
        session.path.unlink()  # a piped transcript cannot be read again
        shop.git("add", "-A")
        command = [sys.executable, "-c", KILLER, str(step), victims, "commit", "-", "-qm", "Add tax"]
        done = subprocess.run(command, cwd=shop.path, input=transcript, capture_output=True, start_new_session=True)

        named = [line.split()[1] for line in shop.trailers() if line.startswith("Provenance-Id")]
        assert [each["id"] for each in shop.records()] == named
        assert bool(named) == (shop.git("log", "-1", "--format=%s") == "Add tax")
        if done.returncode != -signal.SIGKILL:
            break
    assert named and step > 10


def test_the_next_commit_stores_what_a_killed_hook_left(hooked):
    session = Claude(hooked).add_tax()
    hook = hooked.path / ".git/hooks/post-commit"
    hook.chmod(0o644)
    session.commit("Add tax")
    session.path.unlink()
    hook.chmod(0o755)

    hooked.git("commit", "--allow-empty", "-m", "By hand")

    assert session.id in hooked.note("HEAD~")


def test_an_unwritable_store_is_made_up_for_from_the_transcript(shop):
    blocker = shop.write(".git/provenance", "")
    session = Claude(shop).add_tax()
    shop.git("add", "-A")
    assert "warning" in shop.run("commit", session.id, "-m", "Add tax").stderr
    blocker.unlink()

    assert f"Provenance-Id: {shop.record()['id']}" in shop.trailers()
    assert session.id in shop.note()


def test_someone_else_s_lock_is_reported_and_the_record_waits(shop):
    lock = shop.write(f".git/{RECORDS_REF}.lock", "")
    session = Claude(shop).add_tax()
    shop.git("add", "-A")

    assert str(lock) in shop.run("commit", session.id, "-m", "Add tax").stderr
    assert shop.record()["session"]["id"] == session.id
    lock.unlink()
    shop.capture(session.add_discount().id)
    assert len(ids_in_ref(shop)) == 2


def test_the_lock_of_a_writer_that_died_is_cleared(shop, store):
    for name, text in {"provenance/writer": "busy", f"{RECORDS_REF}.lock": ""}.items():
        os.utime(shop.write(f".git/{name}", text), (time.time() - 60,) * 2)
    store.write(shop.head, [record()])
    assert ids_in_ref(shop) == ["a" * 16]


def test_records_dropped_from_the_ref_come_back(shop, store):
    first, second, third = history(shop, 3)
    store.write(first, [record("a")])
    before = store.tip()
    store.write(second, [record("b")])
    shop.git("update-ref", RECORDS_REF, before)  # what `git notes add` does when it loses a race

    assert store.read(second).records == [record("b")]
    store.write(third, [record("c")])
    assert ids_in_ref(shop) == ["a" * 16, "b" * 16, "c" * 16]


def test_what_we_cannot_read_is_reported_and_kept(shop, store):
    newer, mine = "---\nprovenance: 2\nid: x\n...\n", "---\n" + yaml.dump(record("b", future={"x": 1})) + "...\n"
    bomb = "---\na: &a [1, 1]\nb: [*a, *a]\n...\n"
    shop.git("notes", "--ref=provenance", "add", "-m", f"A person's remark\n{newer}{mine}{bomb}")

    store.write(shop.head, [record("a")])

    assert shop.git("ls-tree", "-r", "--name-only", RECORDS_REF) == f"{shop.head[:2]}/{shop.head[2:]}"
    assert all(part in shop.note() + "\n" for part in ("A person's remark", newer, bomb))
    assert shop.records() == [record("a"), record("b", future={"x": 1})]
    assert "upgrade git-provenance" in shop.run("show").stderr


def test_the_merge_rule_in_any_order():
    def sha256(each):
        return hashlib.sha256(json.dumps(each, sort_keys=True, separators=(",", ":")).encode()).hexdigest()

    low, high = sorted([record(revision=2, x=1), record(revision=2, x=2)], key=sha256)
    tombstone = record(purged=True)
    for versions, winner in (([record(), low, high], high), ([record(revision=9), tombstone, high], tombstone)):
        assert all(merge(order) == [winner] for order in itertools.permutations(versions))


AWKWARD = st.text() | st.lists(
    st.sampled_from(["---", "...", "\n", " ", "#", "\x85", "no", "0123", "\U0001f600", ": "])
).map("".join)


@given(st.lists(AWKWARD, max_size=5))
@settings(max_examples=200, deadline=None, derandomize=True)
def test_any_text_survives_a_note_and_git_s_clean_up(texts):
    records = [record("a", open=[{"text": text} for text in texts]), record("b", skills=texts)]
    lines = (line.rstrip(" \t") for line in note_text.render(note_text.Note(records)).split("\n"))
    assert note_text.parse("\n".join(line for line in lines if line and line[0] != "#")) == note_text.Note(records)


def test_a_note_of_format_1_opens_whole(shop):
    fixture = FIXTURES / "note-v1.yaml"
    shop.git("notes", "--ref=provenance", "add", "-C", shop.git("hash-object", "-w", fixture))
    assert shop.records() == list(yaml.safe_load_all(fixture.read_text()))
    assert "Stale: " in shop.run("show", "--process").stdout
