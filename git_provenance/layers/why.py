"""The goal, reasons and caveats of a slice, picked without a model."""

from __future__ import annotations

from git_provenance.core.record import Record
from git_provenance.layers.intent import intent
from git_provenance.layers.passages import Conversation
from git_provenance.layers.reasoning import reasoning
from git_provenance.layers.reasoning.caveats import caveats


def pick_why(conversation: Conversation) -> Record:
    asked, admitted = intent(conversation), caveats(conversation)
    shown = [asked["goal"], *admitted] if "goal" in asked else admitted
    return {"intent": asked, "reasoning": reasoning(conversation, shown), "caveats": admitted}
