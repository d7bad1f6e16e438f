"""Input far from what agents write: nested too deep, not quite JSON, or what a fuzzer came up with."""

import json

import pytest
from agents.writers import Aider
from harness import PASSED, Claude, Codex

from git_provenance import agents
from git_provenance.agents.codex.code_mode import tool_calls
from git_provenance.agents.json_values import DEPTH_LIMIT
from git_provenance.agents.transcript import Transcript
from git_provenance.core import shell_lines
from git_provenance.core.errors import ProvenanceError
from git_provenance.core.session import Event, Tokens
from git_provenance.layers.verification.checks import check_runs_in, covers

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
    [run] = [run for event in read(aider.path.read_text()).events for run in check_runs_in(event)]
    assert (run.result, run.evidence) == ("unknown", "no result in the transcript")


@pytest.mark.parametrize(
    ("value", "times"), [("[a, a]", 60), ("[a]", 5000), ("[" + "a," * 500 + "]", 4)], ids=["twice", "deep", "wide"]
)
def test_constants_of_a_codex_script_cannot_multiply(value, times):
    script = f"const a = 'text'; tools.first({{a}}); {f'const a = {value};' * times} tools.last({{a}})"
    calls = dict(tool_calls(script))
    assert calls["first"] == {"a": "text"} and len(json.dumps(calls["last"])) < 100 * len(script)


def test_no_count_of_tokens_is_negative(shop):
    claude, codex = Claude(shop), Codex(shop)
    claude.assistant({"type": "text", "text": "Done"}, output_tokens=-5)
    codex.entry("token_usage_record", {"usage": {"input_tokens": -1, "output_tokens": 2}})
    first, second = ([e.tokens for e in read(each.path.read_text()).events if e.tokens] for each in (claude, codex))
    assert (first[-1].output, second[-1]) == (0, Tokens(0, 0, 2))


# The rest would take minutes if the work grew faster than the input.


def test_a_line_that_keeps_changing_directory():
    steps = shell_lines.steps("cd shop;" * 5000)
    assert max(len(step.cwd) for step in steps) < 1100 and steps[-1].cwd.startswith("$PWD/")


@pytest.mark.parametrize(
    "line",
    [
        "make " + "test " * 10_000,
        f"env {'-C shop ' * 20_000} pytest",
        f"cat {'test' * 250_000}; pytest",
        "pytest " + " ".join(f"test_{number}.py" for number in range(10_000)),
    ],
    ids=len,
)
def test_a_check_on_a_very_long_line(line):
    [run], [again] = (
        check_runs_in(Event("command", 1, text=t, output=PASSED, exit_code=0)) for t in (line, f"{line} --quiet")
    )
    assert run.result == "passed" and covers(again, run)


def test_long_runs_of_one_thing_in_claude_code(shop):
    claude = Claude(shop)
    claude.prompt(words := "<ide_a " * 100_000 + "?")
    claude.tool("LSP", {"operation": "goToDefinition"}, "Defined in" + " " * 200_000 + "?")
    events = read(claude.path.read_text()).events
    assert [(e.kind, e.text == words) for e in events if e.kind in ("prompt", "tool")] == [
        ("prompt", True),
        ("tool", False),
    ]
