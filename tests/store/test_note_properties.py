"""A record's way into a note and back, and the rule by which two notes merge."""

import json
import subprocess
from typing import get_args, get_origin, get_type_hints, is_typeddict

from hypothesis import given
from hypothesis import strategies as st
from seeded import any_json, examples, joined

from git_provenance.core import plain_yaml
from git_provenance.core.record import Record, canonical, known_part, merge
from git_provenance.store import note_text

# What YAML or git would take for something other than text.
TRAPS = (
    "---",
    "...",
    "\n",
    "\r",
    " ",
    "\t",
    "#",
    "\x85",
    "\u2028",
    "\ufeff",
    "\u202e",
    "\0",
    "\x1b",
    "\U0001f600",
    "é",
)
TRAPS += (": ", "- ", "? ", "'", '"', "\\", "*a", "&a", "!!", "%", "<<", "=", "~", "no", "0123", "1:30", "1e3", ".nan")
TRAPS += ("2026-01-02", "word " * 25, "id: 00000000000000ff")
TEXT = joined(*TRAPS, most=4) | st.text(max_size=5)
JSON = any_json(TEXT, st.integers() | st.floats(allow_nan=False, allow_infinity=False))
NAMES = st.sampled_from(["0123456789abcdef", "0000000000000001", "1234567890e12345"])  # two look like numbers


def shaped(hint):
    if is_typeddict(hint):
        keys = [st.tuples(st.just(key), shaped(each)) for key, each in get_type_hints(hint).items()]
        return st.lists(st.one_of(keys), max_size=5).map(dict)
    if get_origin(hint) is list:
        return st.lists(shaped(get_args(hint)[0]), max_size=2)
    if get_origin(hint) is dict:
        return st.dictionaries(TEXT, shaped(get_args(hint)[1]), max_size=2)
    return {str: TEXT, int: st.integers(0, 2**40), bool: st.booleans()}[hint]


def records(body):
    head = st.fixed_dictionaries({"provenance": st.just(1), "id": NAMES, "revision": st.integers(1, 3)})
    return st.lists(st.builds(lambda first, rest: first | rest | first, head, body), max_size=3)


# Keys of a later release, beside ours and inside them.
LATER = st.dictionaries(TEXT | st.sampled_from(["session", "intent", "purged"]), JSON, max_size=2)
RECORDS = records(st.builds(dict.__or__, shaped(Record), LATER))
RIVALS = records(
    st.fixed_dictionaries(
        {},
        optional={
            "purged": st.sampled_from([True, False, 1]),
            "session": st.sampled_from([{"started": "2026-01-02"}, {"started": "2026-01-03"}, {"started": 4}, None]),
            "later": st.sampled_from([0, False, 0.0, "0"]),  # equal in Python, but not as JSON
        },
    )
)


def exactly(found):
    return [canonical(record) for record in found]


def stripspace(text):
    """What `git notes edit` does to a note."""
    return subprocess.check_output(["git", "stripspace", "--strip-comments"], input=text.encode()).decode()


@given(RECORDS.map(merge))
@examples(120)
def test_any_records_come_back_whole(kept):
    text = note_text.render(note_text.Note(kept))
    for stored in (text, stripspace(text), text.replace("\n", "\r\n")):
        found = note_text.parse(stored)
        assert (exactly(found.records), found.others, found.problems) == (exactly(kept), [], [])
    assert note_text.ids(text.encode()) >= {record["id"] for record in kept}
    assert [known_part(known_part(record)) for record in kept] == [known_part(record) for record in kept]


@given(RIVALS, RIVALS, RIVALS)
@examples(100)
def test_merging_does_not_depend_on_order_grouping_or_repeats(one, two, three):
    assert exactly(merge(one + two)) == exactly(merge(two + one))
    assert exactly(merge(merge(one + two) + three)) == exactly(merge(one + merge(two + three)))
    assert exactly(merge(merge(one) + one)) == exactly(merge(one))
    assert {record["id"] for record in merge(one + two)} == {record["id"] for record in one + two}


@given(RIVALS, RIVALS, joined(*TRAPS))
@examples(60)
def test_notes_that_git_joined_read_as_their_merge(one, two, remark):
    """As `git notes merge -s union` and `git notes append` leave them."""
    parts = [
        note_text.render(note_text.Note(merge(one))),
        f"Remark {remark}\n",
        note_text.render(note_text.Note(merge(two))),
    ]
    found = note_text.parse("\n".join(parts))
    assert exactly(found.records) == exactly(merge(one + two))
    assert exactly(note_text.parse(note_text.render(found)).records) == exactly(found.records)
    assert all(other in note_text.render(found) for other in found.others) and found.others[0].startswith("Remark")


SCALARS = ("a", "1", "01", "-1", "1.5", "true", "True", "no", "~", "", "<<", "=", "'1'", "! 1", "&a 1", "*a", "[", "٣")
SHAPES = ("{}: {}\n{}: {}", "{{{}: [{}, {}], {}}}", "- {}\n- ? {}\n  : {}\n- |\n  {}", "{}\n--- {}\n...\n{}{}")


@given(st.builds(str.format, st.sampled_from(SHAPES), *[st.sampled_from(SCALARS)] * 4) | JSON.map(plain_yaml.dump))
@examples(400)
def test_any_yaml_reads_as_json_would_hold_it_or_is_refused(text):
    try:
        document = plain_yaml.load(text)
    except ValueError:
        assert note_text.parse(text).records == []
    else:
        assert json.loads(json.dumps(document)) == document == plain_yaml.load(plain_yaml.dump(document))
