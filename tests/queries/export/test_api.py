import sys

import pytest
from harness import Claude, Shop

from git_provenance import api


def test_the_manuals_example_prints_goals(shop, examples):
    shop.capture(Claude(shop).add_tax().id)
    printed = shop.call(sys.executable, "-c", examples("python")[0]).stdout
    assert printed == "passed Add sales tax of 20% to the order total\n"


def test_it_reads_the_repository_that_is_named(shop, tmp_path, monkeypatch):
    record, head = shop.capture(Claude(shop).add_tax().id), shop.head
    shop.git("clone", "-q", "--mirror", ".", tmp_path / "bare.git")
    monkeypatch.setenv("GIT_DIR", str(Shop.create(tmp_path / "other").path / ".git"))

    goal = {"text": record["intent"]["goal"]["text"], "source": "user"}
    for place in (shop.path / "shop", "bare.git"):
        assert api.show(repo=place) == api.Commit(head, "Change the shop", "passed", [record], [], goal)
    assert [commit.status for commit in api.log(repo=shop.path)] == ["passed", None]
    assert [commit.id for commit in api.log("HEAD~..", repo=shop.path)] == [head]


def test_bad_input_raises_at_once(shop, tmp_path):
    with pytest.raises(api.ProvenanceError, match="not a directory"):
        api.log(repo=tmp_path / "absent")
    with pytest.raises(api.ProvenanceError, match="not a git repository"):
        api.log(repo=tmp_path / "home")
    with pytest.raises(api.ProvenanceError, match="not a commit"):
        api.show("nowhere", repo=shop.path)
    with pytest.raises(api.ProvenanceError, match="Give a range"):
        api.log("--output=stolen", repo=shop.path)
    assert not (shop.path / "stolen").exists()
