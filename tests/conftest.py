import os
import sys
from pathlib import Path

import pytest
from harness import Shop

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
    settings["XDG_CACHE_HOME"] = tmp_path_factory.getbasetemp() / "cache"  # shared, as compiling patterns is slow
    for name, value in (settings | {"GIT_CONFIG_NOSYSTEM": "1", "GIT_ALLOW_PROTOCOL": "file"}).items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def shop(tmp_path):
    return Shop.create(tmp_path / "src" / "shop")


@pytest.fixture
def hooked(shop):
    shop.run("init")
    return shop
