import json
import sys
import tomllib
from pathlib import Path

import pytest
from harness import DISCOUNT, Claude, github_token


@pytest.fixture
def install(tmp_path, monkeypatch, examples):
    """The manual's plugin, laid out as pip does, with `extra` at the end of its module."""

    def write(extra=""):
        [(group, points)] = tomllib.loads(examples("toml")[0])["project"]["entry-points"].items()
        [(name, module)] = points.items()
        info = tmp_path / "site" / f"{module}-1.0.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {module}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[{group}]\n{name} = {module}\n")
        (info.parent / f"{module}.py").write_text(f"{examples('python')[1]}\n{extra}\n")
        monkeypatch.setenv("PYTHONPATH", str(info.parent))

    return write


def quill_session(shop, prompt="Add a discount for returning customers"):
    edit = {"file": str(shop.write("shop/discount.py", DISCOUNT)), "lines": DISCOUNT.splitlines()}
    lines = [{"quill": 1, "id": "q-123456", "cwd": str(shop.path)}, {"ask": prompt}, edit]
    path = Path.home() / ".quill/q-123456.jsonl"
    path.parent.mkdir()
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


@pytest.mark.parametrize("way", ["edits", "env", "id", "file"])
def test_the_manuals_plugin_gives_a_scrubbed_record(hooked, install, way):
    install("print('loading')")
    token = github_token()
    path = quill_session(hooked, f"Add a discount for returning customers, and deploy it with {token}")

    if way in ("id", "file"):
        hooked.capture("q-1234" if way == "id" else path)
    else:
        hooked.commit_all(env={"QUILL_SESSION": path.stem} if way == "env" else {})

    record = hooked.record()
    assert (record["agent"]["name"], record["lines"]["by_agent"]) == ("Quill", 2)
    assert "returning customers" in record["intent"]["goal"]["text"] and token not in hooked.everything_stored()
    assert "q-123456" in str(json.loads(hooked.run("sessions", "--format", "json").stdout))


@pytest.mark.parametrize(
    ("fault", "warning"),
    [
        ("import not_installed", "cannot be loaded (ModuleNotFoundError)"),
        ("sys.exit(1)", "cannot be loaded (SystemExit)"),
        ("del near", "it lacks near"),
        ("def near(roots, since): return [1]", "cannot list its sessions"),
        ("def current_id(env): raise KeyError('private')", "cannot name the running session (KeyError)"),
        ("def read(_): return Session('q', NAME, events=[Event('prompt', 1, text=None)])", "Event.text must be a str"),
    ],
)
def test_a_broken_plugin_costs_a_warning_and_nothing_else(hooked, install, fault, warning):
    install(fault)
    quill_session(hooked)
    session = Claude(hooked).add_tax()

    said = hooked.commit_all(env=session.env).stderr

    assert "plugin quill" in said and warning in said and "private" not in said
    assert session.id in [record["session"]["id"] for record in hooked.records()]


def test_doctor_and_sessions_name_a_plugin_that_does_not_load(hooked, install):
    install("import not_installed")
    assert "plugin quill cannot be loaded" in hooked.run("sessions").stderr
    assert "plugin quill cannot be loaded" in hooked.run("doctor", status=None).stdout


def test_without_a_plugin_the_slow_import_is_not_made(shop):
    script = "import sys; from git_provenance import agents; agents.near(['.']); print(*sys.modules)"
    loaded = shop.call(sys.executable, "-c", script).stdout.split()
    assert "git_provenance.agents.plugins" in loaded and "importlib.metadata" not in loaded
