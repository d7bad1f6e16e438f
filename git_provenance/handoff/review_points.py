"""The points of the latest review that nothing reports as fixed: a subagent's, the user's or the agent's own."""

from __future__ import annotations

import re
from collections.abc import Sequence

from git_provenance.core.record import cite
from git_provenance.core.session import PLAN, Event
from git_provenance.core.text import shorten
from git_provenance.handoff.checkpoints import ReviewPoint
from git_provenance.layers.markdown_blocks import Block, blocks
from git_provenance.layers.passages import Conversation
from git_provenance.layers.passages.place_signals import is_commit
from git_provenance.layers.prompts import is_request
from git_provenance.layers.sentences import content_words, sentences
from git_provenance.layers.verification.reviews import judge_reviews

_MOST_POINTS, _POINT_LENGTH, _MOST_READ = 8, 200, 40
_SERIOUS = r"critical|blocker|blocking|important|high|major|medium|moderate|must[- ]fix|should[- ]fix|P[0-2]"
_SEVERITY = rf"(?i)\W*(?:\d+[.)] \W*)?(?:({_SERIOUS})|minor|low|nit(?:pick)?|suggestion|P3)(?:[\])]|:| [—–-]) ?\S"
_FINDINGS = rf"(?i)\b(?:{_SERIOUS}|issue|finding|concern|problem|bug|comment|requested|required)"
_NOT_FINDINGS = (
    r"(?i)strength|positive|\bgood\b|\bwell\b|correct\b|verified|passed|checked|\bnon?\b|\bnits?\b|minor|\blow\b"
    r"|fixed|resolved|addressed|\bdone\b|skipp|reviewed"
)
_LEFT_TO_DO = (
    r"(?i)\bremain(?:s|ing)?\b|\bstill (?:open|to|need)|\b(?:left|need|needs|things) to (?:do|fix|address)\b"
    r"|\boutstanding\b|\bopen (?:points|items|issues)\b|\bto-?do\b"
    r"|\breview(?:er)? (?:\w+ )?(?:points|findings|comments|found|raised|flagged)\b"
)
_NOT_DONE = r"(?i)\b(?:remain\w*|still|not|\w+n't|yet|next|left|let me|let's|I'll|will|going to)\b"
_FIXES_ALL = r"(?i)\b(?:all|both|every\w*)\b(?! (?:\d+ )?(?:the )?(?:tests|checks))"
_FIXED = r"(?i)\b(?:fix|address|resolv|appl|done)"
_NUMBERED_TITLE = r"\W*(?:[A-Za-z]{1,8} ?)?#?\d{1,2}[.):]"


def open_review_points(conversation: Conversation) -> list[ReviewPoint]:
    events = [e for e in conversation.slice.events if e.kind != "usage" and (e.is_edit or not e.subagent)]
    declined = {item.passages[0].block for item in conversation.items if item.taken is False}
    points: list[ReviewPoint] = []
    for position, found in _latest_round(events):
        source, texts = events[position], [block.text for block in found if block not in declined]
        by = {"subagent": "reviewer", "prompt": "user"}.get(source.kind, "agent")
        for text in _not_reported_fixed(texts[:_MOST_READ], events[position + 1 :]):
            points.append({"text": shorten(" ".join(text.split()), _POINT_LENGTH), "by": by, **cite(source)})
    return points[:_MOST_POINTS]


def _latest_round(events: Sequence[Event]) -> list[tuple[int, list[Block]]]:
    """The last reviews that no edit separates, by position. The agent's own list sums up those before it."""
    first_edit = next((number for number, event in enumerate(events) if event.is_edit), len(events))
    found: list[tuple[int, list[Block]]] = []
    for position in reversed(range(_start_of_last_task(events), len(events))):
        event = events[position]
        if event.is_edit and found:
            break
        if event.kind == "subagent" and (reviews := judge_reviews([event])):
            found.insert(0, (position, _findings_in(event.output, reviews[0].verdict)))
        elif event.kind == "prompt" and event.name != PLAN and position > first_edit and not found:
            if len(items := [block for block in blocks(event.text) if _is_top_item(block)]) > 1:
                return [(position, [item for item in items if item.number] or items)]
        elif event.kind == "message" and not found and (items := _left_to_do_in(event.text)):
            return [(position, items)]
    return found


def _start_of_last_task(events: Sequence[Event]) -> int:
    """The last edit before the latest request that led to edits. Reviews before it were of other work."""
    edits = [number for number, event in enumerate(events) if event.is_edit]
    for position in reversed(range(edits[-1] if edits else 0)):
        if is_request(events[position]) and events[position].name != "queued":
            return max((number for number in edits if number < position), default=0)
    return 0


def _findings_in(report: str, verdict: str) -> list[Block]:
    """What is labelled as serious; without labels, numbered headings; without those, the items of a list."""
    if verdict == "approve":
        return []
    labelled = [(block, label) for block in blocks(report) if (label := re.match(_SEVERITY, block.text))]
    if labelled:
        serious = [block for block, label in labelled if label[1]]
        return sorted(serious, key=lambda block: not re.search(r"(?i)critical|block|P0", block.text[:20]))
    titled, listed = [], []
    sections: list[Block] = []
    for block in blocks(report):
        if block.kind == "heading":
            sections = [section for section in sections if section.depth < block.depth]
            is_statement = len(content_words(block.text)) > 3  # and not a topic, as in "2. Error handling"
            if is_statement and re.match(_NUMBERED_TITLE, block.text):
                titled.append(block._replace(heading=sections[-1].text if sections else ""))
            sections.append(block)
        elif _is_top_item(block) and not re.match(r"(?i)\W*none\b|no \w+ ?\w*\W*$|[✅✓]", block.text):
            listed.append(block._replace(heading=block.lead_in or block.heading))
    for found in (titled, listed):
        points = [block for block in found if not re.search(_NOT_FINDINGS, block.heading)]
        if named := [block for block in points if re.search(_FINDINGS, block.heading)]:
            return named
    points = [block for block in titled or listed if not re.search(_NOT_FINDINGS, block.heading)]
    return [block for block in points if not block.heading or (verdict == "request-changes" and not block.lead_in)]


def _left_to_do_in(message: str) -> list[Block]:
    """A list under words such as "Still to do:", or the same in one sentence."""
    if not re.search(_LEFT_TO_DO, message):
        return []
    items = []
    for block in blocks(message):
        if _is_top_item(block) and _introduces_open_points(block.lead_in or block.heading):
            items.append(block)
        elif block.kind == "paragraph":
            for opening, _, rest in (sentence.partition(": ") for sentence in sentences(block.text)):
                if rest and _introduces_open_points(opening):
                    is_counted = re.search(r"(?i)\b(?:[2-9]|two|three|four|five)\b", opening)
                    parts = re.split(r"; (?:and )?|, and ", rest) if is_counted else [rest]
                    items += [block._replace(text=part) for part in parts]
    return items


def _introduces_open_points(title: str) -> bool:
    is_other_list = re.search(
        r"(?i)\b(?:no|nothing|fixed|resolved|addressed|updated|gaps?|limitations?|caveats?)\b", title
    )
    return len(title) < 120 and bool(re.search(_LEFT_TO_DO, title)) and not is_other_list


def _is_top_item(block: Block) -> bool:
    return block.kind == "item" and block.depth == 1


def _not_reported_fixed(points: list[str], later: Sequence[Event]) -> list[str]:
    """After edits, a report closes the points that it names. A commit or a turn's end that names none closes all."""
    has_edited = has_other_task = False
    for position, event in enumerate(later):
        has_other_task |= is_request(event) and event.name != "queued" and has_edited
        if not points or (event.is_edit and has_other_task):
            return []
        if event.is_edit:
            has_edited = True
            points = [point for point in points if not _changes_code_named_in(event, point)]
        if not has_edited or not (event.kind == "message" or is_commit(event)):
            continue
        said = [sentence for block in blocks(event.text) for sentence in sentences(block.text)]
        claims = [sentence for sentence in said if not (re.search(_NOT_DONE, sentence) or sentence.endswith(":"))]
        still_open = [point for point in points if not any(_is_about(claim, point) for claim in claims)]
        is_final = is_commit(event) or position + 1 == len(later) or later[position + 1].kind == "prompt"
        names_none = not any(_is_about(sentence, point) for sentence in said for point in points)
        fixes_all = any(re.search(_FIXES_ALL, claim) and re.search(_FIXED, claim) for claim in claims)
        if fixes_all or (is_final and names_none and claims and not re.search(_NOT_DONE, said[-1])):
            return []
        points = still_open
    return points


def _changes_code_named_in(edit: Event, point: str) -> bool:
    """Whether the edit takes out a line with the first name that the point quotes."""
    name = re.search(r"`([\w.]{5,})(?:\(\))?`", point)
    return name is not None and any(name[1] in line for line in edit.removed)


def _is_about(sentence: str, point: str) -> bool:
    said, asked = content_words(sentence), content_words(point[:_POINT_LENGTH])
    return len(said & asked) >= max(min(2, len(asked)), min(len(said), len(asked)) / 2, 1)
