"""Takes the user's words out of the tagged blocks that a harness or a host app puts around and beside them.

Hosts invent new tags all the time, so a block is judged by where it stands, by the words that its name is made of,
and by whether the user's own words are about it.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal

from git_provenance.agents.tagged_blocks import Passage, split_passages

_Role = Literal[
    "words",  # plain text, and the user's own markup
    "paste",  # what the user pasted
    "quote",  # holds the user's words and says so, which only a host does: nothing outside it is the user's
    "task",  # holds the request, but a person may write one too
    "harness",  # instructions, state, a notice or another agent's message
    "aside",  # as `harness` if there is a request beside it; a person may write a whole prompt in these
    "unknown",  # named like a harness's tag or like a custom element
]

_HARNESS_FIRST_WORDS = frozenset("system harness ide hook environment bash attached teammate subagent peer".split())
_HARNESS_LAST_WORDS = frozenset("instruction instructions reminder reminders context rules hook".split())
# These begin the names of custom elements too, which never have an underscore.
_WEAK_FIRST_WORDS = frozenset("developer host workspace local command tool tools skill".split())
_DELIVERED = frozenset("message notification notice".split())
_SENDERS = frozenset("agent assistant session coordinator task background".split())
_ASIDES = frozenset("instruction instructions context rules".split())
_REQUEST_WORDS = frozenset("task request query prompt objective goal assignment issue ticket".split())
_FIELDS = frozenset("title description details body text content".split())
_QUOTED_SPEAKERS = frozenset("user human trigger".split())
_UTTERANCES = _REQUEST_WORDS | _FIELDS | {"message", "input", "comment", "question", "feedback"}
# What people put in tags themselves when they give a prompt sections.
_SECTIONS = frozenset(
    "log logs error errors trace output code example examples criteria requirements constraints spec steps".split()
)
_DEEPEST = 4

# Most prompts need none of these patterns, so each is compiled at its first use.
_WEB_ATTRIBUTE = r"\s(?:class|style|slot|xmlns|on[A-Za-z]+|v-[\w-]+|[\w-]*[:@*\[(][^\s=\"']+)="
_POINTS_AT = r"(?i)[?？]|\b(?:this|these|above|below|following|here|xml|html|markup|tags?|elements?)\b"
_HOST_SPEAKS = r"\A\s*(?:You are|You're|You have been|Your task)\b|\b[Tt]he user(?:'s)? (?:request|message|task|sa|ask)"
_ANNOUNCES_MESSAGE = r"(?i)\s*+(?!.*\b(?:I|my|me|this)\b).{0,80}\b(?:message|sent|says|wrote)\b[^?\n]{0,80}:\s*\Z"
_PRIVATE_TAG = r"(?i)(?:<|&lt;)[ /]*private\b"


def users_words(parts: Sequence[str], depth: int = 0) -> str:
    """What the user wrote or pasted, of a message that is stored in these parts."""
    if depth > _DEEPEST or not any("</" in part for part in parts):
        return "\n".join(parts).strip()
    passages = [passage for part in parts for passage in (*split_passages(part), Passage("\n"))]
    if _is_delivery(passages):
        return ""
    prose = "".join(passage.text for passage in passages if not passage.name)
    host_speaks = bool(re.search(_HOST_SPEAKS, prose))
    roles = _roles(passages, prose, host_speaks, whole_parts={part.strip() for part in parts if len(parts) > 1})
    # Text beside an envelope stays if it has a `<private>` tag, which may reach over the envelope.
    if ("quote" in roles or ("task" in roles and host_speaks)) and not re.search(_PRIVATE_TAG, prose):
        wanted = "quote" if "quote" in roles else "task"
        envelopes = [passage for passage, role in zip(passages, roles, strict=True) if role == wanted]
        return "\n\n".join(_unwrap(envelope, depth) for envelope in envelopes).strip()
    kept = [_kept_text(passage, role, depth) for passage, role in zip(passages, roles, strict=True)]
    asides = [passage for passage, role in zip(passages, roles, strict=True) if role == "aside"]
    return "".join(kept).strip() or "\n\n".join(aside.body.strip() for aside in asides if not aside.attributes)


def _is_delivery(passages: list[Passage]) -> bool:
    """Whether the message hands over a notice or another agent's message, so that the text around that is a frame."""
    opening, first = passages[0].text, passages[1]
    if _role_by_name(first) != "harness":
        return False
    words = _name_words(first.name)
    if opening.strip():
        return words[-1] in _DELIVERED and bool(re.match(_ANNOUNCES_MESSAGE, opening))
    return words[-2:] == ["task", "notification"]  # a line that says where the task's output is follows it


def _roles(passages: list[Passage], prose: str, host_speaks: bool, whole_parts: set[str]) -> list[_Role]:
    roles = [_role_by_name(passage) for passage in passages]
    spoken = [n for n, passage in enumerate(passages) if roles[n] == "words" and passage.text.strip()]
    mentioned = {word.lstrip("<") for word in re.findall(r"<?[\w-]+", prose) if not word.isalnum()}
    points = bool(re.search(_POINTS_AT, prose))
    for n, (block, role) in enumerate(zip(passages, roles, strict=True)):
        if role in ("words", "paste") or (role in ("harness", "aside") and block.text in whole_parts):
            continue
        in_sentence = not block.opens_line or not (block.ends_line or role == "harness")
        if role == "harness" and block.body.startswith("\n") and block.ends_line:
            in_sentence = False  # a harness may append its block without a line break
        is_subject = block.name in mentioned or passages[n - 1].text.rstrip().endswith((":", "："))
        if role in ("quote", "task") and host_speaks:
            is_subject = False
        elif spoken and (role != "harness" or block.name.isalpha()):  # one word may be anybody's XML
            is_subject = is_subject or _may_be_users_markup(block, role, points)
        is_amid_words = role in ("unknown", "aside") and bool(spoken) and spoken[0] < n < spoken[-1]
        if in_sentence or is_subject or is_amid_words:
            roles[n] = "words"
    return roles


def _may_be_users_markup(block: Passage, role: _Role, words_point: bool) -> bool:
    """A host's block is mostly prose. One that is shaped like code is the user's if anything else suggests so."""
    if re.search(r'="\w+://', block.attributes) and role == "aside":  # a file that the editor attached
        return False
    looks_like_code = bool(block.attributes) or block.body.lstrip().startswith("<") or len(block.body.split()) < 4
    may_be_custom_element = role == "unknown" and "_" not in block.name
    return looks_like_code and (words_point or may_be_custom_element)


def _role_by_name(block: Passage) -> _Role:
    if not block.name:
        return "words"
    words = _name_words(block.name)
    first, last = words[0], words[-1]
    if re.match(r"[A-Z]+[a-z][A-Za-z0-9]*$|.*[:.]", block.name):
        return "words"  # a component of JSX, or a name with a namespace
    if block.attributes and re.search(_WEB_ATTRIBUTE, block.attributes):
        return "words"
    if first in ("paste", "pasted", "clipboard") or last == "paste":
        return "paste"
    if (first in _QUOTED_SPEAKERS and last in _UTTERANCES) or (last == "channel" and " user=" in block.attributes):
        return "quote"
    if len(words) == 1 and first in _ASIDES:
        return "aside"
    if _names_harness(block, words):
        return "harness"
    if last in _REQUEST_WORDS or (first in _REQUEST_WORDS and last in _FIELDS):
        return "task"
    return "unknown" if re.search("[_-]", block.name) and _SECTIONS.isdisjoint((first, last)) else "words"


def _names_harness(block: Passage, words: list[str]) -> bool:
    first, last = words[0], words[-1]
    if first in _HARNESS_FIRST_WORDS or last in _HARNESS_LAST_WORDS or block.name in ("skill", "timestamp"):
        return True
    if last in _DELIVERED and (_SENDERS.intersection(words) or re.search(r" (?:from|sender)=", block.attributes)):
        return True
    return (first in _WEAK_FIRST_WORDS and "_" in block.name) or words[:2] == ["local", "command"]


def _name_words(name: str) -> list[str]:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", name).lower().split()


def _kept_text(passage: Passage, role: _Role, depth: int) -> str:
    if role == "words":
        return passage.text
    if role == "paste":
        return passage.body.strip("\r\n")
    return _unwrap(passage, depth) if role in ("quote", "task") else ""


def _unwrap(envelope: Passage, depth: int) -> str:
    """An envelope may be a form, whose title and description are the request and whose other fields are not."""
    inner = [passage for passage in split_passages(envelope.body) if passage.text.strip()]
    fields = [passage.body.strip() for passage in inner if passage.name in _FIELDS]
    if fields and all(passage.name for passage in inner):
        return "\n\n".join(fields)
    return users_words([envelope.body], depth + 1)
