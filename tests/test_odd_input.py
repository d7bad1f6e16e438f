"""Input far from what agents write: nested too deep, not quite JSON, or what a fuzzer came up with."""

import json

import pytest
from agents.writers import Aider
from harness import Claude

from git_provenance import agents
from git_provenance.agents.base import DEPTH_LIMIT, Transcript
from git_provenance.agents.codex.script import tool_calls
from git_provenance.errors import ProvenanceError
from git_provenance.layers.checks import runs_in

HEADER = {"provenance_transcript": 1}


def nested(depth):
    return "[" * depth + "]" * depth


def read(text):
    return agents.read(Transcript(data=text.encode()))


@pytest.mark.parametrize(("depth", "kept"), [(DEPTH_LIMIT, 2), (DEPTH_LIMIT + 1, 1), (100_000, 1)])
def test_a_record_that_is_nested_too_deep_is_skipped(depth, kept):
    deep = f'{{"type": "message", "text": "{"[" * 500}", "more": {nested(depth - 1)}}}'
    session = read(f'{json.dumps(HEADER)}\n{deep}\n{{"type": "prompt", "text": "Add tax"}}\n')
    assert len(session.events) == kept
    warning = "the transcript on standard input: skipped 1 line nested more than 200 levels deep, starting at line 2."
    assert session.warnings == [warning][: 2 - kept]


def test_the_commit_and_its_record_outlive_such_a_record(shop):
    claude = Claude(shop).add_tax()
    claude.call("Search", {"query": json.loads(nested(300))})
    shop.git("add", "-A")
    assert "nested more than 200 levels" in shop.run("commit", "-m", "Add tax").stderr
    assert shop.record()["process"]["files_written"] == ["shop/tax.py"]


@pytest.mark.parametrize("start", ['{\n"requests":\n', '{"requests":'])
@pytest.mark.parametrize("depth", [300, 100_000])
def test_a_document_that_is_nested_too_deep_costs_only_the_record(shop, start, depth):
    path = shop.write("chat.json", f"{start}{nested(depth)}}}")
    shop.git("add", "-A")
    assert "nested more than 200 levels" in shop.run("commit", "--session", str(path), "-m", "Add a chat").stderr
    assert shop.git("log", "-1", "--format=%s").strip() == "Add a chat"


@pytest.mark.parametrize(("indent", "lines"), [(None, [2, 3]), (1, [5, 9])])
def test_a_record_of_an_array_is_cited_where_it_begins(indent, lines):
    records = [HEADER, {"type": "prompt", "text": "Add tax"}, {"type": "message", "text": "Done"}]
    assert [event.at for event in read(json.dumps(records, indent=indent)).events] == lines


def test_a_document_that_is_not_quite_json_is_refused_with_the_place():
    with pytest.raises(ProvenanceError, match=r"not valid JSON .*line [34] column"):
        read('{\n  "sessionId": "a",\n  "messages": [],\n}\n')


def test_a_command_that_aider_ran_is_not_said_to_be_running(shop):
    aider = Aider(shop)
    aider.prompt("/run pytest")
    [run] = [run for event in read(aider.path.read_text()).events for run in runs_in(event)]
    assert (run.result, run.evidence) == ("unknown", "no result in the transcript")


@pytest.mark.parametrize(
    ("value", "times"), [("[a, a]", 60), ("[a]", 5000), ("[" + "a," * 500 + "]", 4)], ids=["twice", "deep", "wide"]
)
def test_constants_of_a_codex_script_cannot_multiply(value, times):
    script = f"const a = 'text'; tools.first({{a}}); {f'const a = {value};' * times} tools.last({{a}})"
    calls = dict(tool_calls(script))
    assert calls["first"] == {"a": "text"} and len(json.dumps(calls["last"])) < 100 * len(script)
