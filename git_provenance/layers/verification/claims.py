"""The agent's word that tests pass, set against the runs before it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from git_provenance.core.record import Claim, cite
from git_provenance.core.session import SHELL, Event, ScrubExcerpt, Slice, is_inside
from git_provenance.core.text import shorten
from git_provenance.layers.code_files import is_code
from git_provenance.layers.markdown_blocks import blocks
from git_provenance.layers.sentences import sentences
from git_provenance.layers.verification.check_history import History, history_of
from git_provenance.layers.verification.checks.check_run import CustomChecks
from git_provenance.layers.verification.checks.tools import RUNNER_WORDS

_MAX_CLAIMS, _MAX_JUDGED, _CLAIM_LENGTH = 3, 50, 200
_TESTS = f"(?:tests?|specs|(?:test )?suites?|test cases|{'|'.join(RUNNER_WORDS)})"
_PASS = r"(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?)"
_CLAIM = (
    rf"\b{_TESTS}(?::\w+)?(?: [^\s,.]+){{0,3}}? ?[:(—-]? ?(?:\d+(?:/\d+)? )?{_PASS}\b"
    r"(?! (?:a|an|the|it|in(?! \d)|through|to|nil|null|none|`)\b)"  # a test that passes an argument
    rf"|\b{_PASS} all (?:\w+ ){{0,2}}tests\b|\ball (?:\d+ )?(?:\w+ )?(?:are )?(?:green|pass(?:ed|ing)?)\W*$"
    rf"|\b(?:everything|all \d+) (?:\w+ )?{_PASS}\b"
)
# Before the claim, in its own clause, these make it a plan, a wish or a condition.
_NOT_YET = (
    r"\b(?:let me|let's|I'll|will|would|should|must|need|needs|to|if|whether|once|until|unless|when|after|before|"
    r"verify|verifying|check|checking|ensure|ensuring|confirm|confirming|sure|expect|assum\w+|hope\w*|why|so that|"
    r"said|says|claim\w*|previously|earlier|might|may|can|could)\b"
)
_DENIED = r"\b(?:not|no|never|none|\w+n't|fail\w*|except|without running)\b"
_SOME_TESTS = r"\b(?:new|these|those|both|this|that|my|added|other|remaining|unit|targeted|focused)\b|`|\w+_\w+"
_ALL_TESTS = r"\b(?:all|every\w*|full|whole|entire)\b|^\W*(?:the )?tests"
_EXCEPTION = r"\b(?:except|but|apart from|aside from|other than|pre-existing)\b"
_OTHER_CHECK = r"\b(?:lint\w*|build|format\w*|type ?check\w*|CI|hooks?)\b"
_PLAN_HEADING = r"\b(?:plan|next steps?|to ?do|criteria)\b"
_CLAUSE_BREAK = r"[,;:—] | - | and (?=all|the)| but "


class JudgedClaim(NamedTuple):
    sentence: str  # raw
    backed: bool
    event: Event

    def scrubbed(self, scrub: ScrubExcerpt) -> Claim:
        text = shorten(scrub(self.sentence, self.event), _CLAIM_LENGTH)
        return {"text": text, "backed": self.backed, **cite(self.event)}


def judge_claims(raw: Slice, custom: CustomChecks) -> list[JudgedClaim]:
    """The claims about the code as committed or, if there is none, the last one made on the way."""
    about_last_commit = set() if len(raw.work) > len(raw.own) else set(raw.leftover)
    candidates = {event for event in raw.work + raw.closing if _may_claim(event)} - about_last_commit
    if not candidates:
        return []
    history = history_of(raw, custom, with_earlier=True)
    messages = [(position, event) for position, event in enumerate(history.events) if event in candidates]
    last_edit = max((position for position, event in enumerate(history.events) if event in raw.credited), default=0)
    last_run = max((each.position for each in history.tests), default=0)

    def latest_first(after: int) -> Iterator[tuple[int, JudgedClaim]]:
        for position, event in reversed(messages):
            if position <= after:
                return
            for sentence, partial in reversed(list(_claims_in(event.text))):
                yield position, JudgedClaim(sentence, _is_backed(position, history, raw, partial=partial), event)

    # An empty claim that a real run has since overtaken is of no use to a reviewer.
    recent = islice(latest_first(last_edit), _MAX_JUDGED)
    kept = [claim for position, claim in recent if claim.backed or position > last_run]
    kept = kept or [claim for _, claim in islice(latest_first(last_run), 1)]
    distinct = {claim.sentence: claim for claim in reversed(kept)}
    return list(distinct.values())[-_MAX_CLAIMS:]


def _may_claim(event: Event) -> bool:
    if event.kind != "message" or event.subagent:
        return False
    text = event.text.lower()
    return "pass" in text or "green" in text or "succe" in text


def _claims_in(message: str) -> Iterator[tuple[str, bool]]:
    """Each claim, and whether it is about only some of the tests."""
    for block in blocks(message):
        if _search(_PLAN_HEADING, block.heading) or block.text.startswith("[ ]"):
            continue
        for sentence in sentences(block.text):
            plain = sentence.replace("’", "'").replace("`", "")[:400]
            claim = _search(_CLAIM, plain)
            if not claim or plain.endswith("?"):
                continue
            clause = re.split(_CLAUSE_BREAK, plain[: claim.start()])[-1] + claim[0]
            is_about_tests = _search(_TESTS, plain) or not _search(_OTHER_CHECK, message)
            if is_about_tests and not _search(_NOT_YET, clause) and not _search(_DENIED, clause):
                is_narrowed = _search(_EXCEPTION, plain) or _search(_SOME_TESTS, clause)
                yield sentence, bool(is_narrowed or not _search(_ALL_TESTS, clause))


def _search(pattern: str, text: str) -> re.Match[str] | None:
    return re.search(pattern, text, re.I)


def _is_backed(position: int, history: History, raw: Slice, *, partial: bool) -> bool:
    tests = [each for each in history.tests if each.position < position]
    changed = next((n for n in reversed(range(position)) if _changes_code(history.events[n], raw)), -1)
    current = [each for each in tests if each.position > changed]
    if partial:
        return any(each.run.result == "passed" or each.run.counts.get("passed") for each in current)
    return any(each.run.result == "passed" for each in current) and not history.failing_tests[len(tests)]


def _changes_code(event: Event, raw: Slice) -> bool:
    if event.name == SHELL:
        return any(event.touches(path) and is_code(path) for path in raw.committed)
    return event.is_edit and is_inside(event.path) and is_code(event.path)
