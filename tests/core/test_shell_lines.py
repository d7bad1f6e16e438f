import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from git_provenance.core.shell_lines import steps


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("a && b || c | d; e & f", [("a", "&&"), ("b", "||"), ("c", "|"), ("d", ";"), ("e", "&"), ("f", "")]),
        ("a &&\n b\n\nc\n", [("a", "&&"), ("b", ";"), ("c", "")]),
        ("a 2>&1 |& b # c; d", [("a", "|"), ("b", "")]),
        ("(a; b) && { c; } | d", [("a", ";"), ("b", "&&"), ("c", "|"), ("d", "")]),
        ("time (a)", [("a", "")]),
    ],
)
def test_operators(line, expected):
    assert [(step.program, step.then) for step in steps(line)] == expected


def test_words_lose_their_quotes_and_typed_keeps_them():
    (step,) = steps("""A=1 run 'a b' "c \\"d\\"" e\\ f $(g; h) \\\n i""")
    assert (step.env, step.words) == (["A=1"], ["run", "a b", 'c "d"', "e f", "$(g; h)", "i"])
    assert step.typed[:3] == ["A=1", "run", "'a b'"]


def test_directory_changes_end_with_their_subshell():
    assert [step.cwd for step in steps("cd a; (cd b; x); y") if step.program != "cd"] == ["a/b", "a"]


def test_redirections():
    first, second = steps("a < in >> out 2> err; b &> all")
    assert (first.reads, first.writes, first.appends, first.drops_errors) == (["in"], ["out"], True, True)
    assert (second.writes, second.drops_errors) == (["all"], False)


def test_a_brackets_redirection_applies_to_all_inside_it():
    assert [step.writes for step in steps("a; { b; c > own; } > out")] == [[], ["out"], ["own"]]


def test_here_documents_are_not_commands():
    first, second = steps("cat <<'EOF' > f\nrm -r x\nEOF\nls")
    assert (first.stdin, second.program) == ("rm -r x\n", "ls")
    (commit,) = steps('git commit -m "$(cat <<EOF\nit\'s (done\nEOF\n)"')
    assert len(commit.words) == 4


def test_guarded_and_background_steps():
    assert [step.guarded for step in steps("if a; then b; fi; ! c; d")] == [True, True, True, False]
    assert [step.background for step in steps("(a &) && b")] == [True, False]


def test_neighbouring_brackets_are_told_apart():
    a, b, c, d = steps("(a; b) && (c); d")
    assert a.inside == b.inside != c.inside
    assert d.inside == ()


@settings(deadline=None, database=None)
@given(st.text(alphabet="ab =\n\t\\'\"`$(){}<>|&;#!2"))
def test_any_text_parses(line):
    assert all(step.words or step.env for step in steps(line))


@pytest.mark.parametrize("line", ["t() { ls; }", "t ()\n{\n ls\n}", "function t { ls; }", "function t() ( ls )"])
def test_a_functions_name_is_marked(line):
    name, body = steps(line)
    assert (name.defines_function, name.words[-1], body.defines_function, body.words) == (True, "t", False, ["ls"])


def test_an_indented_delimiter_ends_only_a_here_document_that_allows_it():
    script = "cat <<-END\n\tHello\n\tEND\nmake test\n"
    assert [step.words for step in steps(script)] == [["cat"], ["make", "test"]]
    [writer] = steps(f"cat > run.sh <<'END'\n{script}END")
    assert writer.stdin == script
