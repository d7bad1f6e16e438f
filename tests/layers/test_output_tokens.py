"""A count of output tokens that cannot be true is a lower bound."""

import json

import pytest
from harness import Claude

from git_provenance.core.session import SHELL, Event, Tokens
from git_provenance.layers.process.output_tokens import uncounted_output

LINES = [f"rate_{number} = {number}" for number in range(100)]


def usage(output, **fields):
    return Event("usage", 1, tokens=Tokens(output=output), **fields)


def edit(**fields):
    return Event("edit", 1, path="rates.py", added=LINES, **fields)


def test_an_answer_that_exceeds_its_count_is_found_among_true_ones():
    assert uncounted_output([usage(9000), usage(2), edit(), usage(3)]) == 297
    assert uncounted_output([usage(9000), usage(2, subagent="a"), edit(subagent="a"), usage(9000)]) == 298


@pytest.mark.parametrize(
    "events",
    [
        [usage(700), edit(), usage(3)],
        [usage(3), edit(), usage(700)],
        [edit(), usage(3)],  # its count lies before the slice
        [usage(3), edit(name=SHELL)],  # a copied file
        [usage(3), edit(removed=LINES)],
        [edit()],
    ],
)
def test_a_count_that_may_be_true_stands(events):
    assert uncounted_output(events) == 0


def test_no_reader_shows_the_false_count(shop):
    shop.run("init")
    session = Claude(shop)
    session.prompt("Add the tax rates of all regions")
    session.write("shop/rates.py", "\n".join(LINES) + "\n")
    session.commit("Add rates")

    for command in (["show"], ["show", "--process"], ["log", "--stats"]):
        assert "at least 3" in " ".join(shop.run(*command).stdout.split())
    [row] = map(json.loads, shop.run("export", "HEAD^!").stdout.splitlines())
    assert row["tokens_output"] is None and row["tokens_input"]
