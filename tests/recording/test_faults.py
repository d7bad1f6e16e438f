"""Whatever goes wrong around a commit, the commit stands and its record is stored, at once or by the next run."""

import json
import os
import shutil
import signal
import subprocess
import time

import pytest
import yaml
from harness import FAILED, Claude, Shop

REF, OURS = "refs/notes/provenance", ".git/provenance"

# Python loads this into each of our processes. The first to open a file named like $FAULT_AT runs the script $FAULT
# (not with `os.system`, which ignores Ctrl-C). Without a script, none of them can write to any file from then on.
INJECTOR = """
import os, re, resource, sys
def watch(event, args):
    if event == "open" and re.search(os.environ["FAULT_AT"], str(args[0])) and os.path.exists(armed):
        os.remove(armed)
        if script:
            os.waitpid(os.posix_spawnp("sh", ["sh", "-c", script], os.environ), 0)
    if event == "open" and not script and not os.path.exists(armed):
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
armed, script = os.path.join(os.path.dirname(__file__), "armed"), os.environ["FAULT"]
sys.addaudithook(watch)
"""
MOMENTS = {
    "reading": r"\.claude/.*\.jsonl$",
    "drafting": r"/drafts/.*partial",
    "adding trailers": r"COMMIT_EDITMSG.*partial",
    "slicing": r"/slices/.*partial",
    "journalling": r"/waiting/.*partial",
    "writing objects": r"/provenance/writer",
    "moving the ref": r"/journal/\.objects.*partial",
    "tidying": r"/journal/\.tip.*partial",
}
# The folder $1 is on a small disk of its own while the rest of the arguments run.
SMALL_DISK = """
folder=$1 disk=$(mktemp -d "$HOME/disk.XXXX"); shift
mount -t tmpfs -o size=1m tmpfs "$disk" && cp -a "$folder/." "$disk" && mount --bind "$disk" "$folder" || exit 99
FILL="cat /dev/zero >$disk/fill 2>/dev/null" "$@"; status=$?
umount "$folder" && rm -rf "$folder" "$disk/fill" && cp -a "$disk" "$folder" || exit 99
exit $status
"""
READ_ONLY = 'mount --bind "$1" "$1" && mount -o remount,bind,ro "$1" && shift && exec "$@"'
NOT_WRITABLE = 'folder=$1; shift; chmod -R a-w "$folder"; "$@"; status=$?; chmod -R u+w "$folder"; exit $status'


class Work:
    """An agent's work, staged, and one of the two ways to commit it."""

    def __init__(self, shop, way):
        self.shop, self.way, self.before = shop, way, shop.head
        if way == "hooks":
            shop.run("init")
            shop.let_hooks_read_python_variables()
        (shop.path / OURS).mkdir(exist_ok=True)
        self.session = Claude(shop, age=60).add_tax()

    def commit(self, *, args=("-m", "Add tax"), at=None, fault="", inside=(), env=None):
        """Returns once every process that it started has ended."""
        self.shop.git("add", "-A")
        folder, env = self.shop.path.parent / "injector", os.environ | {k: str(v) for k, v in (env or {}).items()}
        if at:
            self.shop.write(folder / "sitecustomize.py", INJECTOR)
            self.shop.write(folder / "armed", "")
            env |= {"PYTHONPATH": str(folder), "FAULT_AT": MOMENTS[at], "FAULT": fault}
        command = [*inside, *(["git-provenance"] if self.way == "wrapper" else ["git"]), "commit", *args]
        done = subprocess.run(
            command,
            cwd=self.shop.path,
            env=env,
            input="",
            capture_output=True,
            text=True,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        assert "Traceback" not in done.stderr and "internal error" not in done.stderr, done.stderr
        assert not (folder / "armed").exists(), f"the moment never came\n{done.stderr}"
        return done

    def stored(self, commit="HEAD"):
        """The commit's one record, as git itself reads it from the ref."""
        record = yaml.safe_load(self.shop.note(commit))
        assert f"Provenance-Id: {record['id']}" in self.shop.trailers(commit)
        assert record["session"]["id"] == self.session.id
        return record

    def next_commit_stores_it(self):
        self.shop.write("NOTES", "Typed by a person\n")
        assert "warning" not in self.commit(args=("-m", "By hand")).stderr
        assert self.stored("HEAD~")["verification"]["status"] == "passed"
        self.shop.git("fsck", "--strict")
        assert not list((self.shop.path / OURS).glob("drafts/*"))


@pytest.fixture(params=["wrapper", "hooks"])
def work(request, shop):
    return Work(shop, request.param)


@pytest.fixture
def mounting(tmp_path):
    """Makes the start of a command line that runs a script with mounts of its own."""
    probe = ["unshare", "-rm", "sh", "-c", READ_ONLY, "sh", tmp_path, "mount", "-t", "tmpfs", "tmpfs", tmp_path]
    if not shutil.which("unshare") or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("needs a mount namespace")
    return lambda script, folder: ("unshare", "-rm", "sh", "-c", script, "sh", folder)


@pytest.fixture
def unprivileged():
    """The start of a command line for which permissions count."""
    if os.geteuid():
        return ()
    if not shutil.which("unshare") or subprocess.run(["unshare", "-U", "true"], capture_output=True).returncode:
        pytest.skip("root needs a user namespace to give up its privileges")
    return ("unshare", "-U")


@pytest.fixture(params=["Read-only file system", "Permission denied"], ids=["mount", "mode"])
def read_only(request):
    """The system's error, and what makes the start of a command line that cannot write in a folder."""
    if request.param == "Permission denied":
        user = request.getfixturevalue("unprivileged")
        return request.param, lambda folder: (*user, "sh", "-c", NOT_WRITABLE, "sh", folder)
    mounting = request.getfixturevalue("mounting")
    return request.param, lambda folder: mounting(READ_ONLY, folder)


def problems(shop, *args):
    checks = json.loads(shop.run("doctor", "--format", "json", *args, status=None).stdout)["checks"]
    return {each["check"] for each in checks if each["status"] == "problem"}


@pytest.mark.parametrize(
    ("folder", "moment", "told"),
    [
        (OURS, "drafting", "a later run will make the record"),
        (".git", "journalling", "waits as a draft"),
        (".git", "writing objects", "waits in the journal"),
        (".git", "moving the ref", "waits in the journal"),
    ],
)
def test_the_disk_fills_up(work, mounting, folder, moment, told):
    done = work.commit(at=moment, fault='eval "$FILL"', inside=mounting(SMALL_DISK, folder))
    assert done.returncode == 0 and "No space left on device" in done.stderr and told in done.stderr
    if moment != "drafting":
        work.session.path.unlink()  # what waits is enough
    work.next_commit_stores_it()


@pytest.mark.parametrize(("moment", "told"), [("slicing", "as a draft"), ("moving the ref", "in the journal")])
def test_a_limit_on_the_size_of_files(work, moment, told):
    done = work.commit(at=moment)
    assert done.returncode == 0 and "File too large" in done.stderr and f"waits {told}" in done.stderr
    work.session.path.unlink()
    work.next_commit_stores_it()


def test_no_room_for_the_trailers_does_not_cost_the_message(work):
    done = work.commit(at="adding trailers")
    assert done.returncode == 0 and "File too large" in done.stderr
    assert work.shop.git("log", "-1", "--format=%s") == "Add tax"
    assert "git provenance attach" in done.stderr and "waits" not in done.stderr  # no trailer leads to the draft
    work.shop.run("attach", work.session.id)
    assert work.shop.record()["verification"]["status"] == "passed"


def test_a_draft_outlasts_a_disk_that_stays_full(work, mounting):
    work.commit(at="slicing", fault='eval "$FILL"', inside=mounting(SMALL_DISK, ".git"))
    work.session.path.unlink()
    [draft] = (work.shop.path / ".git/provenance/drafts").iterdir()
    draft.write_text(json.dumps(json.loads(draft.read_text()) | {"made": draft.stat().st_mtime - 3600}))
    work.shop.write("NOTES", "Typed by a person\n")

    full = (*mounting(SMALL_DISK, OURS), "sh", "-c", 'eval "$FILL"; exec "$@"', "sh")
    done = work.commit(args=("-m", "By hand"), inside=full)

    assert done.returncode == 0 and "waits as a draft" in done.stderr
    assert problems(work.shop) >= {"drafts"} and problems(work.shop, "--fix") == set()
    work.stored("HEAD~")


def test_several_commits_while_our_folder_is_read_only(work, read_only):
    error, sandbox = read_only
    between = f"@{int(time.time() - 30)} +0000"  # git's dates are too coarse to order what happens in one second
    first = work.commit(inside=sandbox(OURS), env={"GIT_AUTHOR_DATE": between, "GIT_COMMITTER_DATE": between})
    work.session.age = 0
    work.session.add_discount()
    second = work.commit(args=("-m", "Add discount"), inside=sandbox(OURS))
    assert all(done.returncode == 0 and error in done.stderr for done in (first, second))

    work.commit(args=("--allow-empty", "-m", "By hand"))

    assert work.stored("HEAD~2")["process"]["files_written"] == ["shop/tax.py"]
    assert work.stored("HEAD~")["process"]["files_written"] == ["shop/discount.py"]


def test_doctor_makes_records_that_later_commits_have_buried(shop, mounting):
    work, sandbox = Work(shop, "hooks"), mounting(READ_ONLY, OURS)
    shop.run("init")  # doctor would report the launcher that lets faults be injected
    work.commit(inside=sandbox)
    work.commit(args=("--allow-empty", "-m", "By hand"), inside=sandbox)
    assert problems(shop) == {"trailers"} and problems(shop, "--fix") == set()
    work.stored("HEAD~")


def test_a_read_only_git_directory(work, read_only):
    error, sandbox = read_only
    done = work.commit(inside=sandbox(".git"))
    assert done.returncode == 128 and error in done.stderr and work.shop.head == work.before
    assert work.commit().returncode == 0
    work.shop.git("gc", "-q")
    shown = work.shop.call(*sandbox(".git"), "git-provenance", "show")
    assert "sales tax" in shown.stdout and shown.stderr == ""


def test_what_cannot_be_saved_in_a_sandbox_says_why_and_what_to_do(shop, read_only):
    error, sandbox = read_only
    for args in (("decide", "Keep it in memory"), ("checkpoint", "--next", "Add tax")):
        told = shop.call(*sandbox(".git"), "git-provenance", *args, status=1).stderr
        assert error in told and str(shop.path / ".git") in told and "sandbox" in told
    assert "read-only here" in shop.call(*sandbox(".git"), "git-provenance", "doctor").stdout


def test_the_wrapper_with_nowhere_to_put_its_scripts(shop, mounting):
    work, noexec = Work(shop, "wrapper"), 'mount -t tmpfs -o noexec tmpfs "$1" && shift && exec "$@"'
    shop.write(".git/hooks/pre-commit", "#!/bin/sh\necho their hook >&2\n", executable=True)
    options = {"inside": mounting(noexec, OURS), "env": {"TMPDIR": shop.path / "missing"}}

    assert "the gate needs" in work.commit(args=("--gate", "-m", "Add tax"), **options).stderr
    assert "recorded" not in work.commit(args=("--dry-run",), **options).stderr and shop.head == work.before
    assert "their hook" in work.commit(**options).stderr
    assert work.session.id in shop.note()


@pytest.mark.parametrize("lock", [f"{REF}.lock", "packed-refs.lock"])
def test_a_stale_lock(work, lock):
    path = work.shop.write(f".git/{lock}", "")
    done = work.commit()
    assert done.returncode == 0
    if lock.startswith(REF):
        assert f"{path} exists" in done.stderr and "waits in the journal" in done.stderr
        path.unlink()
        work.session.path.unlink()
        work.next_commit_stores_it()
    else:
        assert "git-provenance: warning" not in done.stderr and work.stored()


def test_a_stale_lock_on_the_branch_stops_git_and_leaves_no_record(work):
    lock = work.shop.write(".git/refs/heads/main.lock", "")
    assert work.commit().returncode == 128 and not work.shop.git("for-each-ref", REF)
    lock.unlink()
    work.commit()
    work.next_commit_stores_it()


@pytest.mark.parametrize("way", ["wrapper", "hooks"])
def test_a_stale_lock_on_a_reftable(tmp_path, way):
    if subprocess.run(["git", "init", "--ref-format=reftable", tmp_path / "probe"], capture_output=True).returncode:
        pytest.skip("reftable needs git 2.45")
    work = Work(Shop.create(tmp_path / "shop", "--ref-format=reftable"), way)
    lock = work.shop.path / ".git/reftable/tables.list.lock"
    done = work.commit(at="journalling", fault=f"touch '{lock}'")
    assert done.returncode == 0 and f"{lock} exists" in done.stderr
    lock.unlink()
    work.next_commit_stores_it()


@pytest.mark.parametrize("moment", ["reading", "editor", "ref moved", "journalling", "moving the ref"])
def test_ctrl_c(work, moment):
    press = "kill -INT 0"
    if moment == "editor":
        done = work.commit(args=(), env=work.shop.editor(f"echo 'Add tax' >\"$1\"; {press}"))
    elif moment == "ref moved":  # git has made the commit and not yet told post-commit
        script = f'#!/bin/sh\n[ "$1" = committed ] && grep -q refs/heads/ && rm "$0" && {press}\nexit 0\n'
        work.shop.write(".git/hooks/reference-transaction", script, executable=True)
        done = work.commit()
    else:
        done = work.commit(at=moment, fault=press)

    assert done.returncode in (130, -signal.SIGINT) and "warning" not in done.stderr
    if moment in ("reading", "editor"):
        assert work.shop.head == work.before and not work.shop.git("for-each-ref", REF)
        work.commit()
    elif work.way == "wrapper":
        work.stored()
    work.next_commit_stores_it()
    assert not list((work.shop.path / ".git").rglob("*.lock")) + list((work.shop.path / ".git").rglob("relay-*"))


@pytest.mark.parametrize("cut", [0, 20, 2], ids=["before the newline", "in a line", "in a character"])
def test_a_transcript_that_is_being_written(work, cut):
    work.session.say("Done")
    whole = work.session.path.read_bytes().replace(b"Done", "Fertig ✓".encode())
    work.session.path.write_bytes(whole[: whole.index("✓".encode()) + cut if cut else -1])
    assert "warning" not in work.commit().stderr
    assert work.stored()["verification"]["status"] == "passed"


@pytest.mark.parametrize("loss", ["rm", ": >"], ids=["deleted", "emptied"])
def test_a_transcript_that_is_lost_as_it_is_opened(work, loss):
    done = work.commit(at="reading", fault=f"{loss} '{work.session.path}'", env=work.session.env)
    assert done.returncode == 0 and work.shop.head != work.before
    assert "git-provenance: warning" in done.stderr and work.session.id in done.stderr
    assert [each["verification"]["status"] for each in work.shop.records()] == ([] if loss == "rm" else ["none"])


@pytest.mark.parametrize("kept", [None, 0, 6], ids=["deleted", "emptied", "cut back to a pass"])
def test_a_transcript_that_is_lost_once_it_has_been_read(work, kept):
    session = work.session
    session.bash("pytest -q", FAILED, 1)
    session.call("Bash", {"command": "git commit -m 'Add tax'"})  # so the record waits for the closing message
    lines = session.path.read_text().splitlines(True)
    rest = work.shop.write("../rest", "".join(lines[: kept or 0]))
    fault = f"rm '{session.path}'" if kept is None else f"cat '{rest}' >'{session.path}'"

    assert work.commit(at="drafting", fault=fault, env=session.env).returncode == 0

    stored, shown = work.stored(), work.shop.run("show", "--format", "json")
    assert stored["verification"]["status"] == "failed"
    assert json.loads(shown.stdout)["records"] == [stored] and shown.stderr == ""


def test_an_amend_keeps_a_failure_that_the_transcript_has_lost(work):
    passing = work.session.path.read_bytes()
    work.session.bash("pytest -q", FAILED, 1)
    work.commit()
    work.session.path.write_bytes(passing)

    assert "cut short" in work.commit(args=("--amend", "-m", "Add sales tax"), env=work.session.env).stderr

    assert work.stored()["verification"]["status"] == "failed"


@pytest.mark.parametrize(
    ("moment", "fault"),
    [
        ("writing objects", "git gc -q --prune=now"),
        ("moving the ref", "git prune --expire=now; git repack -adq"),
        ("tidying", "git pack-refs --all; git repack -adq"),
    ],
)
def test_garbage_collection_in_the_middle(work, moment, fault):
    done = work.commit(at=moment, fault=fault)
    assert done.returncode == 0 and "warning" not in done.stderr and work.stored()
    work.shop.git("fsck", "--strict")


@pytest.mark.parametrize(
    "lost", ["", "^{tree}", ":{folder}", ":{folder}/{rest}"], ids=["commit", "root", "tree", "note"]
)
def test_a_prune_that_began_before_our_write_and_ends_after_it(work, lost):
    shop = work.shop
    shop.git("notes", "--ref=provenance", "add", "-m", "A person's remark")
    work.commit()
    work.session.path.unlink()
    name = shop.git("rev-parse", REF + lost.format(tree="{tree}", folder=shop.head[:2], rest=shop.head[2:]))
    (shop.path / ".git/objects" / name[:2] / name[2:]).unlink()

    assert "sales tax" in shop.run("show").stdout
    Claude(shop).add_discount()
    assert "warning" not in work.commit(args=("-m", "Add discount")).stderr

    assert work.stored("HEAD~") and "discount" in shop.note()
    assert shop.note(work.before) == "A person's remark"
    shop.git("gc", "-q", "--prune=now")
    shop.git("fsck", "--strict")


def test_doctor_mends_older_damage_without_bringing_back_what_was_purged(shop):
    work = Work(shop, "wrapper")
    work.commit()
    shop.run("purge", "--string", stdin="sales tax")
    (shop.path / ".git/provenance/journal/objects").unlink()
    name = shop.git("rev-parse", REF)
    (shop.path / ".git/objects" / name[:2] / name[2:]).unlink()

    assert "doctor --fix" in shop.run("show", status=1).stderr
    assert "refs" in problems(shop) and problems(shop, "--fix") == set()

    assert "[REDACTED:purged]" in work.stored()["intent"]["goal"]["text"]
    assert "sales tax" not in shop.everything_stored()
    shop.git("fsck", "--strict")
