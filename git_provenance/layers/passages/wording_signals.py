"""A passage's shape in its message, and its words."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import pairwise

from git_provenance.layers.passages.passage import Passage
from git_provenance.layers.passages.place_signals import band
from git_provenance.layers.prompts import is_pasted

CODE = "`"  # the token for any name, path or address: which one it is says nothing in another project
_CODE = re.compile(r"`[^`]*`|(?<!\S)\S*?(?:\w[_/.]\w|[a-z][A-Z]|://)\S*", re.A)
# A word, a number or a sign. In scripts without spaces each letter is a token, so that pairs of tokens are words.
_TOKEN = re.compile(r"[a-zß-ÿа-яё]+(?:'[a-z]+)?|\d+|[^\s_]")
# Words and pairs of words that mean much the same. Each sense gets one weight, so that what was learnt from English,
# Japanese and Chinese carries over to the other languages here.
_SENSES = {
    "cause": """because, since, so that, to avoid, to prevent, otherwise, due to, weil, denn, damit, porque, ya que,
        pois, parce, puisque, afin, perché, poiché, omdat, потому, поскольку, так как, чтобы, 因 为, 因 為, 由 于,
        避 免, た め, の で, 때 문""",
    "contrast": """instead, rather than, statt, anstatt, anstelle, lugar de, vez de, au lieu, plutôt, invece, вместо,
        而 不, 而 非, 代 わ, は な, 대 신""",
    "fault": """root cause, the problem, the bug, caused, causes, causing, was never, was wrong, silently, crashes,
        breaks, broke, fails, ursache, das problem, causa, problema, problème, причина, проблема, 原 因, 根 因, 导 致,
        導 致, 원 인""",
    "rejection": "rejected, considered, ruled out, decided against, would require, would break, overkill, not worth",
    "rule": """must, mustn't, never, always, shouldn't, should not, make sure, avoid, muss, darf, niemals, debe, deve,
        nunca, doit, jamais, нельзя, никогда, 不 要, 必 须, 必 須, 必 ず, 禁 止, 반 드""",
}
_SENSE_OF = {words.strip(): sense for sense, listed in _SENSES.items() for words in listed.split(",")}


def shape_marks(passage: Passage, *, is_last: bool) -> list[str]:
    tokens, block = tokens_of(passage.sentence), passage.block
    prose = sum(map(str.isalpha, tokens))
    marks = [
        block.kind,
        f"{block.kind} depth {min(block.depth, 2)}",
        f"topic words {band(len(passage.words), 2, 4, 6, 9, 13, 20)}",
        f"words {band(prose, 3, 6, 10, 16, 25)}",
        f"code {band(tokens.count(CODE) / max(len(tokens), 1), 0.01, 0.1, 0.25)}",
        f"signs {band(1 - prose / max(len(tokens), 1), 0.2, 0.35, 0.5)}",
        f"sentence {band(passage.number, 1, 2, 4, 10)}",
        f"opens {block.kind} {passage.opens_block}",
        f"ends with {passage.sentence[-1] if passage.sentence[-1] in '.:?!。：？' else 'no stop'}",
    ]
    if passage.speaker == "user" and is_pasted(passage.sentence):
        marks.append("pasted")
    if is_last:
        marks.append("last sentence")
    if passage.points_back:
        marks.append(f"points back, quoted {bool(passage.context)}")
    return marks


def word_marks(passage: Passage) -> list[str]:
    tokens, block, before = tokens_of(passage.sentence), passage.block, passage.before
    marks = [f"word:{token}" for token in tokens]
    marks += [f"pair:{one} {two}" for one, two in pairwise(("^", *tokens))]
    marks += [f"sense:{sense}" for sense in senses_in(passage.sentence)]
    marks.append(f"start:{' '.join(tokens[:2])}")
    marks += [f"ending:{token[-2:]}" for token in tokens if len(token) > 5 and token.endswith(("ed", "ing", "ly"))]
    if passage.speaker == "user":
        marks += [f"asked:{token}" for token in tokens]
    titles = (*tokens_of(passage.label), *tokens_of(block.heading[:60]), *tokens_of(block.lead_in[:100]))
    marks += [f"title:{token}" for token in titles]
    marks += [f"label:{token}" for token in tokens_of(passage.label)]
    if before and len(before.sentence) < 50:  # "Found it."
        marks += [f"before:{token}" for token in tokens_of(before.sentence)]
    return marks


def senses_in(sentence: str) -> set[str]:
    tokens = tokens_of(sentence)
    return {_SENSE_OF[words] for words in (*tokens, *map(" ".join, pairwise(tokens))) if words in _SENSE_OF}


@lru_cache(maxsize=256)
def tokens_of(text: str) -> tuple[str, ...]:
    tokens = _TOKEN.findall(_CODE.sub(f" {CODE} ", text).lower().replace("’", "'"))
    return tuple("0" if token.isdigit() else token for token in tokens)
