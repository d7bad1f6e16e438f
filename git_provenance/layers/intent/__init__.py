"""Intent: the user's own words for this commit, and how they steered it afterwards."""

from __future__ import annotations

from git_provenance.core.record import Intent, quote
from git_provenance.core.session import Slice
from git_provenance.layers.intent.goal import goal_of
from git_provenance.layers.intent.steering import steering_prompts
from git_provenance.layers.prompts import gist

GOAL_LENGTH = 480
_PROMPT_LENGTH = 200


def intent(slice_: Slice) -> Intent:
    goal = goal_of(slice_)
    if not goal:
        return {}
    return {
        "goal": quote(gist(goal.text, GOAL_LENGTH), goal),
        "prompts": [quote(gist(event.text, _PROMPT_LENGTH), event) for event in steering_prompts(slice_, goal)],
    }
