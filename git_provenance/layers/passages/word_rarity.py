"""How much a word tells. One that the whole conversation uses says little about which sentence is meant."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from git_provenance.layers.passages.passage import Passage


class WordRarity:
    def __init__(self, passages: Collection[Passage]) -> None:
        counts = Counter(word for passage in passages for word in passage.words)
        unsaid = math.log(len(passages) + 20)
        self._rarity = defaultdict(lambda: unsaid, {word: unsaid - math.log(n + 1) for word, n in counts.items()})

    def mass(self, words: Iterable[str]) -> float:
        # `fsum` gives the same sum in any order, and a set's order changes from one run to the next.
        return math.fsum(map(self._rarity.__getitem__, words))
