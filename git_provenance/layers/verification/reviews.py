"""What reviewing subagents concluded. A verdict is a model's opinion, so it never changes the status."""

from __future__ import annotations

import re
from collections.abc import Sequence

from git_provenance.core.record import Review, cite
from git_provenance.core.session import Event
from git_provenance.core.text import shorten
from git_provenance.layers.cues import wording
from git_provenance.layers.prose import blocks

_REVIEWS = 8
_REVIEWER = re.compile(r"review|audit|critic|critique|\bvet\b", re.I)
_LABEL = re.compile(r"\b(?:verdict|assessment|recommendation|conclusion|decision|overall|ready to merge\?)", re.I)
_OBJECTS = wording(
    r"""
    request(?:s|ed|ing)?[ _-]changes ; changes[ _](?:requested|required|needed) ; needs[ _](?:work|changes|fixes)
    (?:not|\w+n't|cannot) (?:yet )?(?:be )?(?:approved?|ready|merge) ; reject(?:ed)? ; block(?:ed)?(?! ) ; must be fixed
    with (?:\w+ )?(?:fixes|changes) ; merge\?\W*no ; verdict\W*fail(?:ed)?
    """
)
_APPROVES = wording(
    r"""
    approved? ; lgtm ; looks good ; ready to merge(?!\?) ; merge\?\W*yes ; ship it ; verdict\W*pass(?:ed)?
    ^no (?:\w+ ){0,2}(?:issues|findings|problems|concerns|vulnerabilities)(?: found)?(?=\W*$)
    """
)
_VERDICTS = {"request-changes": _OBJECTS, "approve": _APPROVES}  # in this order: "not approved" is no approval


def reviews(events: Sequence[Event]) -> list[Review]:
    return [
        _review(event)
        for event in events
        if event.kind == "subagent" and event.output and event.outcome == "done" and _is_review(event)
    ][-_REVIEWS:]


def _is_review(event: Event) -> bool:
    task = event.text.partition("\n")[0][:80]
    return bool(
        _REVIEWER.search(event.name)
        or (_REVIEWER.search(task) and not re.match(r"(?:fix|address|explore|find|fetch|read)", task, re.I))
    )


def _review(event: Event) -> Review:
    parts = blocks(event.output)
    said = [part for part in parts if part.kind != "heading"]
    # A labelled verdict first; otherwise how the report ends or begins.
    labelled = [p.text for p in parts if _LABEL.search(p.text[:40]) or _LABEL.search(p.heading)]
    places = labelled + [part.text for part in (*said[-1:], *said[:1])]
    verdicts = (name for text in places for name, words in _VERDICTS.items() if words.search(text[:300]))
    findings = [
        p.text for p in said if re.search(r"critical|important|must|issue|finding|concern|high", p.heading, re.I)
    ]
    notes = next(
        (t for t in (*findings, *labelled, *(p.text for p in said)) if len(t) > 40 and not t.endswith(":")), ""
    )
    name = event.name if _REVIEWER.search(event.name) else event.text.partition("\n")[0] or event.name
    return {
        "reviewer": shorten(name.rpartition(":")[2].strip() if name == event.name else name, 60),
        "verdict": next(verdicts, "comment"),
        "notes": shorten(" ".join((notes or (said[-1].text if said else "")).split()), 200),
        **cite(event),
    }
