"""What reviewing subagents concluded. A verdict is a model's opinion, so it never changes the status."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from git_provenance.core.record import Review, cite
from git_provenance.core.session import Event, ScrubExcerpt
from git_provenance.core.text import shorten
from git_provenance.layers.markdown_blocks import blocks

_MAX_REVIEWS = 8
_REVIEWER = r"(?i)review|audit|critic|critique|\bvet\b"
_OTHER_TASK = r"(?i)fix|address|explore|find|fetch|read"
_VERDICT_LABEL = r"(?i)\b(?:verdict|assessment|recommendation|conclusion|decision|overall|ready to merge\?)"
_FINDINGS_HEADING = r"(?i)critical|important|must|issue|finding|concern|high"
_OBJECTS = (
    r"(?i)\b(?:request(?:s|ed|ing)?[ _-]changes|changes[ _](?:requested|required|needed)"
    r"|needs[ _](?:work|changes|fixes)|(?:not|\w+n['’]t|cannot) (?:yet )?(?:be )?(?:approved?|ready|merge)"
    r"|reject(?:ed)?|block(?:ed)?(?! )|must be fixed|with (?:\w+ )?(?:fixes|changes)"
    r"|merge\?\W*no|verdict\W*fail(?:ed)?)(?!\w)"
)
_APPROVES = (
    r"(?i)\b(?:approved?|lgtm|looks good|ready to merge(?!\?)|merge\?\W*yes|ship it|verdict\W*pass(?:ed)?"
    r"|^no (?:\w+ ){0,2}(?:issues|findings|problems|concerns|vulnerabilities)(?: found)?(?=\W*$))(?!\w)"
)


class JudgedReview(NamedTuple):
    reviewer: str  # raw
    verdict: str
    notes: str  # raw
    event: Event

    def scrubbed(self, scrub: ScrubExcerpt) -> Review:
        return {
            "reviewer": shorten(scrub(self.reviewer, self.event), 60),
            "verdict": self.verdict,
            "notes": shorten(" ".join(scrub(self.notes, self.event).split()), 200),
            **cite(self.event),
        }


def judge_reviews(events: Sequence[Event]) -> list[JudgedReview]:
    reports = [event for event in events if event.kind == "subagent" and event.output and event.outcome == "done"]
    reviews = [report for report in reports if _is_review(report)]
    return [_judge_review(review) for review in reviews[-_MAX_REVIEWS:]]


def _is_review(event: Event) -> bool:
    task = event.text.partition("\n")[0][:80]
    return bool(re.search(_REVIEWER, event.name) or (re.search(_REVIEWER, task) and not re.match(_OTHER_TASK, task)))


def _judge_review(event: Event) -> JudgedReview:
    parts = blocks(event.output)
    body = [part for part in parts if part.kind != "heading"]
    texts = [part.text for part in body]
    labelled = [
        part.text
        for part in parts
        if re.search(_VERDICT_LABEL, part.text[:40]) or re.search(_VERDICT_LABEL, part.heading)
    ]
    # A labelled verdict first; otherwise how the report ends or begins.
    verdict = _first_verdict(labelled + texts[-1:] + texts[:1])
    findings = [part.text for part in body if re.search(_FINDINGS_HEADING, part.heading)]
    statements = (text for text in findings + labelled + texts if len(text) > 40 and not text.endswith(":"))
    return JudgedReview(_reviewer(event), verdict, next(statements, texts[-1] if texts else ""), event)


def _first_verdict(texts: Sequence[str]) -> str:
    for text in texts:
        if re.search(_OBJECTS, text[:300]):  # first, since "not approved" is no approval
            return "request-changes"
        if re.search(_APPROVES, text[:300]):
            return "approve"
    return "comment"


def _reviewer(event: Event) -> str:
    """The subagent's type without its plug-in's name, or its task if only that speaks of a review."""
    task = event.text.partition("\n")[0]
    return task if task and not re.search(_REVIEWER, event.name) else event.name.rpartition(":")[2].strip()
