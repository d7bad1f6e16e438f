"""How much a passage reads like a reason, and of which kind, by its wording and its place in the Markdown."""

from __future__ import annotations

import re

from git_provenance.layers import cues, foreign_cues
from git_provenance.layers.phrases import any_phrase
from git_provenance.layers.reasoning.passages import NO_SUBJECT, Passage

Score = tuple[str, float]  # the kind of reason, and how much the passage reads like one
_NOTHING = ("", 0.0)

# (kind, weight, wording). Weights add up, and the heaviest cue that has a kind names the sentence's.
_ENGLISH = (
    ("rejected", 3.2, cues.REJECTION),
    ("root-cause", 3.0, cues.DIAGNOSIS),
    ("decision", 2.8, cues.CHOICE),
    ("decision", 2.4, cues.CONTRAST),
    ("", 2.1, cues.CAUSE),
    ("root-cause", 1.8, cues.FAULT),
    ("edge-case", 1.6, cues.EDGE),
    ("decision", 1.5, cues.COMMITMENT),
    ("", 1.3, cues.CONSEQUENCE),
    ("", 1.2, cues.MERIT),
)
_FOREIGN = (
    ("root-cause", 3.2, foreign_cues.DIAGNOSIS),
    ("decision", 3.0, foreign_cues.CONTRAST),
    ("", 2.8, foreign_cues.CAUSE),
)
_IS_ENGLISH = re.compile(r"\b(?:the|and|to|of|that|with|for|it|this|now|is|be|not)\b", re.I)
_CODE = re.compile(r'`[^`]*`|"[^"]{12,}"')  # its words are not the speaker's
_SUBJECT = r"^(?:[^—–:]{0,60}?(?:[—–:|]| -) )?(?:(?:now|also|just|I|we|I've|I'll|I need to) )*"
# A sentence that reports or orders a change.
_CHANGE = any_phrase(
    r"""
    (?:add|fix|extract|switch|revert|implement|convert|set|call|keep|kept|left|skip|skipped|drop|dropped)(?:ed|s)?
    (?:updat|remov|replac|chang|creat|renam|mov|delet|us|wir|introduc|mak)e[ds]? ; simplif(?:y|ied) ; made
    refactor(?:ed)? ; prevents ; ensures ; avoids
    """,
    _SUBJECT,
)
_REMEDY = any_phrase(r"now(?! that) ; no longer ; so that ; to (?:avoid|prevent) ; I'll ; let's")
_ACCEPTS = any_phrase(
    r"(?:is|are) (?:\w+ )?(?:safe|fine|harmless|acceptable|reasonable) ; acceptable ; deferred ; no changes?"
)
_DESCRIBES_TEST = any_phrase(
    r"verif(?:ies|ying) ; tests? (?:that|cover\w*|verif\w+) ; covering ; asserts ; ^\W*test\w+\W+[—–-](?= )"
)
_TEST_LIST = any_phrase(
    r"tests? (?:added|cases?|coverage) ; (?:new|added|add|\d+) (?:\w+ )?tests? ; ^tests ; Test[A-Z]\w+`"
)
_STEP = any_phrase(
    r"""
    (?:now|next|first|then),? (?!that|the|it|we|only|uses)\w+
    (?:I(?: also)? )?need to (?:add|update|fix|remove|rewrite)
    """,
    "^",
)
_WORKING = re.compile(r"[→✅❌✓]|\bline \d+|\b\d+ ?[-+=] ?\d+ ?=", re.I)  # a trace or a sum, on the way to a conclusion
_NO_CLAIM = any_phrase("example ; files?: ; location: ; e\\.g", "^", "")


def score_agent_passage(passage: Passage, *, routine_task: bool = False) -> Score:
    """Remarks on lint and imports are noise, unless they are the task."""
    words = _CODE.sub("X", passage.sentence)
    foreign = _is_foreign(words)
    if _is_narration(words) or (foreign and foreign_cues.NARRATION.search(words)):
        return _NOTHING
    table = _ENGLISH + _FOREIGN if foreign else _ENGLISH
    hits = [(weight, kind) for kind, weight, cue in table if cue.search(words)]
    changes = bool(_CHANGE.match(words))
    if changes and not hits and not _kind_of_title(passage.label):  # the diff says as much
        return _NOTHING
    hits += _announced_kinds(passage)
    if not hits or _is_noise(passage, words):
        return _NOTHING
    weights = sorted((weight for weight, _ in hits), reverse=True)
    score = sum(weight * share for weight, share in zip(weights, (1, 0.5, 0.3), strict=False))
    block = passage.block
    in_test_list = block.kind != "paragraph" and _TEST_LIST.search(block.lead_in[:200] or block.heading)
    flaws = (
        (2.0, cues.GUESS.search(words)),
        (1.5, not routine_task and cues.ROUTINE.search(words)),
        (2.5, (in_test_list or _DESCRIBES_TEST.search(passage.sentence)) and not cues.CAUSE.search(words)),
        (1.0, NO_SUBJECT.match(passage.text) and not cues.CAUSE.search(words)),
        (0.6, changes and weights[0] < 1.6),
        (1.2, _STEP.match(words)),
        (0.4, _WORKING.search(words)),
        (0.8, len(passage.text) < 45 and words.isascii()),
    )
    return _reason_kind(hits, words, changes=changes), score - sum(cost for cost, applies in flaws if applies)


def _is_narration(words: str) -> bool:
    return bool(_is_question(words) or cues.NARRATION.match(words) or _NO_CLAIM.match(words))


def _is_noise(passage: Passage, words: str) -> bool:
    block = passage.block
    if cues.HOUSEKEEPING.search(words) or (words.isascii() and len(_CODE.sub("", passage.text).split()) < 5):
        return True
    return any(cues.CHORE_TITLE.search(title) for title in (block.heading, block.lead_in) if len(title) < 60)


def _announced_kinds(passage: Passage) -> list[tuple[float, str]]:
    """What a label, the sentence before or a heading says that the passage is."""
    introduction = passage.label or (passage.before if len(passage.before) < 60 else "")
    if kind := _kind_of_title(passage.label):
        is_numbered = any(map(str.isdigit, passage.label))  # "Issue 3:" only counts the points of a review
        return [(1.8 if is_numbered else 2.8, kind)]
    if cues.FOUND.search(introduction) and not passage.sentence.startswith("I "):
        return [(2.4, "root-cause")]
    if cues.AGREED.search(introduction):
        return [(1.4, "")]
    block = passage.block
    kind = _kind_of_title(block.lead_in if block.depth == 1 else "") or _kind_of_title(block.heading)
    if kind in ("rejected", "edge-case", "constraint"):
        return [(3.3 if passage.opens else 1.2, kind)]
    return [(1.5 if passage.opens and block.depth < 2 else 0.9, kind)] if kind else []


def _kind_of_title(title: str) -> str:
    if not title or title.partition(" ")[0].endswith("ing"):  # "Investigating the bug" names an activity
        return ""
    return next((kind for kind, cue in cues.TITLES if cue.search(title[:120])), "")


def _reason_kind(hits: list[tuple[float, str]], words: str, *, changes: bool) -> str:
    kind = max((hit for hit in hits if hit[1]), default=(0, "decision"))[1]
    if kind in ("rejected", "constraint") or cues.DIAGNOSIS.search(words):
        return "decision" if changes and kind == "root-cause" else kind
    remedy, fault = _REMEDY.search(words), cues.FAULT.search(words)
    # When the cure comes first, a fault in the sentence is what it averts.
    if changes or _ACCEPTS.search(words) or (remedy and not (fault and fault.start() < remedy.start())):
        return "edge-case" if cues.EDGE.search(words) and kind != "decision" else "decision"
    complains = fault and not (cues.CHOICE.search(words) or cues.COMMITMENT.search(words))
    return "root-cause" if complains and cues.CONTRAST.search(words) else kind  # "it hangs instead of failing"


def score_user_passage(passage: Passage) -> Score:
    """A user's reason is a limit that they set, or a fault that they explain."""
    words = _CODE.sub("X", passage.sentence)
    if cues.HOUSEKEEPING.search(words):
        return _NOTHING
    if _is_foreign(words) and not _is_question(words) and foreign_cues.CONSTRAINT.search(words):
        return "constraint", 3.2
    if cues.CONSTRAINT.search(words):
        return "constraint", 3.2 - 1.5 * bool(cues.ROUTINE.search(words)) - 0.4 * _is_question(words)
    kind, score = score_agent_passage(passage)
    return (kind, score - 0.5) if kind in ("root-cause", "rejected") else _NOTHING


def _is_question(words: str) -> bool:
    return words.rstrip('*_)"').endswith(("?", "？"))


def _is_foreign(words: str) -> bool:
    return not _IS_ENGLISH.search(words)
