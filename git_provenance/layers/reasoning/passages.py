"""Cuts a message into passages that can be read alone: a sentence, with whatever it leans on."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from git_provenance.layers import cues
from git_provenance.layers.markdown_blocks import Block
from git_provenance.layers.phrases import any_phrase
from git_provenance.layers.sentences import content_words, sentences

PASSAGE_LENGTH = 320
_RUN_ON = 600  # a longer "sentence" is pasted data

_MARKER = re.compile(r"(?:(?:\d{1,2}|[A-Z])[.)] |[-•*>❯✅❌✓✗⚠️] ?|\[[A-Zx ]{1,12}\] )+")
_LABEL = any_phrase(
    r"""
    (?:(?:the|key|root|real|main|my|design) )?(?:cause|issue|problem|bug|fix|solution|approach|decision|insight)
    reason ; rationale ; why ; note ; result ; impact ; edge case ; rejected ; constraint ; recommendation ; summary
    minor ; important ; critical ; step ; finding ; context ; trade-?off ; caveat ; q
    """,
    "^",
    r"(?: #?\d+)?(?: \([^)]{1,30}\))?(?: is(?: simple| clear)?)?: +",
)
# Words that tie a sentence to the conversation, and say nothing themselves.
_PREAMBLE = any_phrase(
    r"""
    (?:actually|ah|oh|ok|okay|yes|yeah|no|right|good|great|perfect|also|however|additionally|finally|well|true)[,:]
    (?:ah|ok|okay|yes|no|right|good|I see|got it|confirmed|exactly|agreed|done|found it|(?:that )?makes sense) ?[—–-]
    (?:(?:good|valid|fair) (?:point|catch|call|question)|(?:you're|the user is) (?:\w+ )?right) ?[,:—–-]
    (?:now )?I (?:see|found|understand) the (?:\w+ )?(?:issue|problem|bug|picture)(?: now)? ?[:—–-]
    (?:now )?I (?:can )?(?:see|notice)(?: that|(?= the \S+ \S+ \S+| `)) ; looking at [^,]{1,60}, ; all good,
    but,? ; and ; (?:ok )?so(?! that),? ; indeed,
    """,
    "^",
    r"(?:(?<=[—–])| +)",
)
_AFTERTHOUGHT = re.compile(r"(?:[,;]| ?[—–]| -) ?(?:so |but |and )?let me (?:check|see|look|verify|read|find)\b", re.I)
_POINTS_BACK = any_phrase(
    r"""
    (?:this|that|these|those)(?! (?:change|commit|patch|PR|project|repo\w*)\b) ; it(?!(?:'s| is) \w+ (?:to|that)\b)
    they ; its ; their ; otherwise ; instead, ; which ; then ; both (?:are|were|have)
    all (?:three|four) ; same(?! pattern)
    (?:since|because) (?:this|that|these|it|they) ; because(?!.*,) ; after that ; in (?:that|this) case
    """,
    "^",
)
# A list item that goes on from its parent: "Prevents…", "Now only aborts…".
NO_SUBJECT = any_phrase(
    """
    prevents ; ensures ; avoids ; allows ; keeps ; uses ; returns ; handles ; checks ; makes ; skips ; calls ; sets
    creates ; covers ; adds ; fixes
    """,
    r"^(?:(?:now|only|also|still) )*",
)
_CLAUSE_ONLY = re.compile(r"(?:When|If|After|Because) [^,:—–→]*[^,.—–→]")
_CODE = re.compile(r"`[^`]*`")
_UNFINISHED = any_phrase(
    r"""
    (?:because|since|that|is|are|was|were|to|by|with|so|but|and|if|when|like|as|should|will|would|need|either|where):$
    (?:following|these|two|three|four|several|few|\d) (?:\S+ ){0,3}?(?:\w+s)(?: \S+){0,6}:$ ; like this:$
    (?:that|which) \w+:$
    """,
    after="",
)


class Passage(NamedTuple):
    text: str  # what would be quoted
    sentence: str  # the part of it that is judged
    block: Block
    label: str  # "Root cause: ", "Good catch — " and the like, cut from its start
    before: str  # the sentence that precedes it in the message
    opens: bool  # it is its block's first sentence


def passages(parts: Sequence[Block]) -> Iterator[Passage]:
    said = [(number, text) for number, block in enumerate(parts) for text in _sentences_of(block)]
    last = ("", "")  # the last passage, which the next one may lean on, and its sentence
    for place, (number, whole) in enumerate(said):
        block = parts[number]
        previous, before = said[place - 1] if place else (-2, "")
        label, sentence = _split_preamble(whole)
        text = f"…{sentence}" if label and sentence[:1].islower() else sentence
        if _POINTS_BACK.match(sentence):
            follows = previous == number or (previous == number - 1 and parts[previous].kind == block.kind != "item")
            support = _usable_context(*last)
            gap = " " if previous == number and not support.endswith("…") else " … "
            text = f"{support.rstrip('…:')}{gap}{whole}" if follows and support else ""
        elif block.kind == "item" and NO_SUBJECT.match(sentence):
            subject = (
                _usable_context(*last)
                if previous == number
                else _split_preamble(block.lead_in)[1]
                if block.depth > 1
                else ""
            )
            text = f"{subject.rstrip('…:')} … {sentence}" if subject else sentence
        elif _CLAUSE_ONLY.fullmatch(_CODE.sub("", sentence)):
            text = ""
        if text.endswith(":") and _UNFINISHED.search(text):
            text = _with_its_list(text, parts[number + 1 : number + 5], block)
        taken_back = place + 1 < len(said) and cues.TAKES_BACK.match(said[place + 1][1])
        if text and len(text) <= _RUN_ON and not taken_back:
            yield Passage(text.rstrip(":："), sentence, block, label, before, previous != number)
        last = text, sentence


def _usable_context(text: str, sentence: str) -> str:
    usable = len(text) < PASSAGE_LENGTH and len(content_words(text)) > 2 and not text.endswith("?")
    return text if usable and not (cues.NARRATION.match(sentence) or cues.GUESS.search(text)) else ""


def _sentences_of(block: Block) -> list[str]:
    if block.kind == "heading":
        return []
    texts = [block.text] if block.kind == "row" else sentences(block.text)
    return [text if len(text) <= _RUN_ON else "" for text in texts]  # nothing may lean across the gap


def _split_preamble(sentence: str) -> tuple[str, str]:
    """The sentence's preamble, and the rest."""
    start = 0
    while True:
        rest = sentence[start:]
        preamble = _MARKER.match(rest) or _LABEL.match(rest) or _PREAMBLE.match(rest)
        if not preamble:
            break
        start += preamble.end()
    rest = rest.strip()
    if afterthought := _AFTERTHOUGHT.search(rest):
        rest = rest[: afterthought.start()] + "…"
    return sentence[:start], rest


def _with_its_list(lead_in: str, following: Sequence[Block], block: Block) -> str:
    """A lead-in and the items that finish it, or nothing if they are too long to quote."""
    items = []
    for item in following:
        if item.kind != "item" or item.depth <= block.depth:
            break
        items.append(" ".join(item.text.split()))
    text = " … ".join([lead_in, *items])
    return text if 0 < len(items) < 4 and len(text) <= PASSAGE_LENGTH else ""
