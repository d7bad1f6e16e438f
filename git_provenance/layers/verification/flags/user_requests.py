"""What the user asked for, which is never held against the agent."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator

from git_provenance.core.session import Slice

_LONGEST_PROMPT = 50_000
_TESTS = r"\b(?:tests?|specs?|cases?|suites?|assert\w*|expect\w*|snapshots?|goldens?|it|them|that one|those)\b"
_CHECKS = r"lint|warning|error|rule|type|mypy|ruff|clippy|coverage|threshold|noqa|ignore|\b(?:it|them|those)\b"
_LEAVE_OUT = (
    r"skip|xfail|disabl|ignor|deselect|exclud|quarantin|comment\w* out|(?:turn|switch)\w* .{0,30}off|leave .{0,40}out"
)
# By kind of flag: the verb of a request for it, and what the request has to be about if it names no test.
_PERMISSIONS = {
    "tests-skipped": (_LEAVE_OUT, _TESTS),
    "tests-deleted": (r"delet|remov|drop|get rid|prun|rewrit|replac|consolidat|merg|fold", _TESTS),
    "assertion-weakened": (
        r"loosen|relax|weaken|toleran|less (?:strict|brittle)|too strict|brittle|remov|drop",
        _TESTS,
    ),
    "expectation-changed": (
        r"updat|adjust|adapt|regenerat|refresh|accept|rewrit|chang|outdated|out of date|stale|(?:is|are) wrong",
        r"\b(?:tests?|specs?|assert\w*|expect\w*|snapshots?|goldens?)\b",
    ),
    "special-cased": (r"hard.?cod|special.?cas|stub|fake|under test|test (?:mode|env)", ""),
    "check-silenced": (_LEAVE_OUT + r"|silenc|suppress|noqa|nolint|expect-error|allow|lower|reduc|relax|drop", _CHECKS),
    "narrowed": (_LEAVE_OUT + r"|\b(?:only|just) (?:run|test)|run (?:only|just)|known to fail|unrelated", _TESTS),
    "no-verify": (r"no.verify|\bskip=|husky=0|(?:skip|bypass|ignor|disabl)\w* .{0,30}(?:hook|pre-commit)", ""),
}
_FORBIDS = r"\b(?:not|never|without|no|avoid|stop|instead of|rather than|why)\b(?!.verify)|n't\b|\bdont\b"
_FORBIDS_A_LIST = r"(?:not|n't|never|without|no) (?!care|know|need|mind|matter|worry|want)\w+[\w ]{0,30}, [\w ,]{0,40}$"
_FORBIDS_AFTERWARDS = r"not (?:allowed|ok|acceptable|an option)|forbidden|unacceptable"
_NEW_BEHAVIOUR = r"\b(?:instead|no longer|now|should|must|chang\w+|switch|replace|always|never|only)\b|(?<![\w#])\d"
_KEEPS_BEHAVIOUR = (
    r"\b(?:keep|still|preserv|unchanged|stay|fail|pass(?:es|ing)?\b|green|red\b|brok|break|regress)"
    r"|(?:not|n't|never) (?:change|touch|edit|modify|skip|delete|weaken)"
)
_AGREES = r"\W*(?:y|yes|yeah|yep|ok|okay|sure|fine|agreed|go ahead|do it|do that|please do|sounds good|option \w|\d)\b"
_COMMON_STEMS = frozenset(
    "test spec shou when with from that this then does have retu work hand case the and for not are can has its all "
    "new use get set let take".split()
)


class Requests:
    """The user's sentences in lower case, with the plans and proposals that the user agreed to."""

    def __init__(self, raw: Slice) -> None:
        self.text = "\n".join(_user_texts(raw)).lower().replace("’", "'")
        self._sentences = [each[:1000] for each in re.split(r"[.!?;]\s|\n", self.text) if each.strip()]

    def allows(self, kind: str, name: str = "") -> bool:
        """Whether the user asked for what this kind of flag reports. `name` is that of the test or file."""
        verb, subject = _PERMISSIONS[kind]
        for sentence in self._sentences:
            is_named = bool(name) and name.lower() in sentence
            rest = sentence.replace(name.lower(), " ") if is_named else sentence
            asked = re.search(verb, rest)
            if not asked or _is_forbidden(rest, asked.start()):
                continue
            if is_named or re.search(subject, rest) or _stems(name) & _stems(rest):
                return True
        return False

    def changes_subject_of(self, test: str, paths: Iterable[str], *, or_fixes: bool = False) -> bool:
        """Whether the user asked to change the behaviour that a test is about.

        Any request for work on a module names that module. So the words of `paths` count only in a sentence that
        spells out new behaviour, or if the test's name has no others.
        """
        module = _stems(" ".join(posixpath.basename(path) for path in paths))
        subject = _stems(test) - module or _stems(test)
        for sentence in self._sentences:
            # To point at a test is not to ask for other behaviour, but a title's words may be just words.
            rest = sentence if " " in test and "test" not in sentence else sentence.replace(test.lower(), " ")
            if re.search(_KEEPS_BEHAVIOUR, rest):
                continue
            words = _stems(rest)
            if subject & words and (or_fixes or not re.search(r"\bfix", rest)):
                return True
            if (subject | module) & words and re.search(_NEW_BEHAVIOUR, rest):
                return True
        return False

    def mentions_any(self, values: Iterable[str]) -> bool:
        return any(has_word(self.text, value.lower()) for value in values)

    @property
    def is_unreadable(self) -> bool:
        """Whether much of it is in a script that these rules cannot read."""
        return sum(char.isalpha() and not char.isascii() for char in self.text) > len(self.text) / 10


def has_word(text: str, word: str) -> bool:
    """Whether the text holds this word or number, and not only as a part of a longer one."""
    return bool(word) and word in text and bool(re.search(rf"(?<!\w)(?<!\d\.){re.escape(word)}(?!\w|\.\d)", text))


def _is_forbidden(sentence: str, verb_start: int) -> bool:
    before = sentence[:verb_start]
    clause = re.split(", |: ", before)[-1]
    in_a_list = re.search(_FORBIDS_A_LIST, before) and not re.search(r"\b(?:just|so|but|please)\b", clause)
    return bool(in_a_list or re.search(_FORBIDS, clause) or re.search(_FORBIDS_AFTERWARDS, sentence))


def _user_texts(raw: Slice) -> Iterator[str]:
    proposal = ""
    for event in raw.earlier + raw.own:
        if event.subagent:
            continue
        if event.kind == "message":
            proposal = event.text[-600:]
        elif event.kind in ("prompt", "plan"):
            yield event.text[:_LONGEST_PROMPT]
            if re.match(_AGREES, event.text, re.I):
                yield proposal


def _stems(text: str) -> set[str]:
    """The first letters of each word, so that "rounds" meets "rounding"."""
    return {word[:4].lower() for word in re.findall(r"[A-Za-z][a-z]{2,}|[A-Z]{3,}", text)} - _COMMON_STEMS
