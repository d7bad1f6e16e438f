"""Takes out the characters that a model reads and a person cannot see, but for those that real text is spelt with."""

from __future__ import annotations

import re
from functools import cache
from typing import Any

# Unicode's Default_Ignorable_Code_Point, and the marks of an interlinear annotation.
_INVISIBLE = (
    "\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164"
    "\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)
# Arabic, Syriac and N'Ko; the scripts of India and Sri Lanka; Myanmar; Khmer; Mongolian.
_JOINING = "[\u0620-\u07ff\u0860-\u0dff\u1000-\u109f\u1780-\u17b3\u17b6-\u17dd\u1820-\u18aa\ufb50-\ufdff\ufe70-\ufefc]"
_EMOJI = "[©®‼⁉™ℹ\u2194-\u21aa\u231a-\u23ffⓂ\u25aa-\u27bf⤴⤵\u2b05-\u2b55〰〽㊗㊙\U0001f000-\U0001faff]"
_HAN = "[\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af]"
_REGIONS = ("gbeng", "gbsct", "gbwls")  # the only flags that are spelt with tags
_FLAG_TAGS = "|".join("".join(chr(0xE0000 + ord(letter)) for letter in region) for region in _REGIONS)
# Each needs a visible character of its own beside it, so a row of them cannot spell a message.
_IN_REAL_TEXT = (
    f"(?<={_JOINING})[\u200c\u200d]",
    f"[\u200c\u200d](?={_JOINING})",  # a Persian ending on a Latin word
    f"(?<={_EMOJI})\ufe0f?\u200d(?={_EMOJI})",
    f"(?<={_EMOJI})[\ufe0e\ufe0f]",
    "(?<=[0-9#*])\ufe0f(?=\u20e3)",  # a keycap
    f"(?<=\U0001f3f4)(?:{_FLAG_TAGS})\U000e007f",
    f"(?<={_HAN})[\ufe00-\ufe02\U000e0100-\U000e010f]",  # the form of a character in a Japanese name
    "(?<=[\u1820-\u18aa])[\u180b-\u180f]",  # that of a Mongolian letter
)


def visible(text: str, mark: str = "") -> str:
    """`mark` takes the place of each run of invisible characters."""
    if text.isascii():
        return text

    def needed_part(run: re.Match[str]) -> str:
        needed = _real_use().match(text, run.start())
        kept = needed[0] if needed else ""
        return kept if kept == run[0] else kept + mark

    return re.sub(f"[{_INVISIBLE}]+", needed_part, text)


def visible_data(value: Any) -> Any:
    """A copy of JSON data in which every text, and every key, is `visible`."""
    if isinstance(value, dict):
        return {visible(key): visible_data(item) for key, item in value.items()}
    if isinstance(value, list):
        return [visible_data(item) for item in value]
    return visible(value) if isinstance(value, str) else value


@cache
def _real_use() -> re.Pattern[str]:
    return re.compile("|".join(_IN_REAL_TEXT))
