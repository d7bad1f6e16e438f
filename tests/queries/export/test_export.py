import json
import re
import uuid

import duckdb
import pytest
from harness import FAILED, Claude, Codex, Shop, github_token


def exported(shop, *args):
    return [json.loads(line) for line in shop.run("export", *args).stdout.splitlines()]


def test_the_manuals_query_runs_over_two_repositories(shop, examples, monkeypatch):
    billing = Shop.create(shop.path.parent / "billing")
    shop.capture(Claude(shop).add_tax().id)
    session = Codex(billing).add_discount()
    session.bash("pytest -q", FAILED, 1)
    billing.capture(session.id)

    shop.call("sh", "-ec", examples("sh")[0], cwd="..")
    monkeypatch.chdir(shop.path.parent)

    found = duckdb.connect().sql(examples("sql")[0]).fetchall()
    assert found == [("billing", "Codex", 1, 0, 2), ("shop", "Claude Code", 1, 1, 3)]


def test_a_row_for_each_record_with_the_documented_columns(shop, manual):
    discount, tax = Codex(shop).add_discount(), Claude(shop).add_tax()
    shop.git("add", "-A")
    shop.run("commit", "--session", tax.id, "--session", discount.id, "-m", "Price orders")

    first, second = sorted(exported(shop), key=lambda row: row["agent"])

    assert first["commit"] == second["commit"] == shop.head
    assert (first["goal"], first["status"]) == ("Add sales tax of 20% to the order total", "passed")
    assert first["ranges"] == [{"path": "shop/tax.py", "start_line": 1, "end_line": 5}]
    assert [(check["command"], check["passed"]) for check in first["checks"]] == [("pytest -q", 3)]
    cells = re.findall(r"^\| (`.*?) \|", manual.partition("## Agent Trace")[0], re.M)
    assert set(first) == set(second) == set(re.findall(r"\w+", " ".join(cells)))
    assert exported(shop, "HEAD~") == []


def test_odd_notes_do_not_change_the_types_of_columns(shop, foreign, tmp_path):
    shop.capture(Claude(shop).add_tax().id)
    spans = [{"lines": text} for text in ("0", "9-2", "x", "4")]
    foreign(
        process={"commands": "many", "tools": {"odd": 1}},
        session={"started": "yesterday"},
        lines={"files": {"a": spans}},
        verification={"status": "passed"},
        intent={"goal": {"text": "a\u2028b\x1b[2J\x9b"}},
    )
    shop.git("config", "i18n.commitEncoding", "unheard-of")
    shop.git("commit", "--allow-empty", "-qF", "-", stdin=b"caf\xe9")
    shop.git("notes", "--ref=provenance", "copy", "HEAD~", "HEAD")

    text = shop.run("export").stdout
    (tmp_path / "rows.jsonl").write_text(text)
    table = duckdb.connect().sql("FROM 'rows.jsonl'")

    types = dict(zip(table.columns, map(str, table.types), strict=True))
    assert (types["commands"], types["started_at"][:9]) == ("BIGINT", "TIMESTAMP")
    assert types["ranges"].endswith("start_line BIGINT, end_line BIGINT)[]")
    odd = ("unknown", None, "a\u2028b\x1b[2J\x9b", [{"path": "a", "start_line": 4, "end_line": 4}])
    assert table.select("status, commands, goal, ranges").fetchall()[:2] == [odd, odd]
    assert not re.search("[\u2028\x1b\x9b]", text)


@pytest.mark.parametrize("form", ["jsonl", "agent-trace"])
def test_a_purged_record_is_not_exported(shop, form):
    shop.capture(Claude(shop).add_tax().id)
    shop.run("purge", "HEAD", "--yes")

    done = shop.run("export", "--format", form)
    assert done.stdout == "" and "no records to export" in done.stderr


def test_the_repository_is_named_without_anything_private(shop, foreign):
    foreign()
    shop.git("remote", "add", "origin", "unset")
    for url, name in {
        f"https://dev:{github_token()}@Example.com:8443/team/store.git/": "example.com/team/store",
        "https://dev:p@ss/word@example.com/team/store?token=abc": "example.com/team/store",
        "git@example.com:team/store.git": "example.com/team/store",
        "dev@example.com:/home/dev/store.git": "example.com/store",
        "ssh://example.com/~dev/store": "example.com/store",
        "/home/dev/src/store/.git": "store",
        "file:///Users/dev/store.git": "store",
        "ext::helper --password abc": "shop",
    }.items():
        shop.git("remote", "set-url", "origin", url)
        assert exported(shop)[0]["repository"] == name
    assert exported(shop, "--repository", "mine")[0]["repository"] == "mine"


def test_a_bad_range_says_what_to_give(shop):
    assert "Give a range such as" in shop.run("export", "nowhere..", status=2).stderr


def test_agent_trace_counts_lines_in_its_own_commit(shop, foreign):
    shop.capture(Claude(shop).add_tax().id)
    made = shop.head
    foreign(captured={"tree": "b" * 40}, lines={"files": {"elsewhere.py": [{"lines": "1-3"}]}})

    [trace] = exported(shop, "--format", "agent-trace")

    contributor = {"type": "ai", "model_id": "anthropic/claude-test"}
    conversation = {"contributor": contributor, "ranges": [{"start_line": 1, "end_line": 5}]}
    assert trace["files"] == [{"path": "shop/tax.py", "conversations": [conversation]}]
    assert (trace["version"], trace["vcs"]) == ("0.1.0", {"type": "git", "revision": made})
    assert trace["tool"] == {"name": "Claude Code", "version": "2.1.42"}
    assert str(uuid.UUID(trace["id"])) == trace["id"]
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", trace["timestamp"])
    assert exported(shop, "--format", "agent-trace") == [trace]
