"""Finds the values worth remembering in a file such as .env, where a value is suspect whatever its name."""

from collections.abc import Iterator

from git_provenance.scrub.findings import SECRET, Finding
from git_provenance.scrub.lazy_patterns import compiled
from git_provenance.scrub.value_shapes import Need, has_random_part, is_mixed, is_term, judge_value

_LINE = (
    r"(?m)^[ \t]*+(?:\d++(?:\t|\u2192|[:|] ?)[ \t]*+)?(?:[#+-][ \t]*+|\{(?=\"))?(?:export +)?"
    r"(?:[\"']?(?P<name>[\w./@-]{1,100}+)[\"']?[ \t]*+(?:=(?![=\s]*$)|:(?=[\s\"']))[ \t]*+)?"
    r"(?:\"(?P<double>[^\"\n]*+)\"|'(?P<single>[^'\n]*+)'|(?P<bare>\S++))"
)
# Settings that live beside secrets and also turn up in ordinary text.
_SETTING = (
    r"[\d.:,T Z+-]{1,15}[A-Za-z]{0,3}|v?\d++\.\d\S*|\d{4}-\d\d-\d\d\S*|\[.*\]"
    r"|(?:[a-z0-9-]+\.)+[a-z]{2,}(?::\d+)?(?:/\S*)?|[\w-]+:\d+|\S[^\s@]*+@\S+\.[a-z]+|[a-z]{2}_[A-Z]{2}\.\S+"
)
_PUBLIC_NAME = r"(?i)(?:^|_)(?:commit|sha|revision|version|model|region|branch|image|host|name)$"


def is_public_setting(name: str, value: str) -> bool:
    return bool(compiled(_SETTING).fullmatch(value) or compiled(_PUBLIC_NAME).search(name))


def find_values(text: str) -> Iterator[Finding]:
    """The values in a secret file that would not turn up in other text by chance."""
    for line in compiled(_LINE).finditer(text):
        group = line.lastgroup or 0
        value = line[group].removesuffix(",")
        if len(value) < 7 or is_public_setting(line["name"] or "", value):
            continue
        if not line["name"] and compiled(r"[\w.-]+[=:]").fullmatch(value) and not has_random_part(value):
            continue
        if not line["name"] and "#" in line[0] and is_term(value):  # a comment that names a section
            continue
        slug = compiled(r"[a-z0-9]+(?:[-_./][a-z0-9]+)+|[a-z]+\d").fullmatch(value)
        phrase = line["name"] and compiled(r"[a-z]{3,}(?:[ -][a-z]{3,}){3,}").fullmatch(value)
        distinct = has_random_part(value) or (is_mixed(value) and not slug and " " not in value) or phrase
        if distinct and (finding := judge_value(value, line.start(group), SECRET, Need.ANY)):
            yield finding._replace(spread=True)
