"""A pattern that is skipped must be one that could not have matched: a missed failure would be a false pass."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from layers.verification_checks.recorded import NAMES, recorded

from git_provenance.layers.required_words import required_words
from git_provenance.layers.verification.checks.linters import PLAIN
from git_provenance.layers.verification.checks.output_reader import as_on_terminal, find_lines
from git_provenance.layers.verification.checks.tools import OTHER_FORMATS, TEST_FORMATS


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        (r"\d+ tests? failed", {" failed"}),
        (r"ok|(?:FAILED|ERROR) \S+", {"ok", "FAILED", "ERROR"}),
        (r"(?:optional )?word(?! followed by this)", {"word"}),
        (r"\x1bm[a long class]", {""}),
        (r"(?i)any case", {""}),
    ],
)
def test_the_words_that_a_pattern_needs(pattern, words):
    assert set(required_words(pattern)) == words


_REPEATS = st.sampled_from(["", "", "?", "*", "+", "{0,2}", "{2}", "+?"])
_ATOMS = st.tuples(st.sampled_from(["a", "b", "ab", "ba", ".", "[a|(]", r"\w", r"\|"]), _REPEATS).map("".join)
_PATTERNS = st.recursive(
    _ATOMS,
    lambda inner: st.one_of(
        st.tuples(inner, st.sampled_from(["", "|"]), inner).map("".join),
        st.tuples(st.sampled_from(["(", "(?:", "(?=", "(?!"]), inner, st.just(")"), _REPEATS).map("".join),
    ),
    max_leaves=6,
)


@given(_PATTERNS, st.text("ab|", max_size=6))
def test_every_match_holds_one_of_the_words(pattern, text):
    assert not re.search(pattern, text) or any(word in text for word in required_words(pattern))


@pytest.mark.parametrize("form", [*TEST_FORMATS, *OTHER_FORMATS, PLAIN], ids=lambda form: form.name)
def test_no_line_of_a_real_run_is_missed(form):
    patterns = [value for value in form[1:] if isinstance(value, str) and value] + [each for _, each in form.each]
    for name in NAMES:
        text = as_on_terminal(recorded(name).output)
        for pattern in patterns:
            expected = [match[0] for match in re.finditer(f"\n(?:{pattern})", "\n" + text, re.M)]
            assert [match[0] for match in find_lines(pattern, text)] == expected


def test_the_name_of_a_character_is_no_required_word():
    assert required_words(r"caf\N{LATIN SMALL LETTER E WITH ACUTE}") == ("caf",)
