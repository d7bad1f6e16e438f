"""Our use of detect-secrets: every detector is accounted for, no gate loses a match, nothing is verified."""

import random
import re
import subprocess
import sys

import pytest
from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
from scrub.dummies import ALNUM, chars, github_token

from git_provenance.scrub import Scrubber, stock
from git_provenance.scrub.scan import Scan
from git_provenance.scrub.view import rx


def sample(tree, rng):
    """A random string for a parsed pattern. Hypothesis prefers strings like 000…, which no real token is."""
    out = ""
    for op, arg in tree:
        match op.name:
            case "LITERAL":
                out += chr(arg)
            case "ANY":
                out += rng.choice(ALNUM)
            case "IN":
                out += rng.choice(members(arg))
            case "BRANCH":
                out += sample(rng.choice(arg[1]), rng)
            case "SUBPATTERN":
                out += sample(arg[3], rng)
            case "MAX_REPEAT" | "MIN_REPEAT":
                count = rng.randint(arg[0], min(arg[1], arg[0] + 20))
                out += "".join(sample(arg[2], rng) for _ in range(count))
    return out


def members(items):
    if items[0][0].name == "NEGATE":
        return ALNUM
    classes = {"CATEGORY_DIGIT": "0123456789", "CATEGORY_SPACE": " ", "CATEGORY_WORD": ALNUM}
    spell = {
        "LITERAL": chr,
        "RANGE": lambda ends: "".join(map(chr, range(ends[0], ends[1] + 1))),
        "CATEGORY": lambda category: classes[category.name],
    }
    return "".join(spell[op.name](arg) for op, arg in items)


def test_every_detector_is_used_or_left_out_on_purpose():
    installed = {plugin.__name__ for plugin in get_mapping_from_secret_type_to_class().values()}
    assert installed == {plugin.split(".")[1] for plugin in stock.PLUGINS} | set(stock.UNUSED)


@pytest.mark.parametrize("plugin", stock.PLUGINS)
def test_gates_lose_no_match(plugin):
    rng = random.Random(0)
    for pattern in stock.patterns(plugin):
        tree = re._parser.parse(pattern.pattern, pattern.flags)
        texts = [text for _ in range(100) if pattern.search(text := f"see {sample(tree, rng)} here")]
        assert texts
        for scan in map(Scan, texts):
            gates = [detector.gate for detector in stock.candidates(scan) if detector.plugin == plugin]
            assert any(rx(gate).search(scan.folded) for gate in gates), scan.text


def test_a_token_that_only_detect_secrets_knows():
    assert Scrubber().scrub(f"try AKC{chars(60)} now") == "try [REDACTED:Artifactory token] now"


def test_nothing_is_verified(monkeypatch):
    calls = []
    for plugin in get_mapping_from_secret_type_to_class().values():
        monkeypatch.setattr(plugin, "verify", lambda *args, **kwargs: calls.append(args))
    monkeypatch.setattr("socket.socket", lambda *args, **kwargs: calls.append(args))
    one = Scrubber()
    one.scrub(f"sk_live_{chars(24)} xoxb-12-34-{chars(24)} 123456789:{chars(35)} {github_token()}")
    assert len(one.redactions) == 4
    assert not calls


def test_ordinary_text_does_not_load_detect_secrets(tmp_path):
    program = (
        "import sys; from git_provenance.scrub import Scrubber;"
        "Scrubber().scrub('the API token: see https://example.org:8080/a, commit ' + '3fa9' * 10);"
        "print('detect_secrets' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, env={"HOME": str(tmp_path)})
    assert done.stdout == b"False\n"
