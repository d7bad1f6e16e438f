"""What a reviewer sees."""

import json
import os
import pty
import subprocess

import pytest
import yaml
from harness import FIXTURES, Claude
from markdown_it import MarkdownIt


def add_note(shop, text):
    shop.git("notes", "--ref=provenance", "add", "-f", "-C", shop.git("hash-object", "-w", "--stdin", stdin=text))


@pytest.fixture
def noted(shop):
    add_note(shop, (FIXTURES / "note-v1.yaml").read_text())
    return shop


def on_a_terminal(shop, *args, **env):
    ours, theirs = pty.openpty()
    subprocess.run(["git", *args], cwd=shop.path, stdout=theirs, env=os.environ | {"TERM": "xterm"} | env, check=True)
    os.close(theirs)
    with open(ours, "rb", buffering=0) as screen:
        return screen.read(65536).decode()


def test_the_screen(noted):
    shown = noted.run("show", env={"COLUMNS": "80"}).stdout
    assert shown.replace(noted.head[:7], "1234567") == (FIXTURES / "show.txt").read_text()


def test_every_format_has_the_record(noted):
    record = noted.record()
    assert yaml.safe_load(noted.run("show", "--format", "yaml").stdout) == record
    assert "### Verification" in noted.run("show", "--format", "markdown").stdout
    assert "shop/ratelimit.py" in noted.run("show", "--process").stdout


def test_a_commit_without_a_record(shop):
    done = shop.run("show", "--format", "json", status=1)
    assert json.loads(done.stdout) == {"commit": shop.head, "records": []}
    assert "attach" in done.stderr


def test_transcript_and_at(shop):
    session = Claude(shop).add_tax().add_discount()
    at = shop.capture(session.id)["reasoning"][0]["at"]

    assert "$ pytest -q" in shop.run("show", "--transcript").stdout
    near = shop.run("show", "--at", f"@{at}").stdout
    assert f"▶ @{at} agent" in near and "Add sales tax" in near and "discount" not in near
    events = json.loads(shop.run("show", "--transcript", "--format", "json").stdout)["transcripts"][0]["events"]
    assert [event["type"] for event in events] == ["prompt", "message", "edit", "command", "prompt", "edit"]
    assert "no event" in shop.run("show", "--at", "999", status=1).stderr


def test_colour_and_the_pager_follow_git(noted):
    assert "\x1b[" not in noted.run("show").stdout
    assert "\x1b[" in noted.git("-c", "color.ui=always", "provenance", "show")
    assert "\x1b[" in on_a_terminal(noted, "--no-pager", "provenance", "show")
    assert "\x1b[" not in on_a_terminal(noted, "--no-pager", "provenance", "show", NO_COLOR="1")
    assert on_a_terminal(noted, "-c", "core.pager=sed s/^/paged:/", "provenance", "show").startswith("paged:")


def replace_strings(node, new):
    if isinstance(node, dict):
        return {key: replace_strings(value, new) for key, value in node.items()}
    return [replace_strings(item, new) for item in node] if isinstance(node, list) else new(node)


def test_a_note_s_text_stays_text(noted):
    attack = "\x1b]0;title\x07\x1b[2J\x9b\u202e\r<script>x</script> [a](http://e.example) ![i](u) @team `\n# Heading"
    record = noted.record()
    hostile = replace_strings(record, lambda value: value + attack if isinstance(value, str) else value)
    add_note(noted, yaml.dump(hostile | {"id": record["id"]}))

    for form in ("text", "json", "yaml", "markdown"):
        shown = noted.run("show", "--process", "--format", form).stdout
        assert "script" in shown and not set(shown) & set("\x1b\x07\x9b\u202e\r")
    html = MarkdownIt("commonmark").render(shown)
    assert not any(live in html for live in ("<script", "<a ", "<img", "<h1"))


@pytest.mark.parametrize("wrong", [None, 7, "x", [], [None], {"a": []}, 10**400])
def test_a_record_with_values_of_the_wrong_type_still_shows(noted, wrong):
    record = noted.record()
    head = {key: record[key] for key in ("provenance", "id", "revision")}
    versions = [dict.fromkeys(record, wrong) | head, replace_strings(record, lambda _: wrong) | head | {"id": "f" * 16}]
    add_note(noted, "".join(f"---\n{json.dumps(version)}\n" for version in versions))
    for form in ("text", "markdown"):
        assert "Open the shop" in noted.run("show", "--process", "--format", form).stdout
