"""Gaps and risks that the agent admitted when it reported its work."""

from __future__ import annotations

import re

from git_provenance.core.record import Quote, quote
from git_provenance.layers.passages import Conversation
from git_provenance.layers.passages.passage import Passage

# A caveat goes to "Needs attention", so it takes plain words. Fitted weights were right for one in six.
_ADMISSION = (
    r"(?i)(?:\b(?:is|are|was|were)(?: still)?(?: not|n't) (?:yet |\w+ly )?"
    r"(?:handled|supported|covered|tested|implemented|verified|migrated)\b"
    r"|\bdo(?:es)?(?: not|n't) (?:yet \w+|(?:handle|support|cover) .*\byet\b)"
    r"|\bI (?:(?:did|have|could) ?n[o']t|can't|cannot|was unable to) (?:\w+ly |been able to )?"
    r"(?:test|verif|reproduc|confirm|handl|fix|implement)\w*"
    r"|\b(?:still|remains?|is|are) (?:untested|unverified|unhandled)\b|\bknown (?:limitation|issue|gap)"
    r"|\b(?:one|a|the) (?:remaining |known )?(?:caveat|limitation)\b|\bout of scope\b|\bis a breaking change"
    r"|\bI (?:\w+ly )?left .{1,60}(?:as[- ]is|alone|untouched|out\b)|\bstill needs? to be\b"
    r"|\byou(?:'ll| will)?(?: still| also)? (?:need|have) to\b"
    r"|未対応|未実装|未検証|尚未|已知限制)"
)
_TITLE = r"(?i)\W*(?:known )?(?:caveats?|limitations?|gaps?|risks?|not (?:done|covered|handled)|out of scope)\W*$"
_SIGNS = ("not", "n't", "un", "nown", "aveat", "imitation", "scope", "reaking", "left", "need", "have to")
_MOST_CAVEATS = 3
_PLAUSIBLE = 0.05  # below this chance of mattering, a sentence is about something else than the commit


def caveats(conversation: Conversation) -> list[Quote]:
    reports = {event for event in {p.event for p in conversation.passages} if conversation.places.sums_up_work(event)}
    last = max((event.at for event in reports), default=0)  # an earlier report's gaps may have been closed since
    said = [passage for passage in conversation.passages if passage.event in reports and passage.event.at == last]
    admitted = [p for p in said if _admits_a_gap(p) and conversation.reason_chances[p] > _PLAUSIBLE]
    admitted.sort(key=conversation.reason_chances.__getitem__, reverse=True)
    return [quote(passage.text, passage.event) for passage in admitted[:_MOST_CAVEATS]]


def _admits_a_gap(passage: Passage) -> bool:
    block, sentence = passage.block, passage.sentence
    if block.kind in ("heading", "row") or len(passage.words) < 3 or sentence.endswith(("?", ":")):
        return False
    titles = filter(None, (passage.label, block.lead_in, block.heading))
    if passage.opens_block and any(re.match(_TITLE, title) for title in titles):
        return True
    return (not sentence.isascii() or any(sign in sentence for sign in _SIGNS)) and bool(
        re.search(_ADMISSION, sentence)
    )
