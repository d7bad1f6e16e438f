"""How close a sentence is to what a commit changes."""

from __future__ import annotations

import re
from collections.abc import Container, Sequence
from itertools import groupby

from git_provenance.core.session import Event, Slice
from git_provenance.layers.markdown_blocks import Block
from git_provenance.layers.sentences import content_words

_CODE = re.compile(r"`[^`]+`|(?<!\w)(?=\w*?(?:[a-z][A-Z]|\w_\w|\w\.[a-z]{1,4}\b))\w+")
_NAME = re.compile(r"[a-z_]\w{3,}")
_MAX_NAMES, _MAX_LINES, _MAX_TOLD = 5000, 5000, 30_000


class Topic:
    def __init__(self, slice_: Slice, talk: Container[Event]) -> None:
        self._names = slice_.vocabulary
        edited = [line for event in slice_.credited for line in (*event.added, *event.removed, *event.kept)]
        edited_text = "\n".join(line[:300] for line in edited[:_MAX_LINES])
        self._nearby = set(_NAME.findall(edited_text.lower()))
        # The diff's names are in lower case, so only the edits can show where a name's words part.
        self._words = content_words(" ".join([*sorted(self._names)[:_MAX_NAMES], *set(edited_text.split())]))
        others = [event for event in slice_.earlier if event.is_edit and event not in slice_.credited]
        committed = [line[:300] for event in others for line in event.added][-_MAX_LINES:]
        self._other_names = set(_NAME.findall("\n".join(committed).lower())) - self._names - self._nearby
        messages = [event for event in slice_.earlier + slice_.leftover if event.kind == "message"]
        told = [message.text for message in messages if message not in talk]
        self._told = [content_words(line[:400]) for line in "\n".join(told)[-_MAX_TOLD:].split("\n") if len(line) > 30]

    def without_retold(self, summary: Sequence[Block]) -> list[Block]:
        """A closing summary often goes over the whole session. This leaves out what was said of earlier commits."""
        kept = []
        for heading, blocks in groupby(summary, lambda block: block.text if block.kind == "heading" else block.heading):
            retold = {block: self._retells(block.text) for block in blocks}
            if not heading or 3 * sum(retold.values()) < len(retold):
                kept += [block for block in retold if not retold[block]]
        return kept

    def _retells(self, text: str) -> bool:
        words = content_words(text)
        return any(len(words & line) >= max(4, 0.7 * len(words)) for line in self._told)

    def closeness(self, text: str) -> float:
        """Positive for the diff's names and words; negative for naming only other things."""
        if not self._names:
            return 0.3
        names = set(_NAME.findall(" ".join(_CODE.findall(text)).lower()))
        ours = names & self._names
        named = 0.3 * min(2, len(ours)) if ours or names & self._nearby else -0.3 * bool(names)
        if len(names & self._other_names) > len(ours):  # it recalls an earlier commit
            named -= 1.0
        words = {word for word in content_words(text) if word.isascii()}
        return named + (1.5 * len(words & self._words) / len(words) - 0.6 if words else 0)
