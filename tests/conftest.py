import os
import sys
from pathlib import Path

import pytest
from harness import Moments, Shop

from git_provenance.core.clock import AHEAD_VARIABLE
from git_provenance.core.state_registry import PARTIAL
from git_provenance.store.local_state import kind_of

pytest_plugins = ["reviewed_branch"]


@pytest.fixture(autouse=True)
def isolated(tmp_path, tmp_path_factory, monkeypatch):
    """A fresh home and an environment with nothing of the developer's own git or agents in it."""
    home = tmp_path / "home"
    home.mkdir()
    (home / ".gitconfig").write_text(
        "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\ntemplateDir =\n"
        "[gc]\nauto = 0\n[maintenance]\nauto = false\n[advice]\ndetachedHead = false\n"
    )
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for name in list(os.environ):
        if not name.startswith(("PYTEST_", "PYENV_", "TMPDIR")):
            monkeypatch.delenv(name)
    settings = {"HOME": home, "PATH": path, "LANG": "C.UTF-8", "TZ": "UTC", "EDITOR": "false", "COLUMNS": "100"}
    settings["XDG_CACHE_HOME"] = tmp_path_factory.getbasetemp() / "cache"  # shared, as importing detect-secrets is slow
    for name, value in (settings | {"GIT_CONFIG_NOSYSTEM": "1", "GIT_ALLOW_PROTOCOL": "file"}).items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setenv(AHEAD_VARIABLE, "0")  # so that it is put back, however a test moves the clock
    monkeypatch.setattr(Moments, "last", 0)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def only_registered_files(tmp_path):
    """Whatever a test has made the product do, each file that this left is of a kind in the registry."""
    yield
    for root in (*tmp_path.glob("**/.git/provenance"), *tmp_path.glob("**/.git/worktrees/*/provenance")):
        files = [path.relative_to(root) for path in root.rglob("*") if path.is_file() and path.suffix != PARTIAL]
        assert [path for path in files if not kind_of(path)] == [], "add its kind to core/state_registry.py"


@pytest.fixture
def shop(tmp_path):
    return Shop.create(tmp_path / "src" / "shop")


@pytest.fixture
def hooked(shop):
    shop.run("init")
    return shop
