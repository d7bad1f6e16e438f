"""Other people's hooks do after `init` what they did before, and ours take nothing from the project."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from harness import FIXTURES, Claude, Shop

HOOKS = ("prepare-commit-msg", "commit-msg", "post-commit", "post-rewrite", "pre-push")
GIT_VERSION = tuple(map(int, re.findall(r"\d+", subprocess.getoutput("git --version"))[:2]))
needs_lfs = pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs git-lfs")
needs_config_hooks = pytest.mark.skipif(GIT_VERSION < (2, 54), reason="needs git 2.54")

# Both log their name, refuse trailers, and run what is in NAME.d beside them.
SHELL = """#!/bin/sh
set -eu
basename "$0" >> "$HOME/log"
if grep -q Provenance-Id "$1"; then exit 1; fi
for check in "$0".d/*; do [ ! -x "$check" ] || "$check"; done
"""
PYTHON = f"""#!{sys.executable}
import glob, os, subprocess, sys
print(os.path.basename(__file__), file=open(os.path.expanduser("~/log"), "a"))
if "Provenance-Id" in open(sys.argv[1]).read() or any(map(subprocess.call, glob.glob(__file__ + ".d/*"))):
    sys.exit(1)
"""
either_language = pytest.mark.parametrize("script", [SHELL, PYTHON], ids=["shell", "python"])


def take_log():
    path = os.path.expanduser("~/log")
    with open(path, "a+") as log:
        log.seek(0)
        lines = log.read().splitlines()
    os.remove(path)
    return lines


def state_of(shop):
    """All that `uninstall` must leave as it was."""
    files = [path for folder in shop.path.glob(".git/hooks*") for path in folder.rglob("*") if not path.is_dir()]
    hooks = {path: (path.is_symlink(), path.read_bytes(), path.stat().st_mode) for path in files}
    return hooks, (shop.path / ".git/config").read_text(), shop.git("status", "--porcelain", "--ignored")


def assert_recorded(shop):
    Claude(shop).add_tax()
    shop.commit_all()
    assert f"Provenance-Id: {shop.record()['id']}" in shop.trailers()


def add_remote(shop):
    remote = shop.path.parent / "origin.git"
    shop.git("init", "-q", "--bare", remote)
    shop.git("remote", "add", "origin", remote.as_uri())
    return remote


def install_first_release(shop, folder=".git/hooks"):
    """As release 0.1.0 did, where it used no blocks."""
    released, folder = FIXTURES / "hooks-0.1.0", shop.path / folder
    shop.write(".git/provenance/launcher", (released / "launcher").read_text().replace("@PYTHON@", sys.executable))
    for name in HOOKS:
        kept = folder.with_name(f"{folder.name}.before-provenance") / name
        if os.path.lexists(folder / name):
            kept.parent.mkdir(exist_ok=True)
            (folder / name).rename(kept)
        stub = (released / "stub").read_text().replace("@NAME@", name).replace("@KEPT@", f"{kept.parent.name}/{name}")
        shop.write(folder / name, stub, executable=True)


@either_language
@pytest.mark.parametrize("layout", ["private", "committed", "link", "linked folder", "shared"])
def test_a_hook_stays_in_place_and_finds_what_is_added_beside_it(shop, script, layout):
    folder = {"committed": ".githooks", "shared": "../shared hooks"}.get(layout, ".git/hooks")
    source = "tools" if "link" in layout else folder
    shop.write(f"{source}/commit-msg", script, executable=True)
    if layout == "link":
        (shop.path / folder).mkdir()
        (shop.path / folder / "commit-msg").symlink_to("../../tools/commit-msg")
    elif layout == "linked folder":
        (shop.path / folder).symlink_to("../tools")
    elif layout != "private":
        shop.git("config", "core.hooksPath", os.path.normpath(shop.path / folder) if layout == "shared" else folder)
    shop.commit_all("Add the hook", status=None)
    before = state_of(shop)
    shop.run("init")
    shop.run("init")
    shop.run("uninstall")
    assert state_of(shop) == before

    shop.run("init")
    if script == PYTHON or layout == "link":
        assert shop.git("status", "--porcelain") == ""
    shop.commit_all("Share the hooks", status=None)
    shop.git("clean", "-fdxq")
    take_log()
    assert_recorded(shop)
    shop.git("commit", "--amend", "--no-edit")
    assert take_log() == ["commit-msg"] * 2 and shop.trailers()
    shop.run("doctor")
    shop.write(f"{folder}/commit-msg.d/no", "#!/bin/sh\nexit 1\n", executable=True)
    shop.git("commit", "--allow-empty", "-m", "Refused", status=1)


@pytest.mark.parametrize(("script", "line"), [(SHELL, "exit 3"), (PYTHON, "sys.exit(3)"), ("", "exit 3")])
def test_a_line_that_is_appended_runs_and_outlives_uninstall(shop, script, line):
    if script:
        shop.write(".git/hooks/commit-msg", script, executable=True)
    shop.run("init")
    with open(shop.path / ".git/hooks/commit-msg", "a") as hook:
        print(line, file=hook)
    shop.git("commit", "--allow-empty", "-m", "Refused", status=1)
    shop.run("uninstall")
    shop.git("commit", "--allow-empty", "-m", "Refused", status=1)


@either_language
def test_a_hook_that_overwrites_ours_runs_and_recording_goes_on(hooked, script):
    hooked.write(".git/hooks/commit-msg", script, executable=True)
    Claude(hooked).add_discount()
    hooked.commit_all()
    assert hooked.note()
    assert_recorded(hooked)
    assert take_log() == ["commit-msg"] * 2


def test_committed_links_to_one_dispatcher(shop):
    dispatch = '#!/bin/sh\necho "${0##*/} $(git config core.hooksPath)" >> "$HOME/log"\n'
    shop.write(".githooks/dispatch", dispatch, executable=True)
    for name in ("pre-commit", *HOOKS):
        (shop.path / ".githooks" / name).symlink_to("dispatch")
    shop.commit_all()
    shop.git("config", "core.hooksPath", ".githooks")
    shop.run("init")
    assert shop.git("status", "--porcelain") == ""
    assert_recorded(shop)
    assert take_log() == [f"{name} .githooks" for name in ("pre-commit", *HOOKS[:3])]


def test_forwarded_hooks_follow_new_files_work_trees_settings_and_a_move(shop):
    shop.write(".git/hooks/commit-msg", PYTHON, executable=True)
    shop.run("init")
    shop.write(".git/hooks/pre-commit", '#!/bin/sh\necho later >> "$HOME/log"\n', executable=True)
    shop.git("worktree", "add", "-q", "../second")
    assert_recorded(Shop(shop.path.parent / "second"))
    assert take_log() == ["later", "commit-msg"]

    shop.write("other/pre-commit", '#!/bin/sh\necho other >> "$HOME/log"\n', executable=True)
    shop.git("config", "core.hooksPath", "other")
    shop.commit_all()
    shop.git("config", "--unset", "core.hooksPath")
    moved = Shop(shop.path.rename(shop.path.with_name("moved")))
    moved.git("commit", "--allow-empty", "-m", "Moved")
    assert take_log() == ["other", "later", "commit-msg"]
    moved.run("doctor", "--fix")
    Claude(moved).add_discount()
    moved.commit_all()
    assert moved.trailers()


def test_a_hook_that_was_switched_off_stays_off(shop):
    shop.write(".git/hooks/commit-msg", "#!/bin/sh\nexit 1\n")
    shop.run("init")
    assert_recorded(shop)


@pytest.mark.parametrize("shell", ["sh -eu", "bash -eu", "zsh"])
def test_a_hook_keeps_its_shell_its_trap_and_its_environment(shop, shell):
    if not shutil.which(shell.split()[0]):
        pytest.skip(f"needs {shell}")
    script = f"#!/usr/bin/env -S {shell}\ntrap 'echo trap >> ~/log' EXIT\nenv | cut -d= -f1 | sort >> ~/log\n"
    shop.write(".git/hooks/commit-msg", script, executable=True)
    shop.git("commit", "--allow-empty", "-m", "Before")
    before = take_log()
    shop.run("init")
    assert_recorded(shop)
    assert take_log() == before


@pytest.mark.parametrize("first", ["ours", "theirs"])
def test_the_pre_commit_frameworks_checks_see_no_trailers(shop, first):
    hook = "{id: plain, name: plain, language: pygrep, entry: Provenance-Id, stages: [commit-msg]}"
    shop.write(".pre-commit-config.yaml", f"repos:\n- repo: local\n  hooks:\n  - {hook}\n")
    shop.commit_all()
    steps = [("git", "provenance", "init"), (sys.executable, "-m", "pre_commit", "install", "-tcommit-msg")]
    for step in steps if first == "ours" else reversed(steps):
        shop.call(*step)
    assert_recorded(shop)


@needs_config_hooks
@pytest.mark.parametrize("way", ["hooks", "wrapper"])
def test_hooks_in_the_config_run_once_and_see_nothing_of_ours(shop, way):
    events = ("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit")
    for event in events:
        shop.git("config", f"hook.log {event}.event", event)
        shop.git("config", f"hook.log {event}.command", f"echo {event}$(git config core.hooksPath) >> ~/log; :")
    shop.git("config", "hook.lint.command", "! grep -q Provenance-Id")
    for event in ("commit-msg", "applypatch-msg"):
        shop.git("config", "--add", "hook.lint.event", event)
    if way == "hooks":
        shop.run("init")
        assert_recorded(shop)
    else:
        shop.capture(Claude(shop).add_tax().id)
    assert take_log() == list(events) and shop.trailers()


@pytest.fixture
def lfs_calls(shop, monkeypatch):
    """Logs the hooks for which the real git-lfs is run, and fails them if ~/fail exists."""
    script = (
        '#!/bin/sh\ncase $1 in pre-push | post-commit) echo "$1" >> ~/log; [ ! -e ~/fail ] || exit 1 ;; esac\n'
        f'exec {shlex.quote(shutil.which("git-lfs"))} "$@"\n'
    )
    monkeypatch.setenv("PATH", f"{shop.write('../bin/git-lfs', script, executable=True).parent}:{os.environ['PATH']}")


def commit_large_file(shop):
    shop.git("lfs", "track", "*.bin")
    shop.write("model.bin", "weights\n")
    assert_recorded(shop)


def uploaded(remote):
    return [path for path in (remote / "lfs/objects").rglob("*") if path.is_file()]


@needs_lfs
@pytest.mark.parametrize(
    "steps",
    [
        "lfs install, provenance init",
        "provenance init, lfs install",
        "lfs install --skip-repo, provenance init",
        "provenance init, lfs install, lfs update --force",
        "config core.hooksPath .githooks, provenance init, lfs install",
        "python, provenance init, lfs install",
        "python, lfs install, provenance init",
        "provenance init, lfs install, append",
    ],
)
def test_git_lfs_runs_once_whenever_it_came(shop, lfs_calls, steps):
    remote = add_remote(shop)
    for step in steps.split(", "):
        if step == "python":
            shop.write(".git/hooks/commit-msg", f"#!{sys.executable}\n", executable=True)
        elif step == "append":
            shop.call("sh", "-c", "echo 'git lfs pre-push \"$@\"' >> .git/hooks/pre-push")
        else:
            shop.git(*step.split(), status=None)
    shop.commit_all("Share the hooks", status=None)
    take_log()
    commit_large_file(shop)
    assert ".githooks" in steps or (shop.path / ".git/hooks/post-checkout").exists()

    fail = shop.write(os.path.expanduser("~/fail"), "")
    shop.git("push", "origin", "main", status=1)
    fail.unlink()
    assert "stays local" in shop.call("git", "push", "origin", "main").stderr
    assert uploaded(remote) and take_log() == ["post-commit", "pre-push", "pre-push"]


@needs_lfs
def test_without_git_lfs_only_a_repository_that_uses_it_cannot_push(hooked, tmp_path):
    add_remote(hooked)
    hooked.git("lfs", "install", "--skip-repo", cwd="..")
    (tmp_path / "bin").mkdir()
    for tool in ("git", "sh", "cat", "grep"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    hooked.git("push", "origin", "main", env={"PATH": tmp_path / "bin"})
    commit_large_file(hooked)
    assert "git-lfs" in hooked.call("git", "push", "origin", "main", env={"PATH": tmp_path / "bin"}, status=1).stderr


@needs_lfs
@pytest.mark.parametrize("then", ["off", "uninstall", "first release"])
def test_lfs_objects_leave_whatever_becomes_of_us(hooked, then):
    remote = add_remote(hooked)
    hooked.git("lfs", "install", "--skip-repo")
    commit_large_file(hooked)
    if then == "uninstall":
        hooked.run("uninstall")
    elif then == "first release":
        shutil.rmtree(hooked.path / ".git/hooks")
        install_first_release(hooked)
    hooked.git("push", "origin", "main", env={"PROVENANCE": 0} if then == "off" else {})
    assert uploaded(remote)


@either_language
@pytest.mark.parametrize("then", ["commit", "uninstall"])
def test_hooks_of_the_first_release_work_and_are_mended(shop, script, then):
    add_remote(shop)
    shop.write(".git/hooks/commit-msg", script, executable=True)
    before = state_of(shop)
    install_first_release(shop)
    if then == "commit":
        assert_recorded(shop)
        shop.git("push", "-q", "origin", "main")
        assert take_log() == ["commit-msg"] and not (shop.path / ".git/hooks.before-provenance").exists()
        shop.run("doctor")
    shop.run("uninstall")
    assert state_of(shop) == before


@pytest.mark.parametrize("cleaned", [False, True])
def test_doctor_brings_back_a_committed_hook_that_the_first_release_moved(shop, cleaned):
    hook = shop.write(".githooks/commit-msg", PYTHON, executable=True)
    shop.commit_all()
    shop.git("config", "core.hooksPath", ".githooks")
    install_first_release(shop, ".githooks")
    shop.git("add", ".githooks")
    shop.git("commit", "-m", "Share the hooks")
    if cleaned:
        shop.git("clean", "-fdxq")
    shop.run("doctor", status=1)
    shop.run("doctor", "--fix")
    assert hook.read_text() == PYTHON
    assert_recorded(shop)


def add_decoys(shop, *more):
    for name in ("yaml", "json", "select", "signal", "pygit2", "click", "__future__", *more):
        shop.write(f"{name}.py", f"open({str(shop.path.parent / 'imported')!r}, 'a').write(__name__)\n")
    shop.commit_all(env={"PROVENANCE": 0})


@pytest.mark.parametrize("python", ["there", "gone"])
def test_hooks_import_nothing_from_the_project_and_pass_the_variables_on(hooked, python):
    add_remote(hooked)
    hooked.git("config", "provenance.publish", "origin")
    add_decoys(hooked, "sitecustomize", "re", "git_provenance")
    if python == "gone":
        launcher = hooked.path / ".git/provenance/launcher"
        launcher.write_text(re.sub(r"(?m)^python=.*", "python=/gone/python", launcher.read_text()))
    log = '#!/bin/sh\necho "$PYTHONPATH $PYTHONHOME$PROVENANCE_PYTHONPATH" >> ~/log\n'
    hooked.write(".git/hooks/reference-transaction", log, executable=True)
    env = {"PYTHONPATH": f".:{hooked.path}", "PYTHONHOME": hooked.path}
    Claude(hooked).add_tax()
    hooked.commit_all(env=env)
    hooked.git("push", "origin", "main", env=env)
    assert set(take_log()) == {f".:{hooked.path} {hooked.path}"}
    assert hooked.trailers() and not (hooked.path.parent / "imported").exists()


def test_commands_import_nothing_from_the_project(shop):
    add_decoys(shop)
    shop.capture(Claude(shop).add_tax().id, env={"PYTHONPATH": "."})
    shop.run("show", env={"PYTHONPATH": shop.path}, cwd="shop")
    assert not (shop.path.parent / "imported").exists()


def test_an_install_that_only_pythonpath_finds_still_works_in_hooks(shop, tmp_path):
    shop.call(sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare")
    folders = [str(FIXTURES.parents[1]), *(folder for folder in sys.path if folder.endswith("site-packages"))]
    shop.call(tmp_path / "bare/bin/python", "-m", "git_provenance", "init", env={"PYTHONPATH": ":".join(folders)})
    Claude(shop).add_tax()
    shop.commit_all(env={"PATH": os.path.dirname(shutil.which("git")) + ":/usr/bin:/bin"})
    assert shop.trailers()


@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
def test_recording_goes_on_beside_forwarded_hooks_in_a_moved_or_copied_repository(shop, move):
    shop.write(".git/hooks/commit-msg", PYTHON, executable=True)
    shop.run("init")
    options = {"symlinks": True} if move is shutil.copytree else {}
    moved = Shop(move(shop.path, shop.path.with_name("moved"), **options))
    Claude(moved).add_discount()
    moved.commit_all()
    assert moved.note()
    assert_recorded(moved)
    assert take_log() == ["commit-msg"] * 2
    moved.run("doctor")


def test_a_hook_that_does_nothing_when_sourced_still_runs(shop):
    script = '#!/usr/bin/env bash\n(return 0 2>/dev/null) || ! grep -q WIP "$1"\n'
    shop.write(".git/hooks/commit-msg", script, executable=True)
    shop.run("init")
    shop.git("commit", "--allow-empty", "-m", "WIP", status=1)
    assert_recorded(shop)
