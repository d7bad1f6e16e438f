"""A transcript that another program has saved again, put back into the lines that its reader expects."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from git_provenance.agents.transcript import TooDeep, Transcript
from git_provenance.core.errors import ProvenanceError

_SPREAD = r"[\s\ufeff]*(?:\[\s*\{\s*\"|\{[ \t\r]*\n)"  # an array of records, or a record on many lines
_BETWEEN = r"[\s\ufeff,\[\]]*"


def as_json_lines(transcript: Transcript) -> Transcript:
    """Undoes line ends that are CR alone, and what `jq .` or `jq -s` makes of JSON Lines."""
    top = list(islice((line for _, line in transcript.lines() if line.strip()), 3))
    if len(top) == 1 and "\r" in top[0].rstrip():
        return as_json_lines(replace(transcript, data=top[0].replace("\r", "\n").encode()))
    if not re.match(_SPREAD, "".join(top)):
        return transcript
    text = "".join(line for _, line in transcript.lines())
    return replace(transcript, data="".join(_one_line_each(text, transcript.label)).encode())


def _one_line_each(text: str, label: str) -> Iterator[str]:
    """Each record stays on the line where it began, as far as it had one to itself."""
    decoder, between = json.JSONDecoder(), re.compile(_BETWEEN)
    end = owed = 0
    while (gap := between.match(text, end)) and (start := gap.end()) < len(text):
        try:
            _, end = decoder.raw_decode(text, start)
        except RecursionError:
            raise TooDeep(label) from None
        except ValueError as error:
            raise ProvenanceError(
                f"{label} is not valid JSON ({error}). Correct it, or give the file that the agent wrote."
            ) from None
        record = text[start:end]
        yield "\n" * (owed + gap[0].count("\n")) + record.replace("\n", " ") + "\n"
        owed = record.count("\n") - 1
