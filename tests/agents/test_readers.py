"""Each transcript format, and the traps in it."""

import json
import shutil

import pytest
import zstandard
from harness import FAILED, PASSED, TAX, Claude, Codex
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from git_provenance import agents
from git_provenance.agents.codex.code_mode import tool_calls
from git_provenance.agents.transcript import Transcript
from git_provenance.core.errors import UsageError
from git_provenance.core.session import Todo, Tokens
from git_provenance.layers.verification.checks import check_runs_in


def read(session):
    return agents.read(Transcript(session.path))


def texts(session, kind):
    return [event.text for event in read(session).events if event.kind == kind]


def only(session, kind):
    [event] = [event for event in read(session).events if event.kind == kind]
    return event


@pytest.mark.parametrize("agent", [Claude, Codex])
class TestEveryAgent:
    def test_is_found_by_prefix_place_and_environment(self, shop, agent, tmp_path):
        session = agent(shop).add_tax()
        lookups = agents.with_prefix(session.id[:6]), agents.near([str(shop.path)]), agents.in_environment(session.env)
        assert [[found.path for found in each] for each in lookups] == [[session.path]] * 3
        assert agents.near([str(tmp_path / "unrelated")]) == []

    def test_honours_its_home_variable(self, shop, agent, tmp_path, monkeypatch):
        session = agent(shop).add_tax()
        folder, variable = (".claude", "CLAUDE_CONFIG_DIR") if agent is Claude else (".codex", "CODEX_HOME")
        monkeypatch.setenv(variable, str(shutil.move(tmp_path / "home" / folder, tmp_path / "moved")))
        assert [found.id for found in agents.with_prefix(session.id)] == [session.id]

    def test_gives_each_event_once_at_its_line(self, shop, agent):
        session = agent(shop)
        lines = [session.prompt("One\u2028line"), session.say("Hello"), session.write("a.py", "x = 1\n")]
        lines.append(session.bash("pytest", FAILED, code=1))
        events = [event for event in read(session).events if event.kind not in ("usage", "context")]
        assert [(event.kind, event.at) for event in events] == list(
            zip(["prompt", "message", "edit", "command"], lines, strict=True)
        )
        assert (events[2].added, events[3].exit_code, events[3].output) == (["x = 1"], 1, FAILED)

    def test_a_half_written_last_line_is_no_fault(self, shop, agent):
        session = agent(shop).add_tax()
        whole = read(session)
        session.path.write_bytes(session.path.read_bytes() + '{"type": "user", "message": "é'.encode()[:-1])
        assert (len(read(session).events), read(session).warnings) == (len(whole.events), [])

    @given(data=st.data())
    @settings(max_examples=150, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
    def test_a_value_of_any_type_anywhere_is_survived(self, shop, agent, data):
        sample = shop.path / "sample.jsonl"
        if not sample.exists():
            shutil.copy(agent(shop).add_tax().path, sample)
        records = [json.loads(line) for line in sample.read_text().splitlines()]
        node = data.draw(st.sampled_from(records[1:]))
        while True:
            key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
            if not (node[key] and isinstance(node[key], dict | list) and data.draw(st.integers(0, 3))):
                break
            node = node[key]
        node[key] = data.draw(st.sampled_from([None, 1, 1e400, True, "", "x", [], [None], [[]], {}, {"type": []}]))
        assert agents.read(Transcript(data="".join(json.dumps(r) + "\n" for r in records).encode())).events


def test_claude_injected_text_is_no_prompt(shop):
    session = Claude(shop)
    for text in (
        "<command-name>/clear</command-name><command-args></command-args>",
        "<local-command-stdout>Bye</local-command-stdout>",
        "<bash-input>ls</bash-input>",
        "<task-notification><task-id>x</task-id></task-notification>",
        "[Request interrupted by user]",
        "Stop hook feedback: try again",
    ):
        session.prompt(text)
    session.prompt("Skill text", isMeta=True)
    session.prompt("What came before", isCompactSummary=True)
    session.prompt(
        [{"type": "text", "text": "<ide_opened_file>a.py</ide_opened_file>"}, {"type": "text", "text": "Fix <b>"}]
    )
    session.prompt("<command-name>/review</command-name><command-args>auth</command-args>")
    session.prompt("You are a reviewer", isMeta=True)

    assert texts(session, "prompt") == ["Fix <b>", "/review auth"]
    assert (texts(session, "summary"), only(session, "skill").name) == (["What came before"], "review")


def test_claude_users_also_speak_in_refusals_answers_and_the_queue(shop):
    session = Claude(shop)
    refusal = (
        "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nNo Redis"
    )
    session.tool("Bash", {"command": "redis-server"}, refusal, error=True)
    session.tool("AskUserQuestion", {}, "Answered", details={"answers": {"Which store?": "SQLite"}})
    for text, operation in (("Keep it short", "remove"), ("Never mind", "popAll")):
        session.append({"type": "queue-operation", "operation": "enqueue", "content": text})
        session.append({"type": "queue-operation", "operation": operation})
    session.append(
        {"type": "attachment", "attachment": {"type": "queued_command", "commandMode": "prompt", "prompt": "And fast"}}
    )

    assert texts(session, "prompt") == ["No Redis", "SQLite", "Keep it short", "And fast"]
    assert only(session, "command").outcome == "failed"


def test_claude_usage_counts_once_per_message(shop):
    session = Claude(shop)
    for tokens in (1, 70):
        session.assistant({"type": "text", "text": "Part"}, message_id="same", output_tokens=tokens)
    assert only(session, "usage").tokens == Tokens(input=1000, cached=900, output=70)


def test_claude_a_rewound_prompt_is_forgotten(shop):
    session = Claude(shop)
    session.say("Ready")
    fork_point = session.last
    session.prompt("Use Redis")
    session.last = fork_point
    session.prompt("Use memory")
    assert texts(session, "prompt") == ["Use memory"]


def test_claude_task_lists_are_replayed(shop):
    session = Claude(shop)
    for number, subject in enumerate(["Code", "Docs", "Drop"], 1):
        session.tool("TaskCreate", {"subject": subject}, details={"task": {"id": str(number)}})
    session.tool("TaskUpdate", {"taskId": "1", "status": "completed"})
    session.tool("TaskUpdate", {"taskId": "3", "status": "deleted"})
    assert read(session).events[-1].todos == [Todo("Code", done=True), Todo("Docs")]


def test_claude_parallel_task_updates_may_return_in_any_order(shop):
    session = Claude(shop)
    for number in "12":
        session.tool("TaskCreate", {"subject": f"Step {number}"}, details={"task": {"id": number}})
    for number in "12":
        session.tool("TaskUpdate", {"taskId": number, "status": "completed"})
    *start, first, first_result, second, second_result = session.path.read_text().splitlines(keepends=True)
    session.path.write_text("".join([*start, first, second, second_result, first_result]))
    assert [todo.done for todo in read(session).events[-1].todos] == [True, True]


def test_claude_a_background_command_has_no_result_until_it_is_collected(shop):
    session = Claude(shop)
    session.tool(
        "Bash", {"command": "pytest"}, "Command running in background with ID: b1.", details={"backgroundTaskId": "b1"}
    )
    assert (only(session, "command").outcome, only(session, "command").exit_code) == ("pending", None)
    session.tool(
        "TaskOutput", {"task_id": "b1"}, f"<status>failed</status><exit_code>1</exit_code><output>{FAILED}</output>"
    )
    assert (only(session, "command").exit_code, only(session, "command").output) == (1, FAILED.strip())


@pytest.mark.parametrize("layout", ["own folder", "beside the session", "progress records"])
def test_claude_a_subagent_s_work_is_the_session_s(shop, layout):
    session = Claude(shop)
    session.prompt("Add sales tax, with a helper")
    session.call("Agent", {"description": "Write the tax module", "prompt": "Write it"})
    call, folder = session.call_id, session.path.parent
    session.target = (folder / session.id / "subagents" if layout == "own folder" else folder) / "agent-a1.jsonl"
    session.target.parent.mkdir(parents=True, exist_ok=True)
    session.prompt("Write it")
    session.write("shop/tax.py", TAX)
    session.bash("pytest -q", PASSED)
    inner, session.target = session.target, None
    if layout == "progress records":
        for line in inner.read_text().splitlines():
            session.append(
                {"type": "progress", "data": {"type": "agent_progress", "agentId": "a1", "message": json.loads(line)}}
            )
        inner.unlink()
    session.result("Framed", details={"agentId": "a1", "content": [{"type": "text", "text": "Done."}]}, call_id=call)

    record = shop.capture()

    assert (record["lines"]["by_agent"], record["verification"]["status"]) == (3, "passed")
    assert record["intent"] == {"goal": {"text": "Add sales tax, with a helper", "at": 1}}
    assert record["process"]["subagents"] == [{"task": "Write the tax module", "result": "Done.", "at": 2}]
    check = record["verification"]["checks"][0]
    assert check.get("in") == (None if layout == "progress records" else "a1")
    assert "3 passed" in shop.run("show", "--at", f"a1:{check['at']}" if "in" in check else check["at"]).stdout


def test_codex_scripts_are_read_without_being_run():
    script = """// tools.exec_command({cmd: "not this"})
        const cmd = 'git commit -m "It\\'s done"';
        const [a, b] = await Promise.all([tools.exec_command({cmd, workdir: `/x`}),
            tools.exec_command({cmd: "a" + b})]);
        await tools.update_plan({plan: [{step: "Caf\\u00e9", status: "pending"},]});"""
    assert list(tool_calls(script)) == [
        ("exec_command", {"cmd": 'git commit -m "It\'s done"', "workdir": "/x"}),
        ("exec_command", {"cmd": None, "+": None, "b": None}),
        ("update_plan", {"plan": [{"step": "Café", "status": "pending"}]}),
    ]


def test_codex_before_paginated_history(shop):
    session = Codex(shop)

    def call(name, arguments, output):
        session.response("function_call", name=name, call_id=str(session.lines), arguments=json.dumps(arguments))
        session.response("function_call_output", call_id=str(session.lines - 1), output=output)

    for text in ("# AGENTS.md instructions for x", "<environment_context></environment_context>"):
        session.response("message", role="user", content=[{"text": text}])
    typed = "# Context from my IDE setup:\n## Open tabs\n## My request for Codex:\nAdd tax"
    session.response("message", role="user", content=[{"text": typed}])
    session.entry("event_msg", {"type": "user_message", "message": typed})
    call("shell", {"command": ["bash", "-lc", "ls"]}, json.dumps({"output": "a\n", "metadata": {"exit_code": 0}}))
    call("shell_command", {"command": "false"}, "Exit code: 1\nWall time: 0 seconds\nOutput:\n")
    call("exec_command", {"cmd": "pytest"}, "Chunk ID: 1\nProcess running with session ID 7\nOutput:\nF..")
    call("write_stdin", {"session_id": 7}, "Chunk ID: 2\nProcess exited with code 1\nOutput:\n1 failed")
    patch = "*** Begin Patch\n*** Update File: a.py\n@@\n-old\n+new\n*** End Patch"
    call("apply_patch", {"input": patch}, "apply_patch verification failed")
    call("shell", {"command": ["apply_patch", patch]}, "Success. Updated the following files")
    for total, last in ((100, 100), (100, 100), (250, 150), (40, 40)):  # repeated, then restarted by a resume
        usage = {"total_token_usage": {"input_tokens": total}, "last_token_usage": {"input_tokens": last}}
        session.entry("event_msg", {"type": "token_count", "info": usage})

    events = read(session).events
    assert texts(session, "prompt") == ["Add tax"]
    commands = [(event.text, event.exit_code, event.output) for event in events if event.kind == "command"]
    assert commands == [("ls", 0, "a\n"), ("false", 1, ""), ("pytest", 1, "F..1 failed")]
    assert [(event.outcome, event.added) for event in events if event.kind == "edit"] == [
        ("failed", ["new"]),
        ("done", ["new"]),
    ]
    assert sum(event.tokens.input for event in events if event.tokens) == 290


def test_codex_a_subagent_without_its_copy_of_the_parent(shop):
    parent = Codex(shop)
    parent.prompt("Add sales tax, with a helper")
    helper = Codex(shop, thread_source="subagent", subagent_history_start_ordinal=5)
    helper.bash("echo copied from the parent")
    parent.item("SubAgentActivity", kind="started", agent_thread_id=helper.id)
    helper.write("shop/tax.py", TAX)
    helper.say("Written.")

    assert [found.id for found in agents.near([str(shop.path)])] == [parent.id]
    assert (texts(parent, "command"), only(parent, "edit").source, only(parent, "subagent").output) == (
        [],
        helper.id,
        "Written.",
    )


def test_codex_a_fork_inherits_from_its_archived_and_compressed_parent(shop, tmp_path):
    parent = Codex(shop).add_tax()
    fork = Codex(shop, forked_from_id=parent.id, history_base={"end_ordinal_exclusive": parent.lines})
    parent.prompt("Only in the parent")
    archive = tmp_path / "home/.codex/archived_sessions"
    archive.mkdir()
    (archive / f"{parent.path.name}.zst").write_bytes(zstandard.compress(parent.path.read_bytes()))
    parent.path.unlink()

    assert texts(fork, "prompt") == ["Add sales tax of 20% to the order total"]
    assert shop.capture(fork.id)["intent"]["goal"]["in"] == parent.id
    assert shop.capture(fork.add_discount().id)["process"]["files_written"] == ["shop/discount.py"]


def test_codex_rolled_back_turns_are_forgotten(shop):
    session = Codex(shop)
    session.prompt("Keep this")
    session.prompt("Take this back")
    session.entry("event_msg", {"type": "thread_rolled_back", "num_turns": 1})
    assert texts(session, "prompt") == ["Keep this"]


def test_the_neutral_format(shop):
    lines = [
        {"provenance_transcript": 1, "id": "run-7", "agent": "Tinker", "model": "small"},
        {"type": "prompt", "text": "Add sales tax", "time": "2026-01-02T03:04:05Z"},
        {"type": "edit", "path": "shop/tax.py", "content": TAX},
        {"type": "command", "text": "go test ./...", "output": "ok  \tshop\t0.01s\n", "exit_code": 0},
        {"type": "usage", "tokens": {"input": 5, "output": 2}},
    ]
    shop.write("shop/tax.py", TAX)

    record = shop.capture("-", stdin="".join(json.dumps(line) + "\n" for line in lines))

    assert shop.trailers()[0] == "Agent: Tinker (small)"
    assert (record["session"]["id"], record["verification"]["status"], record["lines"]["by_agent"]) == (
        "run-7",
        "passed",
        3,
    )
    assert record["process"]["tokens"] == {"input": 5, "output": 2}


@pytest.mark.parametrize(
    ("user", "agent"),
    [
        ("## User\n\n", "## Assistant\n\n"),
        ("**You:** ", "**ChatGPT:** "),
        ("_**User (10:02)**_\n", "---\n_**Agent**_\n"),
        ("Human: ", "AI: "),
    ],
)
def test_a_markdown_chat(user, agent):
    answer = "Like this:\n\n```\nUser: not a speaker\n```\n\n## Summary\n\nAll tests pass."
    session = agents.read(Transcript(data=f"# Export\n\n{user}Add tax\n\n{agent}{answer}\n".encode()))
    assert [(event.kind, event.text) for event in session.events] == [("prompt", "Add tax"), ("message", answer)]
    assert session.events[0].at == 3


def chat(text):
    return [(event.kind, event.text) for event in agents.read(Transcript(data=text.encode())).events]


@pytest.mark.parametrize(
    "words", ["It gives\nResponse: 500", "Try\n```ls``` first", "See\n```\n```python\n## Assistant\n```"]
)
def test_what_only_looks_like_a_speaker_or_a_fence(words):
    assert chat(f"## User\n{words}\n## Assistant\nDone") == [("prompt", words), ("message", "Done")]


@pytest.mark.parametrize("top", ["---\nmodel: small\nuser: dev\ntags:\n- tax\n---\n", "---\n"])
def test_a_chat_s_front_matter_is_no_turn(top):
    assert chat(f"{top}User: Add tax\n---\nAI: Done\n\0\0") == [("prompt", "Add tax"), ("message", "Done")]


@pytest.mark.parametrize(
    ("keys", "result", "warning"),
    [
        ({"exit_code": "1"}, "failed", ""),
        ({"exit_code": 1.0}, "failed", ""),
        ({"exit_code": "SIGKILL"}, "unknown", "line 2: `exit_code` must be a whole number"),
        ({"outcome": "timeout"}, "unknown", "line 2: `outcome` must be one of done, pending"),
        ({"exit_code": 0, "output": ["1 failed in 0.1s"]}, "unknown", "line 2: `output` must be a string"),
        ({"exit_code": None, "time": 1767225600}, "passed", "line 2: `time` must be in ISO 8601"),
    ],
)
def test_a_neutral_value_of_another_type_is_converted_or_named(keys, result, warning):
    lines = [{"provenance_transcript": 1}, {"type": "command", "text": "pytest", "output": PASSED, **keys}]
    session = agents.read(Transcript(data="\n".join(map(json.dumps, lines)).encode()))
    assert [run.result for run in check_runs_in(session.events[0])] == [result]
    assert [warning in each for each in session.warnings] == ([True] if warning else [])


@pytest.mark.parametrize("data", [b"# Notes\n\nUser\n", b'{"a": 1}\n', b"[1, 2]\n", b"\x89PNG\0\0\xff"])
def test_other_files_are_not_taken_for_transcripts(data):
    with pytest.raises(UsageError, match="not in a known transcript format"):
        agents.read(Transcript(data=data))
