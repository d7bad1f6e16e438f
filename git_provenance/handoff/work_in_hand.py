"""What a session was asked for since its last commit, and what it was in the middle of.

Each function takes a scrubbed slice whose `own` events follow that commit, and whose credited edits are uncommitted.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from git_provenance.core.record import Quote, cite, quote
from git_provenance.core.session import PLAN, Event, Slice
from git_provenance.core.text import shorten
from git_provenance.core.timestamps import format_time
from git_provenance.handoff.checkpoints import Checkpoint, LastCommand
from git_provenance.layers.intent.goal import GOAL_LENGTH, Goal, find_goal
from git_provenance.layers.passages import Conversation
from git_provenance.layers.passages.passage import joined, passages_in
from git_provenance.layers.prompts import gist, is_request
from git_provenance.layers.sentences import content_words
from git_provenance.recording.slice_rows import rows_to_store

MOST_ITEMS = 20
_WORDS_LENGTH, _COMMAND_LENGTH, _OUTPUT_LENGTH, _TODO_LENGTH = 450, 160, 200, 200
_OUTPUT_LINES = 3
_OUR_COMMAND = r"provenance\s+(?!run\b|commit\b)\w"  # it takes remarks and prints records, and is not the work
_GOES_ON = (
    r"(?i)\W*(?:(?:y|yes|ok|okay|good|great|now|please|pls|let.?s)\W+){0,3}"
    r"(?:continue|proceed|resume|go (?:on|ahead)|carry on|keep going)\b|\W*(?:y|yes|yep|yeah)\b.{0,25}$"
)
_ANNOUNCES = r"(?i)(?:(?:now|next),? (?:I'll|I will|let's)|(?:(?:now|next),? )?let me (?!know))"
_ASKS_USER = r"(?i)ask_?user|question|user_input"
_PRINTS_CODE = r"(?:^|[;&(\n])\s*(?:git\b.{0,80}\b(?:diff|show|blame|grep)|gh pr diff|diff|grep|rg|sed|awk|jq)\b"


def is_mid_turn(events: Sequence[Event]) -> bool:
    """Whether a request or the agent's work on one was cut short. A closing "thanks" needs no answer."""
    for event in reversed(events):
        if event.kind in ("usage", "context", "thinking", "summary"):
            continue
        if event.kind == "message" and not event.subagent:
            return any(_announces_a_step(passage.written) for passage in passages_in(event)[-1:])
        if event.kind != "prompt" or is_request(event):
            return True
    return False


def awaits_answer(conversation: Conversation) -> bool:
    """Whether the agent ended on a question or a choice, about uncommitted edits or a request since its commit."""
    clean = conversation.slice
    said = [event for event in clean.own if event.kind not in ("usage", "context", "thinking")]
    if not (said and said[-1].kind == "message" and (clean.credited or any(map(is_request, said)))):
        return False
    offers_choice = any(item.is_alternative and item.passages[0].event is said[-1] for item in conversation.items)
    return said[-1].text.rstrip().endswith(("?", "？")) or (offers_choice and not clean.credited)


def goal_and_plan(conversation: Conversation) -> Checkpoint:
    clean, progress = conversation.slice, Checkpoint()
    requests, steering = _requests_in_hand(clean)
    goal = _pick_goal(conversation, requests)
    if goal:
        progress["goal"] = goal.as_quote()
    latest = max([*requests, *steering], key=clean.events.index, default=None)
    if goal and latest and clean.events.index(latest) > clean.events.index(goal.event):
        progress["subtask"] = quote(_request_text(latest), latest)
    since = clean.events.index(requests[0]) if requests else 0
    in_hand = clean.events[min(since, len(clean.earlier)) :]
    if plans := [event for event in in_hand if event.kind == "plan" and event.outcome == "done"]:
        progress["plan"] = quote(_plan_text(plans[-1]), plans[-1])
    return progress


def todo_progress(clean: Slice) -> Checkpoint:
    lists = [event for event in clean.events if event.kind == "todos" and event.outcome != "failed"]
    if not lists:
        return {}
    texts = [(shorten(" ".join(todo.text.split()), _TODO_LENGTH), todo.done) for todo in lists[-1].todos]
    return {
        "done": [text for text, done in texts if done][-MOST_ITEMS:],
        "open": [text for text, done in texts if not done][:MOST_ITEMS],
        "listed_at": format_time(lists[-1].time) if lists[-1].time else "",
    }


def last_words(clean: Slice) -> Quote:
    """The agent's last message since the last request. Of a long one, how it begins and how it ends."""
    message = next((event for event in _last_task(clean) if event.kind == "message"), None)
    passages = passages_in(message) if message else []
    if not (message and passages):
        return {}
    kept = passages[:1]
    for passage in reversed(passages[1:]):
        if len(joined([*kept, passage])) > _WORDS_LENGTH:
            break
        kept.append(passage)
    return quote(shorten(joined(kept), _WORDS_LENGTH), message)


def last_command(clean: Slice) -> LastCommand:
    """Its first line and the end of its output, without what a stored slice would leave out, such as a file's text."""
    commands = (e for e in _last_task(clean) if e.kind == "command" and not re.search(_OUR_COMMAND, e.text))
    if not (command := next(commands, None)):
        return {}
    with_effects = [event for event in clean.own if (event.source, event.at) == (command.source, command.at)]
    same_call = [command, *(event for event in with_effects if event.kind == "read")]
    row = rows_to_store(Slice([], same_call, [], {}, frozenset()), {})[0]
    first, *rest = row.get("text", "").strip().split("\n")
    prints_code = len(same_call) > 1 or re.search(_PRINTS_CODE, command.text)
    output = "" if prints_code else row.get("output", "")
    later = clean.own[clean.own.index(command) :]
    found: LastCommand = {
        "text": shorten(first + (" …" if rest else ""), _COMMAND_LENGTH),
        "outcome": command.outcome,
        "output": _last_lines(output),
        "edits_followed": any(event in clean.credited and event not in with_effects for event in later),
    }
    if command.exit_code:  # a 0 may be that of a pipe's last step, and would read as a pass
        found["exit_code"] = command.exit_code
    return {**found, **cite(command)}


def _announces_a_step(sentence: str) -> bool:
    return sentence.endswith((":", "：")) or bool(re.match(_ANNOUNCES, sentence))


def _last_task(clean: Slice) -> list[Event]:
    """What the main agent has done since the last request and the last commit, newest first."""
    events = []
    for event in reversed(clean.own):
        if is_request(event) and event.name != "queued":
            break
        if not event.subagent:
            events.append(event)
    return events


def _last_lines(output: str) -> str:
    lines = [" ".join(line.split()) for line in output.split("\n")[-50:] if any(map(str.isalnum, line))]
    lines = lines[-_OUTPUT_LINES:]
    while len(lines) > 1 and len(" / ".join(lines)) > _OUTPUT_LENGTH:
        del lines[0]
    return shorten(" / ".join(lines), _OUTPUT_LENGTH)


def _requests_in_hand(clean: Slice) -> tuple[list[Event], list[Event]]:
    """The requests that the uncommitted edits were made for, with one that is not answered yet; and the last steering.

    With neither edits nor such a request, it is the one behind the last edit.
    """
    requests: dict[Event, None] = {}
    steering: list[Event] = []
    current = behind_last_edit = before = None
    own = set(clean.own)
    for event in clean.events:
        if is_request(event) and not event.subagent and _names_a_task(event):
            # What is typed in mid-turn steers the task, unless a commit has come between them.
            is_aside = event.name == "queued" and (current in own or event not in own)
            if not current or not (is_aside or _is_reply(event, before)):
                current = event
            elif not event.text.endswith(("?", "？")) and (is_aside or event in own):
                steering = [event]
        elif current and event.is_edit:
            behind_last_edit = current
            if event in clean.credited:
                requests[current] = None
            elif event not in own:  # so the steering is committed
                steering = []
        before = before if event.kind == "usage" else event
    if current and is_mid_turn(clean.own):
        requests[current] = None
    return list(requests) or list(filter(None, [behind_last_edit or current])), steering


def _names_a_task(prompt: Event) -> bool:
    """One word, such as "merged", only reports or nudges. A slash command is a task."""
    return len(content_words(prompt.text[:GOAL_LENGTH])) > 1 or prompt.text.startswith("/")


def _is_reply(prompt: Event, before: Event | None) -> bool:
    """Whether the prompt answers a question tool, or tells the agent to go on."""
    was_asked = before and before.kind == "tool" and re.search(_ASKS_USER, before.name)
    return prompt.name != PLAN and bool(was_asked or re.match(_GOES_ON, prompt.text))


def _pick_goal(conversation: Conversation, requests: Sequence[Event]) -> Goal | None:
    """The user's request, unless there is none, or the user only chose from what the agent proposed."""
    picked = find_goal(conversation)
    if not requests or (picked and picked.event in requests):
        return picked
    chosen = (item for item in conversation.items if item.answer in conversation.slice.own and not item.is_alternative)
    if picked and any(item.passages[0].event is picked.event for item in chosen):
        return picked
    chances = dict.fromkeys(requests, 0.0)
    for passage, chance in conversation.goal_chances.items():
        if passage.event in chances:
            chances[passage.event] = max(chances[passage.event], chance)
    best = max(requests, key=chances.__getitem__)
    return Goal(best, _request_text(best))


def _request_text(prompt: Event) -> str:
    return _plan_text(prompt) if prompt.name == PLAN else gist(prompt.text, GOAL_LENGTH)


def _plan_text(plan: Event) -> str:
    """Its title and first sentence."""
    passages = passages_in(plan)
    opening = [*passages[:1], *[passage for passage in passages[1:] if passage.block.kind != "heading"][:1]]
    return Goal.of(opening).text if opening else ""
