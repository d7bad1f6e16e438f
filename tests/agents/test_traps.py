"""What is peculiar to one agent."""

import hashlib
import json
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from agents.writers import Aider, Copilot, Cursor, Gemini, OpenCode, VSCode
from harness import FAILED, PASSED, TAX, Claude, Shop

from git_provenance import agents
from git_provenance.agents.transcript import Transcript
from git_provenance.core.errors import UsageError
from git_provenance.core.session import Todo, Tokens
from git_provenance.core.timestamps import parse_time


def events(writer, kind):
    [stored] = (found for found in agents.near([writer.cwd]) if writer.id in (None, found.id))
    return [event for event in stored.read().events if event.kind == kind]


def texts(writer, kind):
    return [event.text for event in events(writer, kind)]


@pytest.mark.parametrize(
    ("report", "status", "expected"),
    [
        ("Output: ok\nProcess Group PGID: 7", "success", ("done", 0)),
        ("Output: Exit Code: 0\nExit Code: 2\nProcess Group PGID: 7", "success", ("done", 2)),
        ("Command: x\nOutput: (empty)\nError: (none)\nExit Code: 3\nSignal: 0", "success", ("done", 3)),
        ("Output: ok\nSignal: 15\nProcess Group PGID: 7", "success", ("interrupted", None)),
        ("Output: ok\nError: spawn failed\nProcess Group PGID: 7", "success", ("done", None)),
        ("Output: ok\nExit status = 1\nProcess Group PGID: 7", "success", ("done", None)),
        ("ok", "success", ("done", None)),
        ("Command was automatically cancelled because it exceeded the timeout", "success", ("interrupted", None)),
        ("Command moved to background (PID: 7).", "success", ("pending", None)),
        ("Not allowed by policy", "error", ("failed", None)),
    ],
)
def test_gemini_exit_code_is_zero_only_when_the_report_is_whole(shop, report, status, expected):
    gemini = Gemini(shop)
    gemini.tool("run_shell_command", {"command": "make", "dir_path": "shop"}, report, status)
    [command] = events(gemini, "command")
    assert (command.outcome, command.exit_code, command.cwd) == (*expected, f"{shop.path}/shop")


def test_gemini_keeps_what_was_typed_and_nothing_else(shop):
    gemini = Gemini(shop)
    gemini.prompt("<session_context>\nA tree of files\n</session_context>")
    gemini.prompt("<hook_context>Be brief</hook_context>\n\nAdd tax", "one")
    gemini.prompt("See @a.txt\n--- Content from referenced files ---\nthe body")
    gemini.prompt("Never mind this", "three")
    gemini.append({"$rewindTo": "three"})
    gemini.append({"$patch": {"removeIds": ["one"]}})
    gemini.append({"$set": {"messages": [{"id": "one", "type": "user", "content": "cut"}]}})
    assert texts(gemini, "prompt") == ["Add tax", "See @a.txt"]
    assert "the body" in texts(gemini, "context")[-1]


def test_gemini_subagents_have_files_of_their_own(shop):
    gemini = Gemini(shop)
    gemini.prompt("Add tax")
    gemini.tool("invoke_agent", {"agent_name": "helper", "prompt": "Test it"}, 'Done.\nResult:\n{"response": "Fine"}')
    gemini.path = gemini.path.parent / gemini.id / "helper-1.jsonl"
    gemini.path.parent.mkdir()
    gemini.prompt("Test it")
    gemini.bash("pytest", PASSED)
    assert (texts(gemini, "prompt"), events(gemini, "subagent")[0].output) == (["Add tax"], "Fine")
    assert [(e.source, e.subagent, e.at) for e in events(gemini, "command")] == [("helper-1", "helper-1", 2)]


def test_gemini_older_document_is_found_by_the_hash_of_its_folder(shop, monkeypatch):
    digest = hashlib.sha256(str(shop.path).encode()).hexdigest()
    call = {"name": "write_file", "args": {"file_path": "a.py", "content": "x = 1"}, "status": "success"}
    messages = [
        {"id": "1", "type": "user", "content": "From a hook\n\nAdd tax"},
        {"id": "2", "type": "gemini", "toolCalls": [call], "tokens": {"input": 9, "output": 2, "thoughts": 3}},
        {"id": "3", "type": "user", "content": "From a hook\n\nNow test it"},
    ]
    path = Path.home() / ".gemini/tmp" / digest / "chats/session-2026-01-02T03-04-abcdef12.json"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps({"sessionId": "abcdef12-34", "projectHash": digest, "messages": messages}, indent=2))
    monkeypatch.chdir(shop.path)
    [stored] = agents.near([str(shop.path)])
    for session in (stored.read(), agents.read(Transcript(data=path.read_bytes()))):
        assert (session.id, session.cwd, session.warnings) == ("abcdef12-34", str(shop.path), [])
        said = [(e.at, e.text or e.path or e.tokens) for e in session.events if e.kind != "context"]
        assert said == [(1, "Add tax"), (2, Tokens(9, 0, 5)), (3, "a.py"), (4, "Now test it")]


def test_opencode_sees_a_running_call_in_the_write_ahead_log(shop):
    code = OpenCode(shop)
    with closing(sqlite3.connect(code.path)) as running:
        running.execute("SELECT * FROM session").fetchall()  # while this is open, the log is not folded in
        code.tool("bash", {"command": "git commit -m Tax"}, status="running")
        assert b"git commit" not in code.path.read_bytes()
        assert [event.outcome for event in events(code, "command")] == ["pending"]


def test_opencode_quotes_tokens_subagents_and_undo(shop):
    code = OpenCode(shop)
    code.message(
        "user", {"type": "text", "text": '"Say \\"hi\\""'}, {"type": "text", "text": "body", "synthetic": True}
    )
    code.say("Hi", tokens={"input": 1, "output": 2, "reasoning": 3, "cache": {"read": 10, "write": 100}})
    child = OpenCode(shop, parent=code.id)
    child.prompt("Test it")
    child.tool("bash", {"command": "pytest"}, f"{PASSED}terminated command after exceeding timeout 5 ms", exit=None)
    code.sql("UPDATE session SET revert = ? WHERE id = ?", json.dumps({"messageID": code.prompt("Oops")}), code.id)
    assert texts(code, "prompt") == ['Say "hi"']
    assert events(code, "usage")[0].tokens == Tokens(111, 10, 5)
    assert [(event.source, event.outcome) for event in events(code, "command")] == [(child.id, "interrupted")]
    assert [stored.id for stored in agents.near([code.cwd])] == [code.id]


def test_opencode_database_of_many_sessions_needs_an_id(shop):
    OpenCode(shop).add_tax()
    with pytest.raises(UsageError, match="holds 2 sessions"):
        agents.read(Transcript(OpenCode(shop).path))


def test_opencode_older_files(shop):
    storage = Path.home() / ".local/share/opencode/storage"
    rows = {
        "session/project/ses_1": {"projectID": "project", "directory": str(shop.path), "version": "1.1.0"},
        "message/ses_1/msg_1": {"sessionID": "ses_1", "role": "user"},
        "part/msg_1/prt_1": {"type": "text", "text": "Add tax"},
    }
    for name, row in rows.items():
        (storage / name).parent.mkdir(parents=True)
        (storage / f"{name}.json").write_text(json.dumps({"id": Path(name).name, **row}, indent=2))
    [stored] = agents.near([str(shop.path)])
    for session in (stored.read(), agents.read(Transcript(storage / "session/project/ses_1.json"))):
        assert (session.id, session.version, [e.text for e in session.events]) == ("ses_1", "1.1.0", ["Add tax"])


@pytest.mark.parametrize("trouble", ["damaged", "locked", "view"])
def test_a_database_that_cannot_be_read_hides_no_other_session(hooked, trouble):
    code = OpenCode(hooked)
    claude = Claude(hooked).add_tax()
    with closing(sqlite3.connect(code.path)) as other:
        if trouble == "damaged":
            code.path.write_bytes(code.path.read_bytes()[:100] + b"\xff" * 9000)
        elif trouble == "locked":
            other.executescript("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE")
        else:  # only the conversation's tables may be read, by whatever route
            columns = "id, parent_id, directory, version, revert, time_updated"
            other.execute("DROP TABLE session")
            other.execute(f"CREATE VIEW session ({columns}) AS SELECT secret, 1, 1, 1, 1, 1 FROM credential")
        assert "opencode.db: the database is" in hooked.commit_all().stderr
    assert hooked.record()["session"]["id"] == claude.id


def test_copilot_todos_come_from_the_table_and_its_sql_is_not_run(shop):
    copilot = Copilot(shop)
    copilot.tool("sql", {"query": "DELETE FROM todos"})
    with closing(sqlite3.connect(copilot.path.with_name("session.db"))) as database:
        database.executescript("CREATE TABLE todos (title, status); INSERT INTO todos VALUES ('A', 'done'), ('B', '')")
    assert events(copilot, "todos")[0].todos == [Todo("A", True), Todo("B")]
    copilot.path.with_name("session.db").write_text("no database")
    assert "no todo list" in agents.read(Transcript(copilot.path)).warnings[0]


def test_copilot_follows_a_slow_command_subagents_and_a_rewind(shop):
    copilot = Copilot(shop)
    copilot.prompt("Add tax")
    copilot.event("user.message", {"agentId": "helper"}, content="Test it")
    copilot.tool("bash", {"command": "pytest"}, "F\n<command with shellId: 4 is still running after 30 seconds>")
    assert events(copilot, "command")[0].outcome == "pending"
    copilot.tool("read_bash", {"shellId": "4"}, f"{FAILED}<shellId: 4 completed with exit code 1>")
    copilot.event("session.snapshot_rewind", upToEventId=copilot.prompt("Oops"))
    [command] = events(copilot, "command")
    assert (command.exit_code, command.output.endswith(FAILED), texts(copilot, "prompt")) == (1, True, ["Add tax"])


def test_vscode_event_stream_has_no_results():
    stream = [
        ("session.start", {"sessionId": "abc", "vscodeVersion": "1.119.0"}),
        ("user.message", {"content": "Check the types"}),
        ("tool.execution_start", {"toolCallId": "1", "toolName": "run_in_terminal", "arguments": {"command": "tsc"}}),
        ("tool.execution_complete", {"toolCallId": "1", "success": True}),
    ]
    data = "".join(json.dumps({"type": kind, "data": data}) + "\n" for kind, data in stream)
    session = agents.read(Transcript(data=data.encode()))
    assert (session.agent, session.id) == ("Copilot in VS Code", "abc")
    assert (session.events[-1].outcome, session.events[-1].exit_code) == ("pending", None)


def test_vscode_document_with_a_request_still_running():
    edit = {"kind": "textEditGroup", "uri": {"fsPath": "/src/tax.py"}, "edits": [[{"text": "RATE = 1\n"}], []]}
    response = [{"value": "Editing "}, {"kind": "inlineReference", "inlineReference": {"path": "/src/tax.py"}}, edit]
    chat = {"sessionId": "abc", "requests": [{"message": {"text": "Add tax"}, "response": response}]}
    session = agents.read(Transcript(data=json.dumps(chat, indent=2).encode()))
    assert [event.text or event.added for event in session.events] == ["Add tax", "Editing tax.py", ["RATE = 1"]]
    assert session.warnings == []


def test_vscode_calls_that_had_no_effect(shop):
    code = VSCode(shop)
    code.prompt("Add tax")
    code.tool("run_in_terminal", {"command": "pytest"}, "The user chose to skip the tool call")
    code.tool("replace_string_in_file", {"filePath": "a.py", "newString": "x"}, "String replacement failed: no match")
    assert [event.outcome for kind in ("command", "edit") for event in events(code, kind)] == ["failed", "failed"]


@pytest.mark.parametrize(
    ("system", "folder"), [("darwin", "Library/Application Support"), ("win32", "AppData/Roaming")]
)
def test_vscode_on_other_systems(shop, monkeypatch, system, folder):
    code = VSCode(shop, folder)
    code.prompt("Add tax")
    monkeypatch.setattr(sys, "platform", system)
    assert texts(code, "prompt") == ["Add tax"]


def test_cursor_times_attachments_todos_and_subagents(shop):
    cursor = Cursor(shop)
    stamp = "<timestamp>Friday, Jan 2, 2026, 3:04 PM (UTC+5:30)</timestamp>"
    cursor.prompt("Add tax", before=f"{stamp}<attached_files>the body <user_query></attached_files>")
    cursor.tool("TodoWrite", {"todos": [{"id": "a", "content": "A"}, {"id": "b", "content": "B"}]})
    cursor.tool("TodoWrite", {"merge": True, "todos": [{"id": "a", "status": "completed"}]})
    cursor.tool("Task", {"description": "Patch", "prompt": "Patch it"})
    cursor.say("Done")
    cursor.path = cursor.path.parent / "subagents/helper.jsonl"
    cursor.path.parent.mkdir()
    cursor.prompt("Patch it")
    cursor.tool("ApplyPatch", "*** Begin Patch\n*** Add File: a.py\n+x = 1\n*** End Patch")
    cursor.say("Patched")
    assert [(e.text, e.time) for e in events(cursor, "prompt")] == [("Add tax", parse_time("2026-01-02T09:34Z"))]
    assert events(cursor, "todos")[-1].todos == [Todo("A", True), Todo("B")]
    assert [(edit.subagent, edit.added) for edit in events(cursor, "edit")] == [("helper", ["x = 1"])]
    assert texts(cursor, "message") == ["Patched", "Done"]


def test_cursor_tells_a_subfolder_from_a_neighbour_with_a_longer_name(shop):
    (shop.path / "web").mkdir()
    inside = Cursor(Shop(shop.path / "web")).add_tax()
    Cursor(Shop.create(shop.path.with_name("shop-two"))).add_tax()
    assert [(s.id, s.read().cwd) for s in agents.near([str(shop.path)])] == [(inside.id, inside.cwd)]


def test_renamed_arguments_give_a_warning(shop):
    gemini = Gemini(shop).add_tax()
    gemini.tool("write_file", {"target": "a.py", "body": "x = 1"}, "Written.")
    assert "1 tool call with no command or file name" in agents.read(Transcript(gemini.path)).warnings[0]


def test_aider_runs_are_sessions_unless_restored(shop):
    Aider(shop, age=300).prompt("One")
    Aider(shop, age=200).prompt("Two")
    restored = Aider(shop, age=100)
    restored.note("Restored previous conversation history.")
    restored.prompt("Three\nand more")
    found = [[e.text for e in stored.read().events if e.kind == "prompt"] for stored in agents.near([restored.cwd])]
    assert found == [["Two", "Three\nand more"], ["One"]]


def test_aider_tells_the_model_from_itself_and_the_user(shop):
    aider = Aider(shop)
    aider.prompt("Add tax")
    words = "#### My plan\n\n> Applied edit to a.py\n\nThat was a quote."
    aider.say(f"{words}\n\na.py\n```\n<<<<<<< SEARCH\nx = 1\n=======\nx = 2\n>>>>>>> REPLACE\n```")
    aider.note("A long note\n\nthat shows a file's body")
    assert (texts(aider, "prompt"), texts(aider, "message")) == (["Add tax"], [words])
    assert [edit.outcome for edit in events(aider, "edit")] == ["failed"]


@pytest.mark.parametrize(
    "block",
    [
        "a.py\n```python\nx = 2\n```",
        "```python\na.py\n<<<<<<< SEARCH\nx = 1\n=======\nx = 2\n>>>>>>> REPLACE\n```",
        "```diff\n--- a.py\n+++ a.py\n@@ ... @@\n-x = 1\n+x = 2\n```",
        "*** Begin Patch\n*** Update File: a.py\n@@\n-x = 1\n+x = 2\n*** End Patch",
    ],
)
def test_aider_edit_formats(shop, block):
    aider = Aider(shop)
    aider.say(f"Here it is.\n\n{block}")
    aider.note("Applied edit to a.py")
    assert [(edit.path, edit.added, edit.outcome) for edit in events(aider, "edit")] == [("a.py", ["x = 2"], "done")]
    assert texts(aider, "message") == ["Here it is."]


def test_aider_automatic_tests_are_unknown_and_its_commits_cut_the_session(shop):
    aider = Aider(shop, "--auto-test --test-cmd python -m pytest -q --yes-always")
    aider.prompt("Add sales tax of 20% to the order total")
    aider.write("shop/tax.py", TAX)
    shop.commit_all("Add tax")
    aider.note(f"Commit {shop.head[:7]} Add tax")
    aider.add_discount()
    record = shop.capture()
    assert record["process"]["files_written"] == ["shop/discount.py"]
    assert record["verification"]["status"] == "unknown"
    assert [check["command"] for check in record["verification"]["checks"]] == ["python -m pytest -q"]


def test_aider_s_history_after_an_editor_trimmed_its_lines(shop):
    def events():
        return [(e.kind, e.at, e.text, e.path, e.outcome) for e in agents.read(Transcript(aider.path)).events]

    aider = Aider(shop).add_tax()
    trimmed = "".join(f"{line.rstrip()}\n" for line in aider.path.read_text().splitlines())
    size = aider.path.stat().st_size
    Aider(shop).add_discount().say("#### A heading of the model's")
    whole = events()
    aider.path.write_text(trimmed + aider.path.read_text()[size:])
    assert events() == whole


def test_aider_s_thoughts_that_never_end(shop):
    aider = Aider(shop)
    aider.prompt("Add tax")
    aider.say("Done.\n" + "<thinking-content-a>" * 50_000)
    aider.note("aider --test-cmd " + "python" * 50_000)
    assert [e.text for e in agents.read(Transcript(aider.path)).events if e.kind == "message"] == ["Done."]
