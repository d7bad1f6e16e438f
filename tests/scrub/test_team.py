"""The team's own patterns: they work, or they stop the capture with their name. The commit stands."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import Claude

from git_provenance.core.errors import ProvenanceError
from git_provenance.scrub import Scrubber, matcher


def test_team_patterns():
    one = Scrubber({"ticket": r"ticket (\w+)", "badge": r"B-\d{4}|[A-Z]{8}"})
    assert one.scrub("ticket plumtree, B-1234, plumtree") == (
        "ticket [REDACTED:ticket], [REDACTED:badge], [REDACTED:ticket]"
    )


@pytest.mark.parametrize("pattern", ["(", "a{99999999999}", 7, "(" * 5000])
def test_a_bad_team_pattern_is_named(pattern):
    with pytest.raises(ProvenanceError, match=r"secrets\.badge"):
        Scrubber({"badge": pattern})


@pytest.mark.parametrize(
    "pattern", ["k(?:ab?c)*+", "(ab)++", "(ab)?+", "(ab){2,}+", r"\\(ab)*+", "(?x)(ab) # why\n *+"]
)
def test_a_possessive_repeat_of_a_group_is_refused(pattern):
    with pytest.raises(ProvenanceError, match="badge` repeats a group possessively"):
        Scrubber({"badge": pattern})


@pytest.mark.parametrize("pattern", [r"B-\d++", r"B-(?>(?:\d)+)", r"B-\d+\)*+", r"B-\d+[])*+]?", r"(B-\d+) *+"])
def test_what_only_looks_like_one_works(pattern):
    assert Scrubber({"badge": pattern}).scrub("see B-1234") == "see [REDACTED:badge]"


@pytest.mark.parametrize(
    ("pattern", "texts"),
    [
        (r"(a+)+$", ["a" * 60 + "!"]),
        (r"\w+x", ["a" * 2_000_000]),  # `re` would heed no signal for a minute or more
        (r"(a+)+$", [f"{'a' * 15}! {number}" for number in range(5000)]),  # quick enough each time
    ],
    ids=["exponential", "quadratic", "in sum"],
)
def test_a_slow_pattern_fails_closed(monkeypatch, pattern, texts):
    monkeypatch.setattr(matcher, "SECONDS", 0.05)
    monkeypatch.setattr(matcher, "SECONDS_PER_CHARACTER", 1e-7)
    one = Scrubber({"ticket": "T-1", "badge": pattern})
    with pytest.raises(ProvenanceError, match="'badge' takes too long"):
        list(map(one.scrub, texts))
    with pytest.raises(ProvenanceError, match="'badge' takes too long"):
        one.scrub("harmless")


def test_any_text_in_any_thread_and_no_process_is_left(monkeypatch):
    children, fork = [], os.fork
    monkeypatch.setattr(os, "fork", lambda: children.append(fork()) or children[-1])
    text = "\ud83d é\0 " * 30_000
    with ThreadPoolExecutor() as pool:
        clean = pool.submit(lambda: Scrubber({"badge": r"B-\d+"}).scrub(f"{text}B-12")).result()
    assert clean == f"{text}[REDACTED:badge]"
    with pytest.raises(ChildProcessError):
        os.waitpid(children[0], os.WNOHANG)


@pytest.mark.parametrize("pattern", ["(a+)+$", "a(?:aa?)*+"])
def test_the_commit_stands_and_nothing_is_stored(hooked, pattern):
    hooked.write(".provenance.yml", f"secrets:\n  badge: '{pattern}'\n")
    session = Claude(hooked)
    session.prompt(f"Add tax for {'a' * 60}!")
    session.add_tax()
    hooked.git("add", "-A")
    done = hooked.call("git", "commit", "-m", "Add tax", env=session.env)
    assert "badge" in done.stderr and ".provenance.yml" in done.stderr
    assert hooked.git("log", "-1", "--format=%s").strip() == "Add tax"
    assert "a" * 60 not in str(hooked.everything_stored())
