"""The verdict of `git provenance run`: drawn from its raw output, and stored with every string scrubbed.

Whether one run covers another depends on their commands, and two commands can scrub to the same text. So a word
that scrubbing changes is stored behind a short digest of its raw form, which keeps equal words equal and others apart.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from git_provenance.core.hashing import sha256
from git_provenance.core.session import Event, ScrubExcerpt, StoredCheck
from git_provenance.core.text import PURGED_MARKER
from git_provenance.layers.verification.check_list import scrub_quotes
from git_provenance.layers.verification.checks import check_runs_in
from git_provenance.layers.verification.checks.check_run import Call, CheckRun, CustomChecks, Quotes, Reach
from git_provenance.layers.verification.checks.tools import TOOLS

_DIGEST_LENGTH = 8  # enough to tell words apart, and far too little to recover a random key from
# What a person chose could be guessed, so its digest is too short to confirm a guess: one wrong one in 256 fits it.
_GUESSABLE = ("[REDACTED:private", "[REDACTED:password]", "[REDACTED:secret]", PURGED_MARKER)
_GUESSABLE_DIGEST_LENGTH = 2
_REPLACED = r"\[REDACTED:[^\]]*\]|~"
_MAX_PASSED_TESTS = 2000  # a name that is left out only fails to clear a failure

_ChangeWord = Callable[[str], str]


def judge_tree_run(event: Event, custom: CustomChecks) -> list[CheckRun]:
    """The user may have named the kind of check, or the output may show a test runner."""
    if event.name:
        return check_runs_in(event, {event.name: [event.text]})
    if known := check_runs_in(event, custom):
        return known
    return [run for run in check_runs_in(event, {"test": [event.text]}) if run.reach and run.reach.formats]


def store_check(run: CheckRun, event: Event, scrub: ScrubExcerpt) -> StoredCheck:
    def with_digest(word: str) -> str:
        clean = scrub(word, event)
        length = _GUESSABLE_DIGEST_LENGTH if any(marker in clean for marker in _GUESSABLE) else _DIGEST_LENGTH
        return f"{'' if clean == word else sha256(word, length)} {clean}"

    return _to_json(run, with_digest) | {"quotes": scrub_quotes(run, event, scrub)._asdict()}


def load_checks(
    tree_runs: Sequence[Event], custom: CustomChecks, raw_runs: Iterable[CheckRun] = ()
) -> list[list[CheckRun]]:
    """The checks of each event, in words that can be compared with each other's and with those of `raw_runs`."""
    raw_words = {name: sha256(name) for name in TOOLS}  # each with its digest

    def learn_raw(word: str) -> str:
        raw_words[word] = sha256(word)
        return word

    def learn_stored(stored: str) -> str:
        digest, _, word = stored.partition(" ")
        return word if digest else learn_raw(word)

    stand_ins: dict[str, str] = {}

    def restore(stored: str) -> str:
        digest, _, word = stored.partition(" ")
        if not digest:
            return word
        is_short = len(digest) < _DIGEST_LENGTH  # so it tells words apart only together with what is left of them
        for raw, raw_digest in raw_words.items():
            if raw_digest.startswith(digest) and (not is_short or _may_scrub_to(raw, word)):
                return raw
        return stand_ins.setdefault(stored if is_short else digest, f"{word}#{digest}")

    checks = [_migrated(event, custom) if event.stored_checks is None else event.stored_checks for event in tree_runs]
    for run in raw_runs:
        _to_json(run, learn_raw)
    for of_one_event in checks:
        for check in of_one_event:
            _from_json(check, learn_stored)
    return [[_from_json(check, restore) for check in of_one_event] for of_one_event in checks]


def is_scrubbed_form(clean: str, raw: str) -> bool:
    *before, last = re.split(_REPLACED, clean)
    return clean == raw or (bool(before) and raw.endswith(last) and _may_scrub_to(raw, clean))


def _migrated(event: Event, custom: CustomChecks) -> list[StoredCheck]:
    """A file of version 1 has no verdict, only output, which is scrubbed already."""
    return [store_check(run, event, lambda text, _: text) for run in judge_tree_run(event, custom)]


def _may_scrub_to(raw: str, clean: str) -> bool:
    """Whether the word has, in order, the parts that scrubbing left of another."""
    first, *rest = re.split(_REPLACED, clean)
    remainder = raw.removeprefix(first)
    for part in filter(None, rest):
        _, found, remainder = remainder.partition(part)
        if not found:
            return False
    return raw.startswith(first)


def _to_json(run: CheckRun, change: _ChangeWord) -> StoredCheck:
    assert run.reach is not None
    reach = run.reach
    return {
        "kind": run.kind,
        "result": run.result,
        "counts": run.counts,
        "command": change(run.command),
        "cwd": change(run.cwd),
        "failing": [change(name) for name in run.failing],
        "call": _change_call(reach.call, change)._asdict(),
        "echoed": reach.echoed and _change_call(reach.echoed, change)._asdict(),
        "formats": sorted(reach.formats),
        "good": [change(name) for name in sorted(reach.good)],
        "bad": [change(name) for name in sorted(reach.bad)],
        "passed_tests": [change(name) for name in sorted(reach.passed_tests)[:_MAX_PASSED_TESTS]],
        "whole": reach.whole,
        "deselected": reach.deselected,
    }


def _from_json(check: dict[str, Any], change: _ChangeWord) -> CheckRun:
    call = _change_call(Call(**check["call"]), change)
    echoed = check["echoed"] and _change_call(Call(**check["echoed"]), change)
    good, bad, passed_tests = (frozenset(map(change, check[key])) for key in ("good", "bad", "passed_tests"))
    reach = Reach(
        call, echoed, frozenset(check["formats"]), good, bad, passed_tests, check["whole"], check["deselected"]
    )
    is_known_tool = all(each.task or each.program in TOOLS for each in (call, echoed) if each)
    quotes = Quotes(**check["quotes"])
    return CheckRun(
        check["kind"],
        change(check["command"]),
        change(check["cwd"]),
        check["result"],
        check["counts"],
        quotes.evidence,
        tuple(map(change, check["failing"])),
        reach if is_known_tool else None,  # a later release may have stored it
        quotes,
    )


def _change_call(call: Call, change: _ChangeWord) -> Call:
    args, env, place = (tuple(map(change, words)) for words in (call.args, call.env, call.place))
    return Call(change(call.program), args, change(call.cwd), env, change(call.task), place)
