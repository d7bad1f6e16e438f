"""Files that are someone else's but for our part in them: hand-offs, and an agent's settings."""

import json
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from seeded import any_json, examples, joined

from git_provenance.core.errors import ProvenanceError
from git_provenance.handoff import handoff_files
from git_provenance.setup import commented_json

NAME = "HANDOFF.md"
NOTES = joined("\n", "\n\n", "  ", "\t", "é", "\U0001f600", "\u2028", "---\ntitle: Mine\n---", "<!-- mine -->", "```")
CODECS = [(codec, mark) for codec in ("utf-8", "utf-16-le", "utf-16-be") for mark in ("", "\ufeff")]


@pytest.fixture
def repo(tmp_path):
    return SimpleNamespace(top=tmp_path, git_dir=tmp_path / ".git")


@given(NOTES, NOTES, st.sampled_from([*CODECS, ("utf-32-be", "\ufeff")]), st.sampled_from(["\n", "\r\n", "\r"]))
@examples(100)
def test_a_hand_off_changes_only_our_block_however_it_was_saved(repo, above, below, encoding, newline):
    def saved(text):
        return (encoding[1] + text).replace("\n", newline).encode(encoding[0])

    path, above = repo.top / NAME, f"Notes of my own{above}.\n"
    path.write_bytes(saved(above))
    assert (handoff_files.files_with_our_block(repo), handoff_files.remove_block(repo, NAME)) == ([], False)
    handoff_files.write_block(repo, NAME, "First\nstate")
    first = path.read_bytes() + below.replace("\n", newline).encode(encoding[0])
    path.write_bytes(first)
    handoff_files.write_block(repo, NAME, "Next → step\nstate")
    assert path.read_bytes() == first.replace("First".encode(encoding[0]), "Next → step".encode(encoding[0]))
    assert handoff_files.files_with_our_block(repo) == handoff_files.written_by_hand(repo) == [NAME]
    assert handoff_files.remove_block(repo, NAME) and path.read_bytes() == saved(above + below)


@pytest.fixture
def block(repo):
    handoff_files.write_block(repo, NAME, "Old state")
    return (repo.top / NAME).read_text()


def test_both_blocks_of_a_merge_give_way(repo, block):
    (path := repo.top / NAME).write_text(f"{block}Mine\n{block}")
    handoff_files.write_block(repo, NAME, "New state")
    assert path.read_text() == block.replace("Old", "New") + "Mine\n"


def test_a_lost_end_mark_costs_no_words(repo, block):
    begun = block.partition("\n")[0] + "\nMine\n"
    (path := repo.top / NAME).write_text(begun * 5000 + block)
    with pytest.raises(ProvenanceError, match="no end mark"):
        handoff_files.write_block(repo, NAME, "New state")
    assert handoff_files.remove_block(repo, NAME) and path.read_text() == begun * 5000
    assert handoff_files.files_with_our_block(repo) == [NAME]  # `purge` has to name it


def test_bytes_that_are_no_text_are_never_replaced(repo):
    (path := repo.top / NAME).write_bytes(latin := "Café\n".encode("cp1252"))
    handoff_files.write_block(repo, NAME, "State")
    assert path.read_bytes().startswith(latin)


def test_a_block_is_found_again_in_utf_16_that_changes_its_byte_order(repo):
    (path := repo.top / NAME).write_bytes(mixed := b"\0a" * 70 + b"a\0" * 10)
    handoff_files.write_block(repo, NAME, "State")
    assert handoff_files.remove_block(repo, NAME) and path.read_bytes().startswith(mixed)


def test_a_hand_off_in_no_one_encoding_is_left_alone(repo):
    (path := repo.top / NAME).write_bytes(mixed := "From PowerShell\n".encode("utf-16") + b"From a shell\n")
    with pytest.raises(ProvenanceError, match="mixes encodings"):
        handoff_files.write_block(repo, NAME, "State")
    assert path.read_bytes() == mixed


TEXT = joined("a", "//", "/*", "*/", '"', "\\", ",", "}", "é", most=3)
DOCUMENTS = st.dictionaries(TEXT, any_json(TEXT, st.integers() | st.floats(allow_nan=False)), max_size=3)
COMMENTS = st.lists(
    st.sampled_from(["", "", ' // "note {}', " /* note {}, // */", "\n/* note {}\n*/ // }}"]), min_size=1
)


@given(DOCUMENTS, DOCUMENTS, COMMENTS, st.sampled_from([2, "\t"]), st.sampled_from(["\n", "\r\n"]))
@examples(150)
def test_any_change_to_settings_keeps_every_comment(old, changes, comments, indent, newline):
    lines = json.dumps(old, indent=indent).split("\n")
    notes = [comments[number % len(comments)].format(number).replace("\n", newline) for number in range(len(lines))]
    text = "".join(f"{line}{remark}{newline}" for line, remark in zip(lines, notes, strict=True))
    assert commented_json.rewrite_text(text, old) == text
    for new in (old | changes, changes):
        changed = commented_json.rewrite_text(text, new)
        assert json.dumps(json.loads(commented_json.without_comments(changed))) == json.dumps(new)
        assert all(remark.strip() in changed for remark in notes)
    if old:
        assert commented_json.rewrite_text(commented_json.rewrite_text(text, old | {"hooks": changes}), old) == text
