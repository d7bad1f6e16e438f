"""The options that the agent put forward and that were not taken."""

from __future__ import annotations

from git_provenance.layers.passages import Conversation
from git_provenance.layers.passages.passage import Passage

_MOST_OPTIONS = 2
_PLAUSIBLE = 0.15  # below this chance of being a reason, an option was offered for other work than this commit's


def options_turned_down(conversation: Conversation) -> list[list[Passage]]:
    """For each, its title and the sentence about it that says most."""
    chance = conversation.reason_chances.__getitem__
    options = [item.passages for item in conversation.items if item.is_alternative and item.taken is False]
    quotes = [list(dict.fromkeys([own[0], max(own[1:] or own, key=chance)])) for own in options]
    quotes.sort(key=lambda quoted: -max(map(chance, quoted)))
    return [quoted for quoted in quotes[:_MOST_OPTIONS] if max(map(chance, quoted)) > _PLAUSIBLE]
