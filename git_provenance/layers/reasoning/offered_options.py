"""Lists and tables of options: which one was taken, and what spoke against the others."""

from __future__ import annotations

import re
from collections.abc import Sequence

from git_provenance.layers.markdown_blocks import Block
from git_provenance.layers.phrases import any_phrase
from git_provenance.layers.sentences import sentences

_TITLE = re.compile(r"(?i:option|approach|alternative) ([A-F1-6])\b[.):]?(?: [—–-])? *|([A-F])[.):] +")
_OFFER = any_phrase("options? ; approach(?:es)? ; alternatives? ; ways to ; choices")
_FAVOURED = any_phrase("(?<!not )(?:recommended|chosen|preferred|selected|picked)")
_PICK = (
    r"(?i:\b(?:go(?:ing)? with|went with|prefer|recommend|suggest|cho?ose|pick|do|implement|think|use|with)"
    r"(?: options?| approach)?|^\W*(?:(?:yes|ok|yeah)\W+)?(?:options?)?) ?\**([A-F1-6]|[b-f])\b(?![.']\w)"
    r"|\b([A-F]|(?<=ption )\w) (?:seems|sounds|looks|is) (?:like a )?(?:good|fine|best|better|right)"
)
_DRAWBACK = any_phrase(
    r"""
    cons? ; downsides? ; drawbacks? ; but ; however ; risk\w* ; requires? ; needs ; too ; slow\w* ; complex\w* ; extra
    breaks? ; harder ; fragile ; costs? ; can't ; doesn't ; won't
    """
)


class Option:
    def __init__(self, key: str, title: str, blocks: list[Block]) -> None:
        self.key = key  # "a", "2"
        self.title = title
        self.blocks = blocks  # all that describe the option, the title's first

    @property
    def drawback(self) -> str:
        first = self.blocks[0]
        if first.kind == "row":
            cells = list(zip(first.lead_in.split(" | "), first.text.split(" | "), strict=False))[1:]
            against = [cell for column, cell in cells if _DRAWBACK.search(column)]
            return next(iter(against or [cell for _, cell in cells if _DRAWBACK.search(cell)]), "")
        said = [sentence for block in self.blocks for sentence in sentences(block.text[:1000])]
        return next((sentence for sentence in reversed(said) if _DRAWBACK.search(sentence)), "")

    @property
    def with_drawback(self) -> str:
        drawback = self.drawback
        return self.title if not drawback or self.title in drawback else f"{self.title} … {drawback}"


def offered_options(parts: Sequence[Block]) -> list[Option]:
    """The first set of options in a message."""
    options: list[Option] = []
    describing = False
    for block in parts:
        title = _TITLE.match(block.text)
        listed = block.number and block.depth == 1 and _offers(block.lead_in or block.heading)
        if title or listed or (block.kind == "row" and _OFFER.search(block.lead_in.partition(" | ")[0])):
            key = (title[1] or title[2]).lower() if title else block.number or str(len(options) + 1)
            if any(option.key == key for option in options):
                break
            words = block.text[title.end() if title else 0 :].partition(" | ")[0]
            options.append(Option(key, "".join(sentences(words)[:1]).rstrip(":"), [block]))
            describing = block.kind != "row"
        elif describing and _describes(block, options[-1].blocks):
            options[-1].blocks.append(block)
        else:
            describing = False
    return options if len(options) > 1 else []


def _offers(lead_in: str) -> bool:
    """In the singular, "The approach:" introduces steps."""
    offer = _OFFER.search(lead_in)
    return bool(offer and offer[0].lower().endswith(("s", "to")))


def _describes(block: Block, so_far: Sequence[Block]) -> bool:
    title = so_far[0]
    if title.kind == "item":
        return block.kind == "item" and (block.depth > title.depth or not block.number)
    if block.kind == "heading":
        return title.kind == "heading" and block.depth > title.depth and bool(_DRAWBACK.match(block.text))
    return block.kind == "item" or len(so_far) == 1 or bool(_DRAWBACK.match(block.text)) or block.text[:3] == "Pro"


def chosen_option(offered: Sequence[Option], answer: str, rest: str) -> Option | None:
    """The option that the user's answer names, else the one that the agent favours there or in `rest`."""
    by_key = {option.key: option for option in offered}

    def named(text: str) -> Option | None:
        keys = ((match[1] or match[2]).lower() for match in re.finditer(_PICK, text[:2000]))
        return next((by_key[key] for key in keys if key in by_key), None)

    favoured = (option for option in offered if _FAVOURED.search(option.blocks[0].text))
    return by_key.get(answer.lower().strip(" .)")) or named(answer) or next(favoured, None) or named(rest)
