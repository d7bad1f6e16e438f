"""The agent's word that tests pass, set against the runs before it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from git_provenance.core.record import Claim, cite
from git_provenance.core.session import SHELL, Event, Slice, is_inside
from git_provenance.core.text import shorten
from git_provenance.layers.prose import blocks, sentences
from git_provenance.layers.staleness import is_code
from git_provenance.layers.verification.check_history import History, unresolved

_CLAIMS, _READ = 3, 50
_TESTS = r"(?:tests?|specs|(?:test )?suites?|test cases|pytest|jest|vitest|rspec|go test|cargo test|npm test)"
_PASS = r"(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?)"
_CLAIM = re.compile(
    rf"\b{_TESTS}(?::\w+)?(?: [^\s,.]+){{0,3}}? ?[:(—-]? ?(?:\d+(?:/\d+)? )?{_PASS}\b"
    r"(?! (?:a|an|the|it|in(?! \d)|through|to|nil|null|none|`)\b)"  # a test that passes an argument
    rf"|\b{_PASS} all (?:\w+ ){{0,2}}tests\b|\ball (?:\d+ )?(?:\w+ )?(?:are )?(?:green|pass(?:ed|ing)?)\W*$"
    rf"|\b(?:everything|all \d+) (?:\w+ )?{_PASS}\b",
    re.I,
)
# Before the claim, in its own clause, these make it a plan, a wish or a condition.
_NOT_YET = re.compile(
    r"\b(?:let me|let's|I'll|will|would|should|must|need|needs|to|if|whether|once|until|unless|when|after|before|"
    r"verify|verifying|check|checking|ensure|ensuring|confirm|confirming|sure|expect|assum\w+|hope\w*|why|so that|"
    r"said|says|claim\w*|previously|earlier|might|may|can|could)\b",
    re.I,
)
_DENIED = re.compile(r"\b(?:not|no|never|none|\w+n't|fail\w*|except|without running)\b", re.I)
_PARTIAL = re.compile(
    r"\b(?:new|these|those|both|this|that|my|added|other|remaining|unit|targeted|focused)\b|`|\w+_\w+", re.I
)
_OTHER_CHECK = re.compile(r"\b(?:lint\w*|build|format\w*|type ?check\w*|CI|hooks?)\b", re.I)


def claims(piece: Slice, past: History) -> list[Claim]:
    """The claims about the code as committed or, if there is none, the last one made on the way."""
    mine = set(piece.work + piece.closing) - (set() if len(piece.work) > len(piece.own) else set(piece.leftover))
    messages = [(n, e) for n, e in enumerate(past.events) if e.kind == "message" and not e.subagent and e in mine]
    settled = max((n for n, event in enumerate(past.events) if event in piece.credited), default=0)
    last_run = max((each.position for each in past.tests), default=0)

    def latest_first(after: int) -> Iterator[tuple[int, Claim]]:
        for position, event in takewhile(lambda message: message[0] > after, reversed(messages)):
            for text, partial in reversed(list(_claims_in(event.text))):
                backed = _is_backed(position, past, piece, partial=partial)
                yield position, {"text": shorten(text, 200), "backed": backed, **cite(event)}

    # An empty claim that a real run has since overtaken is of no use to a reviewer.
    recent = islice(latest_first(settled), _READ)
    kept = [claim for position, claim in recent if claim["backed"] or position > last_run]
    kept = kept or [claim for _, claim in islice(latest_first(last_run), 1)]
    return list({claim["text"]: claim for claim in reversed(kept)}.values())[-_CLAIMS:]


def _claims_in(message: str) -> Iterator[tuple[str, bool]]:
    """Each claim, and whether it is about only some of the tests."""
    for block in blocks(message) if re.search("pass|green|succe", message, re.I) else ():
        if re.search(r"\b(?:plan|next steps?|to ?do|criteria)\b", block.heading, re.I) or block.text.startswith("[ ]"):
            continue
        for sentence in sentences(block.text):
            plain = sentence.replace("’", "'").replace("`", "")[:400]
            if plain.endswith("?") or not (found := _CLAIM.search(plain)):
                continue
            clause = re.split(r"[,;:—] | - | and (?=all|the)| but ", plain[: found.start()])[-1] + found[0]
            about_tests = re.search(_TESTS, plain, re.I) or not _OTHER_CHECK.search(message)
            if about_tests and not _NOT_YET.search(clause) and not _DENIED.search(clause):
                qualified = re.search(r"\b(?:except|but|apart from|aside from|other than|pre-existing)\b", plain, re.I)
                yield (
                    sentence,
                    bool(
                        qualified
                        or _PARTIAL.search(clause)
                        or not re.search(r"\b(?:all|every\w*|full|whole|entire)\b|^\W*(?:the )?tests", clause, re.I)
                    ),
                )


def _is_backed(position: int, past: History, piece: Slice, *, partial: bool) -> bool:
    tests = [each for each in past.tests if each.position < position]
    changed = next((n for n in reversed(range(position)) if _changes_code(past.events[n], piece)), -1)
    current = [each for each in tests if each.position > changed]
    if partial:
        return any(each.run.result == "passed" or each.run.counts.get("passed") for each in current)
    return any(each.run.result == "passed" for each in current) and not unresolved(tests)


def _changes_code(event: Event, piece: Slice) -> bool:
    if event.name == SHELL:
        return any(event.touches(path) and is_code(path) for path in piece.committed)
    return event.is_edit and is_inside(event.path) and is_code(event.path)
