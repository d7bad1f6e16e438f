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


def intent_of(*own, earlier=(), message=""):
    """Edits of shop/fees.py are the ones in the commit."""
    events = [*earlier, *own]
    for line, event in enumerate(events, 1):
        event.at = line
    credited = {event: 5 for event in events if event.path == "shop/fees.py"}
    slice_ = Slice(list(earlier), list(own), [], credited, frozenset({"shop/fees.py"}), 5 * len(credited), DIFF)
    return intent(Conversation(slice_, message))


def goal(*own, **options):
    return intent_of(*own, **options)["goal"]["text"]


@pytest.mark.parametrize(
    "prompt", ["yes", "OK, go ahead!", "2", "commit this please", "could you rebase onto the release branch?", "继续"]
)
def test_a_nudge_or_a_git_chore_is_trivial(prompt):
    assert is_trivial(prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        TASK,
        "commit hook crashes on empty files",
        "push notifications arrive twice",
        "open a PR to list the new couriers in the README table",
    ],
)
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


@pytest.mark.parametrize(("question", "steers"), [("Could you round it up?", True), ("Is the server still up?", False)])
def test_a_question_before_an_edit_steers_only_if_it_asks_for_work(question, steers):
    found = intent_of(asked(TASK), edit(), edit(), asked(question), edit(), message="Add a delivery fee")
    assert [prompt["text"] for prompt in found["prompts"]] == [question] * steers


def test_two_prompts_in_a_row_both_steer_the_work_that_follows():
    more = ["Waive the fee for members", "Show the fee on the receipt"]
    found = intent_of(asked(TASK), edit(), edit(), *map(asked, more), edit(), message="Add a delivery fee")
    assert [prompt["text"] for prompt in found["prompts"]] == more


def test_a_plan_gives_its_title_and_opening():
    plan = Event("prompt", 0, name="plan", text="# Plan: Delivery fee\n\n## Context\n\nSmall orders lose money.")
    found = intent_of(plan, edit())["goal"]
    assert (found["text"], found["by"]) == ("Delivery fee … Small orders lose money.", "plan")


FINDINGS = """I found three things:

1. The basket page is slow with many items.
2. The delivery fee is charged twice when a parcel is split.
3. The receipt lacks the tax number."""


@pytest.mark.parametrize("answer", ["fix 2", "do 2", "just #2 please", "Only implement fix 2"])
def test_a_number_leads_to_the_item_that_it_names(answer):
    found = intent_of(asked("Review the checkout code"), said(FINDINGS), asked(answer), edit())["goal"]
    assert found == {"text": "The delivery fee is charged twice when a parcel is split.", "at": 2, "by": "agent"}


def test_choosing_an_option_leaves_the_task_the_goal():
    offer = "Two options:\n\n1. Charge a flat fee for each order.\n2. Charge by the weight of the parcel."
    assert goal(asked(TASK), said(offer), asked("2"), edit()) == TASK


def test_choosing_a_way_of_working_is_no_goal():
    offer = "1. One task after another, in this session\n2. All tasks at once, in new sessions\n\nWhich approach?"
    assert goal(asked(TASK), said(offer), asked("1"), edit(), message="Add a delivery fee") == TASK


def test_the_subject_tells_which_request_a_commit_answers():
    tax = "Show the sales tax on its own line of the receipt"
    talk = [asked(TASK), said("I have a design for that."), asked(tax), said("That too."), asked("do both")]
    assert goal(*talk, edit(), message="Add a delivery fee below thirty euros") == TASK
    assert goal(*talk, edit(), message="Show sales tax on the receipt") == tax


def test_a_summary_gives_the_goal_only_where_no_request_is_left():
    summary = Event("summary", 0, text="1. Primary Request:\n   The user wants a delivery fee for small orders.")
    found = intent_of(summary, asked("go on"), edit())["goal"]
    assert "a delivery fee for small orders" in found["text"] and found["by"] == "summary"
    assert goal(asked(TASK), summary, asked("go on"), edit()) == TASK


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
    account = " ".join(f"In {year} our couriers charged more than before." for year in range(2001, 2030))
    text = goal(asked(f"{account} Please add a delivery fee."), edit(), message="Add a delivery fee")
    assert text.endswith("Please add a delivery fee.") and len(text) <= GOAL_LENGTH
