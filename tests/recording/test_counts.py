"""Counts are true past the length of any list, and the work grows no faster than the commit."""

from harness import PASSED, Claude
from hypothesis import given, strategies

from git_provenance.core.record import count_files
from git_provenance.core.session import SHELL, Event
from git_provenance.git.trailers import trailer_lines
from git_provenance.layers.edit_index import EditIndex
from git_provenance.store import note_size, note_text


def write_many(agent, numbers):
    for n in numbers:
        agent.write(f"part{n // 100}/total{n}.py", f"def total_{n}(rows):\n    return round_half_up(sum(rows), {n})\n")


def test_the_trailers_count_each_file_of_several_sessions_once_also_after_an_amend(hooked):
    first, second = Claude(hooked), Claude(hooked)
    write_many(first, range(1050))
    write_many(second, range(1040, 1100))
    hooked.git("add", "-A")
    hooked.run("commit", "--session", first.id, "--session", second.id, "-m", "Add totals")
    assert "Files-Written: 1100" in hooked.trailers()
    hooked.git("commit", "--amend", "-m", "Reworded")
    assert "Files-Written: 1100" in hooked.trailers()
    assert "wrote 1050" in hooked.run("show").stdout


def test_the_counts_outlast_the_cutting_of_a_note(monkeypatch):
    def record(digit, numbers):
        return {"provenance": 1, "id": digit * 16, "revision": 1, "process": {"files_read": [f"f{n}" for n in numbers]}}

    records = [record("a", range(3000)), record("b", range(2000, 5000)), record("c", range(2990, 3010))]
    for limit in (30_000, 3000):
        monkeypatch.setattr(note_text, "LIMIT", limit)
        records = note_text.parse(note_size.cut_to_fit(note_text.Note(records)).decode()).records
        assert records[0]["cut"] and "Files-Read: 5000" in trailer_lines(records)
        assert count_files([records[1]["process"]], "files_read") == 3000


def test_warnings_count_the_files_and_tests_that_a_record_does_not_list(shop):
    agent = Claude(shop)
    agent.bash("pytest -q", PASSED)
    write_many(agent, range(60))
    shop.capture(agent.id)
    assert "and 57 more changed after" in " ".join(shop.run("show").stdout.split())
    agent.add_tax()
    agent.bash("pytest -q", "".join(f"FAILED t.py::test_{n}\n" for n in range(25)) + "25 failed in 0.1s\n", 1)
    shop.capture(agent.id)
    assert "and 22 more" in shop.run("show").stdout


PATHS = strategies.sampled_from([".", "a", "a/b", "a/b/c.py", "a/*.py", "*", "ab", "d.py", "[d].py", "/a"])


@given(strategies.lists(strategies.tuples(PATHS, strategies.booleans())), PATHS)
def test_the_index_of_edits_gives_what_asking_each_edit_would(targets, path):
    edits = [Event("edit", n, path=target, name=SHELL * by_shell) for n, (target, by_shell) in enumerate(targets)]
    assert EditIndex(edits).touching(path) == [edit for edit in edits if edit.touches(path)]
