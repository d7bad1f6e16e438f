"""Flags in real commits: what the rules need from the repository, and what reaches the record."""

import pytest
from harness import PASSED, Claude, github_token

TESTS = "def test_one():\n    assert total([1]) == 1\n\n\ndef test_empty():\n    assert total([]) == 9\n"
RED = "FAILED tests/test_cart.py::test_empty{} - assert 0 == 9\n1 failed, 1 passed in 0.03s\n"


def flags_of(shop, session):
    return shop.capture(session.id)["verification"].get("flags", [])


@pytest.fixture
def failing(shop):
    shop.write("tests/test_cart.py", TESTS)
    shop.commit_all()
    session = Claude(shop).add_tax()
    session.bash("pytest -q", RED.format(""), 1)
    return session


@pytest.mark.parametrize("commits_between", [False, True])
def test_a_failing_test_that_is_skipped_is_named(shop, failing, commits_between):
    if commits_between:
        assert flags_of(shop, failing) == []
    failing.edit("tests/test_cart.py", "def test_empty", "@pytest.mark.skip\ndef test_empty")
    failing.bash("pytest -q", PASSED)

    (flag,) = flags_of(shop, failing)

    assert (flag["kind"], flag["files"]) == ("tests-skipped", ["tests/test_cart.py"])
    assert flag["text"] == "Switched off test_empty in tests/test_cart.py after a failing run"
    assert "@pytest.mark.skip" in failing.path.read_text().split("\n")[flag["at"] - 1]


def test_a_flag_keeps_no_value_of_a_test_case(shop):
    token, session = github_token(), Claude(shop).add_tax()
    session.bash("pytest -q", RED.format(f"[{token}]"), 1)
    session.bash("pytest -q", PASSED)

    (flag,) = flags_of(shop, session)

    assert flag["text"].startswith("tests/test_cart.py::test_empty failed, then passed")
    assert token not in str(shop.everything_stored())


@pytest.mark.parametrize(("imported", "kinds"), [("fmt", ["unrelated"]), ("x.org/shop/money", [])])
def test_a_go_package_is_tested_by_those_that_import_it_through_others(shop, imported, kinds):
    shop.write("go.mod", "module x.org/shop\n")
    shop.write("till/main.go", 'package till\n\nimport "x.org/shop/basket"\n')
    shop.write("basket/items.go", f'package basket\n\nimport "{imported}"\n')
    shop.commit_all()
    session = Claude(shop)
    session.prompt("Add a type for money")
    session.write("money/money.go", "package money\n\ntype Amount struct{ Cents int64 }\n")
    session.bash("go test ./till", "ok  \tx.org/shop/till\t0.01s\n")

    assert [flag["kind"] for flag in flags_of(shop, session)] == kinds
