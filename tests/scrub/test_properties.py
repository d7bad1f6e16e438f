"""Whatever the text: no crash, no planted secret left, and nothing more to do the second time."""

import json
import re
from urllib.parse import quote

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scrub.dummies import ALNUM, chars, github_token, survives
from seeded import examples, joined

from git_provenance.scrub.scrubber import Scrubber
from git_provenance.scrub.vendor_prefixes import PREFIXES

SIGNS = (*"=:\"'` \n\t\\/[]()<>@|,.-_~$*", "\r\n", "\\n", "\\u0041", "\x1b[0m", "\u200b", "\ud83d", "\0", "İ", "é")
WORDS = (
    *"password token key pw secret auth Bearer curl -u mysql -p login cookie data https:// 密码 hunter22".split(),
    *(" is ", " as the ", "/home/a", "-Users-a-", "C:\\Users\\a", "[REDACTED:", "[REDACTED:secret]", "kind: Secret"),
    *("a@b.org", github_token(), chars(24), "BEGIN PRIVATE" + " KEY", "END PRIVATE" + " KEY"),
)
SOUP = joined(*SIGNS, *WORDS, most=14)
TEXT = SOUP | st.lists(SOUP | st.text(st.characters(), max_size=6), max_size=4).map(" ".join)
RANDOM = st.integers(0, 10**6).map(lambda seed: chars(40, ALNUM, seed))
VENDORS = sorted(prefix for prefixes in PREFIXES.values() for prefix in prefixes.split())
FRAMES = [
    'password = "§"',
    "export API_TOKEN=§",
    '{"client_secret": "§"}',
    "postgres://app:§@db/shop",
    "curl -u ann:§ https://example.org",
    "Authorization: Bearer §",
    "the password is §",
]


def scrub(text):
    return Scrubber(home="/srv/ann").scrub(text)


@examples(600)
@given(TEXT)
@example('{"token": /srv/ann"Kp7\udcfe\udcff\udcff\udcff\udcff\udcff\udcff\udcff3k')
@example(f"the API key in /home/{'a' * 50}/x was {chars(32)}")  # without the home, the word is near enough
def test_scrubbing_twice_changes_nothing(text):
    once = scrub(text)
    assert scrub(once) == once


@examples(300)
@given(TEXT)
def test_what_is_not_replaced_stays_in_its_order(text):
    at = 0
    for piece in re.split(r"\[REDACTED:[\w ]+\]|~", scrub(text)):
        at = text.index(piece, at) + len(piece)


@examples(300)
@given(TEXT, st.sampled_from(VENDORS), RANDOM, TEXT)
def test_a_vendors_token_goes_whatever_surrounds_it(before, prefix, body, after):
    assert not survives(body, scrub(f"{before} {prefix}{body} {after}"))


@pytest.mark.parametrize("frame", FRAMES)
@examples(50)
@given(before=TEXT, value=RANDOM, after=TEXT)
def test_a_named_secret_goes_whatever_surrounds_its_line(frame, before, value, after):
    assert not survives(value, scrub(f"{before}\n{frame.replace('§', value)}\n{after}"))


@examples(300)
@given(TEXT, RANDOM, st.sampled_from("&/+!é"), st.sampled_from([str, quote, json.dumps]), TEXT)
def test_a_learnt_secret_goes_wherever_it_turns_up(before, body, sign, spell, after):
    value = body[:20] + sign + body[20:]
    one = Scrubber()
    one.learn(f'password = "{value}"')
    assert not survives(body, one.scrub(before + spell(value) + after))
