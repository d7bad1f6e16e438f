from typing import get_args, get_origin, get_type_hints, is_typeddict

import pytest
import yaml
from harness import FAILED, FIXTURES, Claude, Codex
from jsonschema import Draft202012Validator

from git_provenance import api
from git_provenance.core.record import FORMAT, STATUSES, Record

SCHEMA = api.schema()
EXAMPLE = yaml.safe_load((FIXTURES / "note-v1.yaml").read_text())


def faults(record):
    """With unknown keys refused, which the published schema allows."""
    closed = {"additionalProperties": False}
    strict = SCHEMA | closed | {"$defs": {name: part | closed for name, part in SCHEMA["$defs"].items()}}
    return [f"{error.json_path}: {error.message}" for error in Draft202012Validator(strict).iter_errors(record)]


def declared(hint):
    if is_typeddict(hint):
        return {key: declared(each) for key, each in get_type_hints(hint).items()}
    if origin := get_origin(hint):
        return origin, declared(get_args(hint)[-1])
    return {str: "string", int: "integer", bool: "boolean"}[hint]


def described(part):
    if "$ref" in part:
        return described(SCHEMA["$defs"][part["$ref"].rpartition("/")[2]])
    if "properties" in part:
        return {key: described(each) for key, each in part["properties"].items()}
    if part["type"] == "object":
        return dict, described(part["additionalProperties"])
    return (list, described(part["items"])) if part["type"] == "array" else part["type"]


def test_the_schema_has_the_keys_and_types_of_the_code():
    Draft202012Validator.check_schema(SCHEMA)
    of_one_copy = {"cleaned": (list, "string"), "withheld": (dict, "boolean"), "tiebreak": "integer"}
    assert described(SCHEMA) == declared(Record) | of_one_copy
    assert SCHEMA["properties"]["provenance"]["const"] == FORMAT
    assert SCHEMA["$defs"]["Verification"]["properties"]["status"]["enum"] == list(STATUSES)


def test_the_example_is_valid_and_may_gain_keys():
    assert faults(EXAMPLE) == []
    assert Draft202012Validator(SCHEMA).is_valid(EXAMPLE | {"later": 1})


@pytest.mark.parametrize(
    "wrong", [{"id": "x"}, {"provenance": 2}, {"verification": {"status": "ok"}}, {"cleaned": [1]}]
)
def test_a_wrong_value_is_refused(wrong):
    assert len(faults(EXAMPLE | wrong)) == 1


@pytest.mark.parametrize("agent", [Claude, Codex])
def test_real_records_are_valid_through_their_life(shop, agent):
    def stored():
        [record] = yaml.safe_load_all(shop.note())
        assert faults(record) == []
        return record

    shop.git("switch", "-qc", "tax")
    session = agent(shop).add_tax()
    session.bash("pytest -q", FAILED, 1)
    session.say("All tests pass.")
    shop.run("decide", "Keep one rate", "--because", "there is one country", "--rejected", "A table of rates")
    assert faults(shop.capture(session.id)) == []
    assert stored()["verification"]["status"] == "failed"

    shop.run("init")
    shop.git("switch", "-q", "main")
    shop.write("NEWS", "Open on Sundays\n")
    shop.commit_all(env={"PROVENANCE": 0})
    shop.git("rebase", "main", "tax")
    assert "carried" in stored()
    shop.run("edit", "--drop", "1")
    assert stored()["cleaned"]
    shop.run("purge", "HEAD", "--yes")
    assert stored()["purged"]
