"""Local files are their owner's alone, unless the repository is configured as shared."""

import os
import stat

import pytest
from harness import Claude, Shop, github_token

from git_provenance.core.state_access import mode_for_setting


def use(shop, umask, env=None):
    """Leaves files of many kinds."""
    before = os.umask(umask)
    try:
        shop.run("init", env=env)
        agent = Claude(shop).add_tax()
        agent.prompt(f"Use {github_token()}")  # only this loads the patterns that the user's cache keeps
        shop.run("decide", "Round once", env=env)
        shop.run("run", "--kind", "test", "--", "true", env=env)
        shop.commit_all(env=env)
        shop.run("checkpoint", agent.id, "--next", "Document it", env=env)
    finally:
        os.umask(before)


def modes(*folders):
    """Those of the folders, and those of the files."""
    paths = [path for folder in folders for path in (folder, *folder.rglob("*"))]
    return tuple({path.stat().st_mode & 0o777 for path in paths if path.is_dir() == kind} for kind in (True, False))


@pytest.mark.parametrize(
    ("spellings", "mode"),
    [
        (["", "umask", "false", "No", "off", "0", "0600"], 0o600),
        (["group", "true", "Yes", "on", "1", "0660", "0770"], 0o660),
        (["all", "world", "everybody", "2", "0664"], 0o664),
        (["0640"], 0o640),
    ],
)
def test_every_spelling_of_the_setting_is_read_as_git_reads_it(spellings, mode):
    assert {mode_for_setting(spelling) for spelling in spellings} == {mode}


def test_everything_is_private_whatever_the_umask(shop, tmp_path):
    shop.git("worktree", "add", "-q", tmp_path / "linked")
    use(Shop(tmp_path / "linked"), 0, env={"XDG_CACHE_HOME": tmp_path / "cache"})
    folders = (shop.path / ".git/provenance", shop.path / ".git/worktrees/linked/provenance")
    assert modes(*folders, tmp_path / "cache/git-provenance") == ({0o700}, {0o600})


def test_in_a_shared_repository_the_group_can_write_everything_whatever_the_umask(shop, tmp_path):
    shop.git("config", "core.sharedRepository", "group")
    shop.git("worktree", "add", "-q", tmp_path / "linked")
    use(Shop(tmp_path / "linked"), 0o077)
    assert modes(shop.path / ".git/provenance", shop.path / ".git/worktrees/linked/provenance") == ({0o770}, {0o660})


def test_what_is_there_follows_the_setting_and_links_are_not_followed(shop, tmp_path):
    use(shop, 0o022)
    state, outside = shop.path / ".git/provenance", shop.write("../outside/notes.txt", "mine")
    for path in (state, *state.rglob("*"), outside):
        path.chmod(0o755 if path.is_dir() else 0o644)
    (state / "asked").symlink_to(outside.parent)
    shop.run("show")
    (state / "asked").unlink()
    assert modes(state) == ({0o700}, {0o600})
    assert stat.S_IMODE(outside.stat().st_mode) == 0o644
    shop.git("config", "core.sharedRepository", "all")
    shop.run("show")
    assert modes(state) == ({0o775}, {0o664})


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")
def test_what_root_records_belongs_to_the_owner_of_the_repository(hooked):
    state = hooked.path / ".git/provenance"
    os.chown(state, 4321, 4321)
    Claude(hooked).add_tax()
    hooked.commit_all()
    assert {path.stat().st_uid for path in (state / "writer", *(state / "journal").rglob("*"))} == {4321}
