"""What holds for any conversation, in every transcript format."""

import itertools
import json
import re
import shutil
from pathlib import Path
from types import SimpleNamespace
from typing import get_args

import pytest
from agents.formats import MARKDOWN, READERS, WITHOUT_RESULTS, Chat, leave_running
from agents.writers import OpenCode
from harness import FAILED, PASSED, Shop
from hypothesis import given
from hypothesis import strategies as st
from seeded import any_json, examples, joined

from git_provenance import agents
from git_provenance.agents.transcript import Transcript
from git_provenance.core.errors import ProvenanceError
from git_provenance.core.session import Kind
from git_provenance.layers.verification.checks import check_runs_in

# What a careless reader takes for the end of a line, a string or a turn.
TRAPS = ("\n", "\n\n", " ", "\t", "\u2028", "\x85", "\0", "é", "\U0001f600", '"', "'", "\\", "\\n", "${a}", "`")
TRAPS += ("<b>", "\n# Title", "\n> quoted", "\n#### Detail", "\nResponse: 200", "\n---\n", '\n{"type": "user"}\n', "ok")
TEXT = joined(*TRAPS).map(lambda text: f"It{text}ends.").filter(lambda text: "``" not in text)
NAME = st.sampled_from(["a.py", "src/b c.py", "dé/ü.txt"])
STEP = st.one_of(
    st.tuples(st.just("say"), TEXT),
    st.tuples(st.just("write"), NAME, TEXT.map("{}\n".format)),
    st.tuples(st.just("bash"), TEXT, TEXT, st.sampled_from([0, 1, 127])),
)
TURN = st.tuples(TEXT, TEXT, st.lists(STEP, max_size=3)).map(lambda t: [("prompt", t[0]), ("say", t[1]), *t[2]])
CONVERSATION = st.lists(TURN, min_size=1, max_size=2).map(lambda turns: [step for turn in turns for step in turn])


@pytest.fixture(params=READERS, ids=lambda kind: kind.__name__)
def kind(request):
    return request.param


@pytest.fixture
def written(kind, tmp_path, monkeypatch):
    """Writes a conversation afresh, on a clock that needs no waiting for."""
    ticks = itertools.count(1_767_225_600)
    for module in ("harness", "agents.writers"):
        monkeypatch.setattr(f"{module}.time", SimpleNamespace(time=ticks.__next__, sleep=lambda _: None))

    def write(steps):
        for folder in (tmp_path / "shop", *filter(Path.is_dir, Path.home().iterdir())):
            shutil.rmtree(folder, ignore_errors=True)
        writer = kind(Shop(tmp_path / "shop"))
        for verb, *values in steps:
            getattr(writer, verb)(*values)
        return writer

    return write


def events_of(writer):
    """From the reader itself: `read_as` would hide an exception behind an error of ours."""
    try:
        return READERS[type(writer)].read(Transcript(writer.path, session=writer.id or "")).events
    except ProvenanceError:
        return []


def as_steps(events, with_results):
    for event in events:
        if event.kind == "edit":
            name = event.path.removeprefix(f"{event.cwd}/")
            yield "write", name, "".join(f"{line}\n" for line in event.added)
        elif event.kind == "command":
            yield "bash", event.text, *((event.output, event.exit_code) if with_results else ())
        elif event.kind not in ("usage", "context"):
            yield "say" if event.kind == "message" else event.kind, event.text


def kept_by(kind, steps):
    for verb, *values in steps:
        if kind in MARKDOWN and verb != "write" and (kind is Chat or verb != "say"):
            values[0] = "\n".join(line.rstrip() for line in values[0].split("\n"))
        if kind is not Chat or verb in ("prompt", "say"):
            yield verb, *(values[:1] if verb == "bash" and kind in WITHOUT_RESULTS else values)


@given(steps=CONVERSATION)
@examples(30)
def test_a_conversation_reads_back_as_itself(kind, written, steps):
    session = agents.read(Transcript(written(steps).path))
    assert list(as_steps(session.events, kind not in WITHOUT_RESULTS)) == list(kept_by(kind, steps))
    assert session.warnings == []
    assert [event.at for event in session.events] == sorted(event.at for event in session.events)


@pytest.mark.parametrize("kind", [kind for kind in READERS if kind is not OpenCode])
@given(steps=CONVERSATION, encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"]))
@examples(6)
def test_it_reads_the_same_after_another_program_saved_it(kind, written, steps, encoding):
    def read():
        session = agents.read(Transcript(path))
        return [*as_steps(session.events, True)], session.warnings

    text = (path := written(steps).path).read_bytes().decode()
    forms, expected = [text.replace("\n", ending) for ending in ("\r\n", "\r")], read()
    if kind not in MARKDOWN:
        records = [json.loads(line) for line in text.split("\n") if line]
        forms += [json.dumps(records), json.dumps(records, indent=2).replace("\n", "\r\n")]
        forms += ["\n".join(json.dumps(record, indent="\t") for record in records)]
    for form in forms:
        path.write_bytes(form.encode(encoding))
        assert read() == expected


def rows_of(writer):
    if isinstance(writer, OpenCode):
        return [data for table in ("message", "part") for [data] in writer.sql(f"SELECT data FROM {table}")]
    return writer.path.read_text().split("\n")


def put_rows(writer, rows):
    if not isinstance(writer, OpenCode):
        return writer.path.write_text("\n".join(rows))
    places = [(table, row) for table in ("message", "part") for [row] in writer.sql(f"SELECT rowid FROM {table}")]
    for (table, row), data in zip(places, [*rows, *[""] * len(places)], strict=False):
        writer.sql(f"UPDATE {table} SET data = ? WHERE rowid = ?", data, row)
    return None


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


def words_of(reader):
    """The keys and values that a reader looks for: they lead into code that the writers do not reach."""
    source = Path(reader.__file__)
    files = sorted(source.parent.glob("*.py")) if source.name == "__init__.py" else [source]
    return sorted({word for file in files for word in re.findall(r'"([\w$.-]+)"', file.read_text())})


WORDS = {kind: st.sampled_from([*words_of(reader), "", "\0\ud800"]) for kind, reader in READERS.items()}
VALUES = {kind: any_json(words, st.integers() | st.floats()) for kind, words in WORDS.items()}
WORK = [("prompt", "Add tax"), ("say", "I will."), ("write", "a.py", "x = 1\n"), ("bash", "pytest", FAILED, 1)]


def assert_well_typed(event):
    assert event.kind in get_args(Kind)
    texts = [event.text, event.name, event.path, event.output, event.cwd, event.source, event.subagent]
    texts += [*event.added, *event.removed, *event.kept, *(todo.text for todo in event.todos)]
    assert {type(text) for text in texts} == {str}
    assert type(event.at) is type(event.line) is int and event.at >= 1
    assert event.exit_code is None or type(event.exit_code) is int
    assert all(when is None or 0 <= when < 2**36 for when in (event.time, event.ended))
    assert not event.tokens or {type(getattr(event.tokens, key)) for key in ("input", "cached", "output")} == {int}


def test_damage_costs_no_more_than_events(kind, written):
    writer = written(WORK)
    leave_running(writer, "pytest", PASSED)
    whole = rows_of(writer)

    @given(st.data())
    @examples(60)
    def check(data):
        rows = whole.copy()
        for _ in range(data.draw(st.integers(1, 4))):
            at = data.draw(st.integers(0, len(rows) - 1))
            harm = data.draw(st.sampled_from(["value", "value", "key", "drop", "double", "cut"]))
            if harm in ("drop", "double"):
                rows[at : at + 1] = [rows[at]] * 2 if harm == "double" else [""]
            elif harm == "cut" or not (rows[at].endswith("}") and rows[at] in whole):
                rows[at] = rows[at][: len(rows[at]) * data.draw(st.integers(1, 19)) // 20]
            else:
                holder, key = data.draw(st.sampled_from(list(slots(record := json.loads(rows[at])))))
                key = data.draw(WORDS[kind]) if harm == "key" and isinstance(holder, dict) else key
                holder[key] = data.draw(VALUES[kind])
                rows[at] = json.dumps(record)
        put_rows(writer, rows)
        for event in events_of(writer):
            assert_well_typed(event)

    check()


def cut_short(writer, inside):
    """Leaves ever less of it on disk: whole lines, and a part of each."""
    if isinstance(writer, OpenCode):
        for row, data in writer.sql("SELECT rowid, data FROM part ORDER BY rowid DESC"):
            yield writer.sql("UPDATE part SET data = ? WHERE rowid = ?", data[: int(len(data) * inside)], row)
        return
    lines = writer.path.read_bytes().splitlines(keepends=True)
    while lines:
        last = lines.pop()
        for rest in (last, last[:-1], last[: int(len(last) * inside)]):
            yield writer.path.write_bytes(b"".join(lines) + rest)


# All but the first look like a pass as far as they go.
OUTPUTS = st.sampled_from([FAILED, "", PASSED, f"{PASSED}FAIL Required test coverage of 90% not reached\n"])
RUNS = st.tuples(st.sampled_from(["pytest -q", "tsc --noEmit", "make test"]), OUTPUTS, st.booleans())


@given(runs=st.lists(RUNS, min_size=1, max_size=2), inside=st.floats(0, 0.99))
@examples(15)
def test_no_cut_makes_a_pass_of_a_run_that_failed_or_has_not_ended(kind, written, runs, inside):
    writer = written(WORK[:2])
    for command, output, ended in runs:
        writer.bash(command, output, 1) if ended else leave_running(writer, command, output)

    def results():
        return [run.result for event in events_of(writer) for run in check_runs_in(event)]

    expected = ["failed" if ended and kind not in WITHOUT_RESULTS else "unknown" for *_, ended in runs]
    assert results() == ([] if kind is Chat else expected)
    for _ in cut_short(writer, inside):
        assert "passed" not in results()
