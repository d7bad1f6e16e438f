"""Which prompt becomes the goal, and which count as steering."""

import pytest

from git_provenance.core.session import Event, Slice
from git_provenance.layers.intent import intent
from git_provenance.layers.intent.goal import GOAL_LENGTH
from git_provenance.layers.passages import Conversation
from git_provenance.layers.prompts import gist, is_trivial

TASK = "Add a delivery fee for orders under thirty euros"
DIFF = frozenset({"delivery_fee", "order_total", "threshold"})


def asked(text):
    return Event("prompt", 0, text=text)


def said(text):
    return Event("message", 0, text=text)


def edit(path="shop/fees.py"):
    return Event("edit", 0, path=path, added=["delivery_fee = 4"])


def intent_of(*own, earlier=()):
    """Edits of shop/fees.py are the ones in the commit."""
    events = [*earlier, *own]
    for line, event in enumerate(events, 1):
        event.at = line
    credited = {event: 5 for event in events if event.path == "shop/fees.py"}
    return intent(
        Conversation(
            Slice(list(earlier), list(own), [], credited, frozenset({"shop/fees.py"}), 5 * len(credited), DIFF)
        )
    )


def goal(*own, **options):
    return intent_of(*own, **options)["goal"]["text"]


@pytest.mark.parametrize(
    "prompt", ["yes", "OK, go ahead!", "2", "commit this please", "could you rebase onto the release branch?", "继续"]
)
def test_a_nudge_or_a_git_chore_is_trivial(prompt):
    assert is_trivial(prompt)


@pytest.mark.parametrize("prompt", [TASK, "commit hook crashes on empty files", "push notifications arrive twice"])
def test_a_task_is_not_trivial(prompt):
    assert not is_trivial(prompt)


def test_there_is_no_goal_without_real_words():
    assert intent_of(asked("yes"), edit(), asked("commit")) == {}


@pytest.mark.parametrize("answer", ["yes", "B, the flat one", "do it that way", "flat-fee", "no, I meant per parcel"])
def test_an_answer_leads_back_to_the_task(answer):
    assert intent_of(asked(TASK), said("Flat or by weight?"), asked(answer), edit())["goal"] == {"text": TASK, "at": 1}


def test_a_correction_in_mid_turn_is_steering():
    refused = Event("edit", 0, path="shop/cart.py", outcome="failed")
    found = intent_of(asked(TASK), refused, asked("Please put the fee in a module of its own"), edit())
    assert found["goal"]["text"] == TASK
    assert [prompt["at"] for prompt in found["prompts"]] == [3]


def test_words_typed_while_the_agent_works_are_steering():
    queued = Event("prompt", 0, name="queued", text="We also want the threshold in the settings")
    assert goal(asked(TASK), Event("read", 0), queued, edit()) == TASK


def test_an_unrelated_question_before_the_task_is_not_the_goal():
    assert goal(asked("Which licence does this project have?"), said("MIT."), asked(TASK), edit()) == TASK


def test_a_task_whose_edits_are_not_in_the_commit_is_not_the_goal():
    assert goal(asked("Rename the basket page"), edit("web/basket.html"), asked(TASK), edit()) == TASK


def test_the_goal_may_lie_before_the_previous_commit():
    assert goal(asked("carry on"), edit(), earlier=[asked(TASK), edit("shop/cart.py")]) == TASK


def test_idle_questions_and_retyped_prompts_are_not_steering():
    found = intent_of(
        *(asked(TASK), edit()),
        *(asked("What does the threshold constant do?"), said("It is the limit.")),
        *(asked("Waive the fee for members"), asked("Waive the fee for members and staff"), edit()),
    )
    assert [prompt["text"] for prompt in found["prompts"]] == ["Waive the fee for members and staff"]


def test_a_plan_gives_its_title_and_opening():
    plan = "Implement the following plan:\n\n# Plan: Delivery fee\n\n## Context\n\nSmall orders lose money. See below."
    assert goal(asked(plan), edit()) == "Delivery fee … Small orders lose money."


@pytest.mark.parametrize(
    "task", ["为小额订单添加运费", "少額の注文に送料を追加してください", "Добавь плату за доставку"]
)
def test_other_languages_give_a_goal(task):
    assert goal(asked(task), said("…"), asked("ok"), edit()) == task


def test_a_chat_without_edits_takes_its_first_task():
    assert goal(asked("hello"), asked(TASK), said("Like so."), asked("Make it five euros")) == TASK


def test_a_pasted_log_gives_way_to_the_words_around_it():
    log = "2031-04-05 10:00:01 ERROR fee=-4 order=17\n" * 40
    assert gist(f"The fee goes negative:\n{log}Refunds seem to trigger it", GOAL_LENGTH) == (
        "The fee goes negative: … Refunds seem to trigger it"
    )


def test_a_request_after_a_long_account_survives_the_cut():
    text = gist("Our couriers charge more every year. " * 30 + "Please add a delivery fee.", GOAL_LENGTH)
    assert text.endswith("… Please add a delivery fee.")
    assert len(text) <= GOAL_LENGTH
