"""Bad input gives the same result as clean input, or one message that names the cause."""

import json

import pytest
from harness import Claude, Codex

SAVED_AS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-be"),
    "no last newline": lambda text: text.rstrip().encode(),
    "invalid UTF-8": lambda text: text.encode().replace(b"...", b".\xff."),
    "a lone surrogate": lambda text: text.encode().replace(b"...", b".\\ud800."),
}


def layers(shop, session):
    [record] = json.loads(shop.run("preview", session, "--format", "json").stdout)["records"]
    return [record[key] for key in ("agent", "session", "intent", "process", "reasoning", "verification", "lines")]


@pytest.mark.parametrize("agent", [Claude, Codex])
def test_a_transcript_however_it_was_saved(shop, agent):
    session = agent(shop).add_tax()
    text, clean = session.path.read_text(), layers(shop, session.id)
    for name, save in SAVED_AS.items():
        session.path.write_bytes(save(text))
        assert layers(shop, session.path) == clean, name


def test_a_broken_line_is_named_and_costs_only_itself(shop):
    session = Claude(shop).add_tax()
    first, *rest = session.path.read_text().splitlines(True)
    session.path.write_text("".join([first, '{"type": "assi\n', *rest]))
    shop.git("add", "-A")
    assert "line 2" in shop.run("commit", session.id, "-m", "Add tax").stderr
    assert shop.record()["verification"]["status"] == "passed"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"a,b\n1,2\n", "not in a known transcript format"),
        (b'{"type": "summary"}\n', "holds no conversation"),
        (b"\x28\xb5\x2f\xfd" + b"\xff" * 20, "compression is damaged"),
        (b'{"provenance_transcript": 2}\n', "newer git-provenance"),
    ],
)
def test_a_file_that_is_no_transcript_stops_the_commit(shop, data, cause):
    before, file = shop.head, shop.write("../input", data)
    done = shop.run("commit", file, "--allow-empty", "-m", "x", status=None)
    assert done.returncode and cause in done.stderr and str(file) in done.stderr and shop.head == before


@pytest.mark.parametrize("command", ["commit", "amend", "show", "preview", "attach x", "sessions", "init", "uninstall"])
def test_outside_a_repository(shop, tmp_path, command):
    assert "not a git repository" in shop.run(*command.split(), cwd=tmp_path / "home", status=2).stderr


@pytest.mark.parametrize("args", [["show", "nonsense"], ["show", "HEAD:README.md"], ["show", "--", "--all"]])
def test_a_revision_that_is_no_commit(shop, args):
    assert "is not a commit" in shop.run(*args, status=2).stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("layers: [intent\n", "line 2"),
        ("- intent\n", "top level"),
        ("layers: [feelings]\n", "'feelings'"),
        ("secrets: {key: '('}\n", "secrets.key"),
        ("secrets: {a: x}\nsecrets: {b: y}\n", "twice"),
        ("checks: {test: [1]}\n", "checks.test"),
        ("a: &a [1]\nb: *a\n", "aliases"),
        ("a: !!python/object/apply:os.getcwd []\n", "line 1"),
    ],
)
def test_a_bad_settings_file_stops_the_wrapper(shop, text, cause):
    before = shop.head
    shop.write(".provenance.yml", text)
    stderr = shop.run("commit", Claude(shop).add_tax().id, "--allow-empty", "-m", "x", status=1).stderr
    assert ".provenance.yml" in stderr and cause in stderr and shop.head == before


def test_a_bad_settings_file_does_not_stop_a_plain_commit(hooked):
    session = Claude(hooked).add_tax()
    hooked.git("add", "-A")
    hooked.write(".provenance.yml", "layers: [intent\n")
    assert ".provenance.yml" in hooked.call("git", "commit", "-m", "Add tax").stderr
    hooked.write(".provenance.yml", "layers: [intent]\r\ncolour: blue\r\n".encode("utf-16"))
    assert "unknown key 'colour'" in hooked.run("attach", session.id).stderr
    assert "intent" in hooked.record() and "process" not in hooked.record()


def put_note(shop, text):
    blob = shop.git("hash-object", "-w", "--stdin", stdin=text)
    shop.git("notes", "--ref=provenance", "add", "-f", "-C", blob)


@pytest.mark.parametrize(
    "extra",
    [
        "process: {duration_s: " + "9" * 400 + "}",
        "process: {tokens: {input: -" + "9" * 400 + "}}",
        b"intent: {goal: {text: caf\xe9}}",
        "x: !!binary aGk=",
        "x: !!set {a}",
        "? [a]\n: b",
        "x: !!int ''",
        "x: !!float ''",
        "x: !!bool maybe",
        "x: !!map a",
        "x: !!map [a]",
        "x: =",
        "x: " + "9" * 5000,
        "lines: {files: {a: [{lines: 1-999999999, hash: a}]}}",
        "session: 3",
        "captured: 3",
        "verification: []",
        "session: {id: 4, last: x}",
        "session: {id: a, last: x}",
    ],
    ids=lambda extra: str(extra)[:30],
)
def test_odd_notes(hooked, extra):
    extra = extra if isinstance(extra, bytes) else extra.encode()
    put_note(hooked, b"---\nprovenance: 1\nid: 0123456789abcdef\nrevision: 1\n" + extra + b"\n...\n")
    for form in ("text", "yaml"):
        hooked.run("show", "--format", form, status=None)
    hooked.git("commit", "--amend", "-m", "Again")


@pytest.mark.parametrize("stamp", ["9999-12-31T23:59:59.9999Z", "0001-01-01T00:00:00Z"])
def test_odd_times(shop, stamp):
    session = Claude(shop).add_tax()
    session.prompt("And more of that", timestamp=stamp)
    shop.capture(session.id)
