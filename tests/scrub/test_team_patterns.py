"""The team's own patterns: they work, or they stop the capture with their name. The commit stands."""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import Claude

from git_provenance.core import settings
from git_provenance.core.errors import ProvenanceError
from git_provenance.scrub import team_patterns
from git_provenance.scrub.scrubber import Scrubber


def test_team_patterns():
    one = Scrubber({"ticket": r"ticket (\w+)", "badge": r"B-\d{4}|[A-Z]{8}"})
    assert one.scrub("ticket plumtree, B-1234, plumtree") == (
        "ticket [REDACTED:ticket], [REDACTED:badge], [REDACTED:ticket]"
    )


GITLEAKS = (
    r"""(?i)[\w.-]{0,50}?(?:shop)(?:[ \t\w.-]{0,20})[\s'"]{0,3}(?:=|>|:{1,3}=|\|\||:|=>|\?=|,)[\x60'"\s=]{0,5}"""
    r"""([a-z0-9]{8})(?:[\x60'"\s;]|\\[nr]|$)"""
)


@pytest.mark.parametrize(
    ("pattern", "key"),
    [
        *[
            (pattern, "SHOP-481516")
            for pattern in r"""(SHOP|STORE)-\d{6} (SHOP|STORE)-(\d{6}) ([A-Z]+)-(\d+) (EU-)?SHOP-\d{6} SHOP(-)?\d{6}
            SHOP-(\d)+ SHOP-(\d\d){3} ^SHOP-\d{6}$ \ASHOP-\d{6}\z (?i)^(shop|store)-\d+?$ ^STORE-\d+$|^SHOP-\d+$
            /shop-\d{6}/i /^(SHOP|STORE)-\d{6}$/gm SHOP-\\d{6} ^\\bSHOP-\\d+$ /SHOP-\\d+/ SHOP-* SHOP-?????? *-481*
            SHOP-[0-9]* SHOP-###### SHOP-XXXXXX SHOP-[[:digit:]]{6} SHOP-[0-9]\{6\} 'SHOP-\d+' r"SHOP-\d+"
            ^(?=.*\d)SHOP-\w{6}$ (?:^|\s)(SHOP-\d{6})(?:\s|$) \b(SHOP-(?i)[a-z0-9]{6})(?:[\x60'"\s;]|$)""".split()
        ],
        (r"SHOP-\d{6, 8}", "SHOP-481516"),
        (r"SHOP-\d{4}(-\d{2})?", "SHOP-4815-16"),
        (r"SHOP(-\d{4}){3}", "SHOP-4815-1623-4200"),
        (r"shop_(live|test)_\w+", "shop_live_plumtree"),
        (r"\d{4}:([A-Z]+)", "4815:PLUM"),
        (r"plumtree-(prod|dev)", "plumtree-prod"),
        ("*.corp.example", "db.eu.corp.example"),
    ],
)
def test_a_pattern_as_people_write_it_removes_the_whole_key(pattern, key):
    text = "Bill {0} for the WORKSHOP, and then ({0}).\n{0}"
    assert Scrubber({"key": pattern}).scrub(text.format(key)) == text.format("[REDACTED:key]")


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        (r"badge=(\w+)", "badge={0} and {0}"),
        (r"(?i)badge[_-]?no\s*[=:]\s*'?(\w+)'?", "BADGE_NO = '{0}' and {0}"),
        (r"^badge: (.+?)$", "badge: {0}\nand {0}"),
        (r"(badge|card) \d+ is (?P<secret>\w+)", "card 12 is {0}, so {0}"),
        (r"/doors/(\w+)/", "GET /doors/{0}/ and {0}"),
        (GITLEAKS, 'MY_SHOP_LOGIN = "{0}" and {0}'),
    ],
)
def test_a_group_is_the_secret_where_the_rest_only_names_it(pattern, text):
    clean = Scrubber({"key": pattern}).scrub(text.format("plumtree"))
    assert clean == text.format("[REDACTED:key]") == Scrubber({"key": pattern}).scrub(clean)


def test_a_value_after_a_choice_of_names_is_known_elsewhere():
    clean = Scrubber({"key": r"(badge|card)=(\w+)"}).scrub("card=plumtree and plumtree")
    assert clean == "[REDACTED:key] and [REDACTED:key]"


@pytest.mark.parametrize(
    "pattern", [r"^SHOP-\d{4}$", r"^.{12}$", r"/SHOP/\d+/", r"(STAGING|PROD)-\d+$", r"CORP\\user", "STAGE?-1"]
)
def test_other_readings_leave_other_text_alone(pattern):
    one, text = Scrubber({"key": pattern}), "On STAGING, SHOP-481516 is at SHOP/12 in CORP"
    one.learn("STAGING-12")
    assert one.scrub(text) == text


@pytest.mark.parametrize(
    "pattern", ["(", "a{99999999999}", 7, "(" * 900, "(?R)", "(?r)a", "(?fi)a"], ids=lambda p: str(p)[:20]
)
def test_a_bad_team_pattern_is_named(pattern):
    with pytest.raises(ProvenanceError, match=r"secrets\.badge"):
        Scrubber({"badge": pattern})


@pytest.mark.parametrize(
    "pattern",
    ["a{999999}", "(a{999}){999}", "(" * 20 + "a" + ")+" * 20, "(?x)(a{999}) # (\n {999}", "a" * 5000],
    ids=["count", "nested counts", "nested repeats", "verbose", "literal"],
)
def test_a_pattern_that_would_take_long_to_compile_is_refused(pattern):
    with pytest.raises(ProvenanceError, match="badge` is too large"):
        Scrubber({"badge": pattern})


def test_compiling_many_patterns_has_a_time_limit(monkeypatch):
    monkeypatch.setattr(settings, "_COMPILE_SECONDS", 0.01)
    with pytest.raises(ProvenanceError, match="take too long to compile"):
        Scrubber({f"badge {number}": f"a{{40000}}{number}" for number in range(50)})


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        (r"plum{e}-\d+", "see plum{e}-12, pear"),
        (r"\${id}\w{,3}[{]x{}", "see ${id}ab{x{}"),
        (r"(?i)(?<=badge )b-\d{2,}(?!x)", "Badge B-123"),
        (r"^B-\d+$", "see\nB-12\nthere"),
        (r"\bB-\d+\b", "see \u26a0\ufe0fB-12\ufe0f\u20e3"),
        ("cafe\u0301-\\d+", "see cafe\u0301-12"),
        (r"(?x) B \N{EM DASH} \d{2}  # as in {this} (or that", "see B\u201412"),
        ("|".join(f"plum{number}tree" for number in range(1000)), "see plum999tree"),
    ],
    ids=range(8),
)
def test_a_pattern_means_what_it_means_in_python(pattern, text):
    assert Scrubber({"badge": pattern}).scrub(text) == re.sub(pattern, "[REDACTED:badge]", text, flags=re.M) != text


@pytest.mark.parametrize("pattern", [r"B-\d++", r"B-(?>(?:\d)+)", r"B-(?:\d\d?)*+", r"B-\d+[])*+]?", r"(B-\d+) *+"])
def test_possessive_repeats_work(pattern):
    assert Scrubber({"badge": pattern}).scrub("see B-1234") == "see [REDACTED:badge]"


@pytest.mark.parametrize(
    ("pattern", "texts"),
    [
        (r"(a|aa)+$", ["a" * 60 + "!"]),
        (r"\w+\d", ["a" * 300_000]),
        (r"a(?=a*$)", ["a" * 300_000]),
        (r"(a|aa)+$", [f"{'a' * 15}! {number}" for number in range(5000)]),  # quick enough each time
    ],
    ids=["exponential", "quadratic", "many matches", "in sum"],
)
def test_a_slow_pattern_fails_closed(monkeypatch, pattern, texts):
    monkeypatch.setattr(team_patterns, "SECONDS", 0.05)
    monkeypatch.setattr(team_patterns, "SECONDS_PER_CHARACTER", 1e-7)
    one = Scrubber({"ticket": "T-1", "badge": pattern})
    with pytest.raises(ProvenanceError, match="'badge' takes too long"):
        list(map(one.scrub, texts))
    with pytest.raises(ProvenanceError, match="'badge' takes too long"):
        one.scrub("harmless")


def test_any_text_in_any_thread():
    text = "\ud83d é\0 " * 30_000
    with ThreadPoolExecutor() as pool:
        clean = pool.submit(lambda: Scrubber({"badge": r"B-\d+"}).scrub(f"{text}B-12")).result()
    assert clean == f"{text}[REDACTED:badge]"


def test_the_engine_is_loaded_only_for_a_team_that_has_patterns():
    program = "import sys, git_provenance.scrub.scrubber as s; s.Scrubber().scrub('é'); print('regex' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program]) == b"False\n"


@pytest.mark.parametrize("pattern", ["(a|aa)+$", "(a{9999}){9999}"])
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
