"""Finds values that follow a telling name, in any language's way of joining the two."""

from collections.abc import Iterator
from functools import lru_cache

from git_provenance.scrub.credential_names import Role, classify_name
from git_provenance.scrub.findings import PASSWORD, SECRET, Finding
from git_provenance.scrub.lazy_patterns import compiled
from git_provenance.scrub.text_scan import Scan
from git_provenance.scrub.value_shapes import Need, is_code, is_random, is_term, judge_value

_CLOSE = r"(?:[\"'`]?\]|[\"'`]|\*\*|`\*\*)?"
_BLANK = r"[ \t]{0,80}+"
_NEXT_LINE = rf"{_BLANK}\r?\n(?:{_BLANK}\d{{1,6}}(?:\t|\?))?\+?{_BLANK}"
_TYPE = r"(?::[ ]?[&\w'\[\]<>|. ]{2,30}?|[ ](?:string|text)|\[\d*\]|\?)"
# The ways to join a name and a value, as they look in `Scan.marked`. The first that fits is taken.
_JOINS = {
    "field": (
        rf"{_CLOSE}(?:,| \{{)?{_BLANK}(?:{_NEXT_LINE})?[\"']?"
        rf"(?:value|default|content)[\"']?{_BLANK}[:=]{_BLANK}"
    ),
    "typed": rf"{_TYPE}{_BLANK}={_BLANK}(?=[\"'`])",
    "block": (
        rf"{_CLOSE}{_BLANK}[:=]{_BLANK}(?:[|>][+-]?"
        rf"|[(\\])?{_NEXT_LINE}(?:- )?(?![\w\"'.-]{{1,60}}+ ?[:=]\s)"
    ),
    "fallback": rf":-|{_CLOSE}\)?{_BLANK}(?:\|\||\?\?|or ){_BLANK}(?=[\"'])",
    "assign": rf"{_CLOSE}{_BLANK}(?:=>|[:?+!]?={{1,3}}|:(?!:)|<-|%3d)(?:\*\*(?= ))?{_BLANK}",
    "element": rf"(?:\"?(?: [\w:]+=\"[^\"\n]{{0,40}}\"){{0,3}})>(?:{_NEXT_LINE})?(?:<!\[cdata\[)?",
    "plist": r"</(?:Key|name)>\s{0,40}+<(?:string|value)>",
    "argument": rf"(?:[\"']{_BLANK},|\()(?:{_NEXT_LINE}|{_BLANK})(?=[bur]?[\"'])",
    "cell": rf"{_CLOSE}{_BLANK}\|{_BLANK}",
    "space": rf"{_CLOSE}[ \t]{{1,80}}+(?:\\{_NEXT_LINE})?",
}
_NAME = (
    r"K[\w-]{0,40}+(?![\w-])"
    r"(?!\W{1,3}+K\w++\W{1,3}+K\w++\W{1,3}+K)"  # a row of names holds no value
    rf"(?=(?:{'|'.join(f'(?P<{name}>{join})' for name, join in _JOINS.items())})"
    # Most words that follow a name in a sentence are dismissed here, without a step of Python.
    r"(?(space)(?:[\"']|\S{4}))\S\S)"
)
_SCHEME = r"(?i:(?:bearer|basic|token|bot|apikey|api-key|key|ssws|oauth|negotiate|splunk) +(?=\S{6}))?"
_WRAPPER = r"(?:(?:\[\]byte|[A-Za-z:.]{0,20}(?:Secret(?:Str)?|from|Some|String))\(|\[|[bruf@])?"
_VALUE = (
    rf"{_WRAPPER}(?P<quote>\"\"\"|[\"'`]|\*\*){_SCHEME}(?P<quoted>[^\n]{{0,300}}?)(?P=quote)(?![A-Za-z0-9])"
    rf"|[\"'`\u201c\u2018]?{_SCHEME}(?P<bare>(?>(?:[^\s\"'`\0;&,<\u201d\u2019]|[\"'](?=[A-Za-z0-9])|<(?!/)"
    r"|[;&,](?![\w -]{1,30}+[=:]|[\s\"'&]))+))"
)
_NEXT_ITEM = r"[\"'], ?[\"']([^\s\"']++)"
_TYPE_OR_NAME = r"[a-z]*(?:[A-Z][a-z]+)+|[A-Z]+|.{,5}|bool(?:ean)?|number|unknown|object|varchar|hashed|\w+\dArray"
_NAME_REVERSED = r"([\w-]*)(?:(?P<line>[\w.]*[ \t]*(?:- *)?(?:\n|$|\u2192))|(?P<sentence> [A-Za-z]))?"
_BRACKETS = {")": "(", "]": "[", "}": "{", ">": "<"}
_AMBIGUOUS = ("pass", "pin", "pw")
_PREVIEW = 160  # enough of a value to judge it by


def read_value(text: str, at: int) -> tuple[str, int, bool]:
    """The value that starts here, its place, and whether it is quoted."""
    match = compiled(_VALUE).match(text, at)
    if not match:
        return "", at, False
    if match["quote"]:
        return match["quoted"], match.start("quoted"), True
    value = match["bare"].rstrip(".,;:\\")
    for _ in range(8):  # brackets that close something around the value
        opening = _BRACKETS.get(value[-1:])
        if not opening or value.count(value[-1]) <= value.count(opening):
            break
        value = value[:-1].rstrip(".,;")
    return value, match.start("bare"), False


@lru_cache(maxsize=1024)
def _name_before(text: str) -> tuple[str, str]:
    """The name that ends this text, and its position: first on its `line`, in a `sentence`, or neither."""
    name = compiled(_NAME_REVERSED).match(text[::-1])
    return (name[1][::-1], name.lastgroup or "") if name else ("", "")


def _is_setting(name: str, position: str, joint: str, value: str, after: str) -> bool:
    """Whether this is a command line or a file of settings, where an unquoted word is a literal."""
    if name.startswith("--") or (joint.endswith(">") and "=" not in joint):
        return joint.strip() != "" or after[:2] in ("", " -") or after.startswith("\n")
    if joint == "=" and (name.isupper() or name.startswith("-D") or after.startswith(";")):
        return True
    alone = position == "line" and after[:1] in ("", "\r", "\n") and joint.strip() in (":", "=")
    return alone and not compiled(_TYPE_OR_NAME).fullmatch(value) and name.lower() not in _AMBIGUOUS


def _need_for(role: Role, name: str, position: str, join: str, literal: bool) -> Need:
    if role is Role.MAYBE:
        return Need.OPAQUE
    loose = join in ("argument", "cell", "space", "block") and not (literal and name.startswith("--"))
    if role is Role.CREDENTIAL:
        return Need.MIXED if literal and not loose else Need.RANDOM
    if name.lower() in _AMBIGUOUS and (loose or position == "sentence" or (name == "PASS" and not literal)):
        return Need.OPAQUE
    if join == "space" and position == "sentence" and name.endswith("secret") and "_" not in name:
        return Need.RANDOM
    return Need.ANY if literal and not loose else Need.MIXED


@lru_cache(maxsize=1024)
def _judge_assignment(before: str, join: str, joint: str, rest: str) -> Finding | None:
    """Judge the value at the start of `rest`. Cached, since logs repeat their lines."""
    name, position = _name_before(before)
    role = classify_name(name)
    value, start, quoted = read_value(rest, 0)
    if not role or len(value) < 4:
        return None
    if join == "space" and before.endswith(f"${name}"):  # a variable is used, and the next argument follows
        return None
    after = rest[start + len(value) : start + len(value) + 2]
    setting = not quoted and _is_setting(name, position, joint, value, after)
    # `db_password` is a variable in code, but a password in a setting that has a digit or a name in capitals.
    word = setting and compiled(r"\w*[a-z]\w*").fullmatch(value) and (name.isupper() or compiled(r"\d").search(value))
    if not quoted and not word and is_code(value):
        return None
    if (joint.isspace() or join == "cell") and (is_term(value) or (value.startswith("-") and not is_random(value))):
        return None
    kind = PASSWORD if role is Role.PASSWORD and "secret" not in name.lower() else SECRET
    # In Markdown, what follows a colon in backticks is as often a command or a name.
    literal = setting or (quoted and rest[start - 1] not in "`*")
    return judge_value(value, start, kind, _need_for(role, name, position, join, literal))


def _find_further_items(text: str, at: int) -> Iterator[Finding]:
    """The items of a list that follow its first."""
    while item := compiled(_NEXT_ITEM).match(text, at):
        found = judge_value(item[1], item.start(1), SECRET, Need.OPAQUE)
        if not found:
            return
        yield found
        at = found.end


def find_assigned(scan: Scan) -> Iterator[Finding]:
    if "K" not in scan.marked:
        return
    text, done = scan.text, 0
    for match in compiled(_NAME).finditer(scan.marked):
        end, join = match.end(), match.lastgroup or ""
        if end < done:
            continue
        before, at = text[max(end - 64, 0) : end], match.end(join)
        if not classify_name(_name_before(before)[0]):
            continue
        found = _judge_assignment(before, join, match[join], text[at : at + _PREVIEW])
        if found and found.end > _PREVIEW - 40:  # the value may go on
            value, start, _ = read_value(text, at)
            found = found._replace(start=start - at, end=max(start - at + len(value), found.end))
        if found:
            done = at + found.end
            yield Finding(at + found.start, done, found.kind, found.spread)
            if text[at] == "[":
                for more in _find_further_items(text, done):
                    done = more.end
                    yield more
