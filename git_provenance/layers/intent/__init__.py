"""Intent: what was asked for in this commit, and how the user steered it."""

from __future__ import annotations

from git_provenance.core.record import Intent, quote
from git_provenance.core.session import Slice
from git_provenance.layers.intent.goal import Goal, find_goal
from git_provenance.layers.intent.steering import steering_prompts
from git_provenance.layers.passages import Conversation
from git_provenance.layers.prompts import gist

_PROMPT_LENGTH = 200


def intent(conversation: Conversation) -> Intent:
    goal = find_goal(conversation)
    return intent_with(goal, conversation.slice) if goal else {}


def intent_with(goal: Goal, slice_: Slice) -> Intent:
    prompts = steering_prompts(slice_, goal.event)
    return {"goal": goal.as_quote(), "prompts": [quote(gist(event.text, _PROMPT_LENGTH), event) for event in prompts]}
