"""Our trailers in any commit message, as git itself reads them."""

import subprocess

from hypothesis import given
from hypothesis import strategies as st
from seeded import examples, joined

from git_provenance.committing.message import Message
from git_provenance.git.trailers import record_ids_in, trailer_lines

NAME = "0123456789abcdef"
BLOCK = ["Agent: Tinker (small)", "Files-Read: 2", f"Provenance-Id: {NAME}"]
SCISSORS = f"# {'-' * 24} >8 {'-' * 24}\n"
LINES = [
    "Add tax",
    "",
    "",
    " ",
    "\u00a0",
    "\x0c",
    "# A comment",
    "  goes on",
    "\u00a0goes on",
    "---",
    "Fixes: #4",
    "é\r",
]
LINES += [
    "Signed-off-by: Dev <dev@example.com>",
    "(cherry picked from commit 1234567)",
    "Refs:#5",
    "A : b",
]
MESSAGES = st.builds(
    lambda lines, end: "\n".join(lines) + end,
    st.lists(st.sampled_from(LINES), max_size=8),
    st.sampled_from(["", "\n", f"\n{SCISSORS}diff --git a/a b/a\n\n+Note: b\n"]),
)


def git(*args, text):
    return subprocess.check_output(["git", *args], input=text.encode()).decode()


def committed(text):
    return git("stripspace", "--strip-comments", text=text.partition(SCISSORS)[0])


def trailers_in(message):
    return git("interpret-trailers", "--parse", "--no-divider", text=message).split("\n")[:-1]


def parsed(text):
    return Message.parse(text, "#", edited=True)


@given(MESSAGES)
@examples(150)
def test_git_finds_our_trailers_after_the_author_s_own(text):
    before = committed(text)
    is_empty = all(line.startswith("Signed-off-by: ") for line in before.split("\n") if line)
    assert (parsed(text).words == "") == is_empty
    if not is_empty:
        after = committed(parsed(text).text(BLOCK))
        assert trailers_in(after) == trailers_in(before) + BLOCK
        assert after.startswith(before) and record_ids_in(after) == [NAME]


@given(MESSAGES.map("Add tax\n{}".format))
@examples(100)
def test_writing_them_again_changes_nothing_that_git_keeps(text):
    def finished(text):
        message = parsed(text)
        message.describe(["Task: a", "Alternatives: b", "Evidence: c", "Session: d"])
        return message.text(BLOCK)

    once = finished(text)
    assert finished(once).rstrip("\n").split() == once.split()
    assert parsed(once).words == parsed(text).words


@given(
    st.lists(joined("\n", "\r", "\u2028", "\x1b", " ", "#", "é", "Provenance-Id: ", "f" * 16), min_size=2, max_size=2)
)
@examples(60)
def test_no_name_of_an_agent_or_a_model_adds_a_trailer(names):
    lines = trailer_lines([{"id": NAME, "agent": {"name": names[0], "models": names[1:]}}])
    assert [line.partition(": ")[0] for line in lines if line.isprintable()] == ["Agent", "Provenance-Id"]
    assert record_ids_in("\n".join(lines)) == [NAME]


def test_a_very_long_message():
    lines = [f"Agent: number {number}" for number in range(100_000)]
    text = "\n".join(["Squash", "", *lines, *["# A comment"] * 100_000])
    assert parsed(text).text(BLOCK[2:]).split("\n")[100_002] == BLOCK[2]
