"""Anyone can push a note. It stays text or is refused, and the other notes still show."""

import re
import time

import pytest
from markdown_it import MarkdownIt

ATTACK = "\x1b]0;t\x07\x1b[2J\x9b\u202e\r<script>x</script></details> [a](http://e.example) ![i](u) @team #7 `\n# H"
VIEWS = [("review", "--format", form) for form in ("text", "markdown", "html", "json")] + [("log",), ("audit",)]


def with_text(node, change):
    if isinstance(node, dict):
        return {key: with_text(value, change) for key, value in node.items()}
    return [with_text(item, change) for item in node] if isinstance(node, list) else change(node)


def assert_nothing_live(markdown):
    html = MarkdownIt("commonmark").enable("table").render(markdown)
    tags = set(re.findall(r"</?(\w+)", html))
    assert tags <= {"h2", "h3", "h4", "p", "ul", "li", "strong", "code", "details", "summary"}
    assert html.count("<details>") == html.count("</details>")
    assert not re.search(r"@\w|#\d|://", re.sub(r"<code>.*?</code>", "", html))


def test_text_stays_text(branch, put_note):
    record = branch.record("HEAD~3")
    hostile = with_text(record, lambda value: value + ATTACK if isinstance(value, str) else value)
    put_note(branch, "HEAD~3", hostile | {key: record[key] for key in ("id", "captured")})
    assert "script" in branch.record("HEAD~3")["intent"]["goal"]["text"]
    branch.git("commit", "-q", "--allow-empty", "-m", f"{ATTACK}\n\nProvenance-Id: {'a' * 16}\nAgent: <b>@x\x1b[2J")
    for view in [*VIEWS, ("log", "--stats"), ("show", "HEAD~4")]:
        shown = branch.run(*view, status=None).stdout
        assert "script" in shown and not set(shown) & set("\x1b\x07\x9b\u202e\r"), view
        if "html" in view:
            assert "<script" not in shown and "<b>@" not in shown
        if "markdown" in view:
            assert_nothing_live(shown)


def test_values_of_the_wrong_type(branch, put_note):
    record = branch.record("HEAD~3")
    head = {"provenance": 1, "revision": 1, "captured": record["captured"]}
    wrongs = [None, -7, "x", [], [None], {"a": []}, 10**400]
    put_note(
        branch,
        "HEAD~3",
        *(with_text(record, lambda _, w=wrong: w) | head | {"id": f"{n:016x}"} for n, wrong in enumerate(wrongs)),
    )
    for view in [*VIEWS, ("log", "--stats")]:
        assert re.search("Add shipping|1 failed", branch.run(*view, status=None).stdout), view


ALIASES = "---\na0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


@pytest.mark.parametrize(("size", "said"), [(0, "aliases"), (100 * 2**20, "larger than")])
def test_a_bomb_is_refused_at_once(branch, put_note, size, said):
    put_note(branch, "HEAD~3", "x" * size or ALIASES)
    started = time.monotonic()
    assert said in branch.run("show", "HEAD~3", status=1).stderr
    assert time.monotonic() - started < 10
    assert said in branch.run("audit", "HEAD~3^!", status=1).stdout
    for command in ("review", "log"):
        done = branch.run(command)
        assert said in done.stdout + done.stderr and "Add sales tax" in done.stdout


def test_markdown_stays_inside_the_limit(branch, put_note):
    record = branch.record("HEAD~3")
    long = "`界` @team " * 90
    for commit in range(6):
        flags = [{"kind": "narrowed", "text": f"{commit} {n} {long}"} for n in range(12)]
        loud = record | {"intent": {"goal": {"text": long}}, "verification": {"status": "stale", "flags": flags}}
        branch.git("commit", "-q", "--allow-empty", "-m", long)
        loud["captured"] = {"commit": branch.head, "tree": branch.git("rev-parse", "HEAD^{tree}")}
        put_note(branch, "HEAD", *(loud | {"id": f"{n:016x}"} for n in range(8)))
    shown = branch.run("review", "--format", "markdown").stdout
    assert 40_000 < len(shown.encode()) <= 65_000
    assert "Failed: tests" in shown and "did not fit" in shown
    assert_nothing_live(shown)
