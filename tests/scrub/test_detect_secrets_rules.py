"""Our use of detect-secrets: every detector is accounted for, no prefilter loses a match, nothing is verified."""

import subprocess
import sys

import pytest
from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
from scrub.dummies import chars, github_token
from scrub.pattern_samples import matching_texts

from git_provenance.scrub import detect_secrets_rules
from git_provenance.scrub.lazy_patterns import compiled
from git_provenance.scrub.scrubber import Scrubber
from git_provenance.scrub.text_scan import Scan


def test_every_detector_is_used_or_left_out_on_purpose():
    installed = {plugin.__name__ for plugin in get_mapping_from_secret_type_to_class().values()}
    assert installed == {plugin.split(".")[1] for plugin in detect_secrets_rules.PLUGINS} | set(
        detect_secrets_rules.UNUSED
    )


@pytest.mark.parametrize("plugin", detect_secrets_rules.PLUGINS)
def test_prefilters_lose_no_match(plugin):
    for pattern in detect_secrets_rules.plugin_patterns(plugin):
        texts = matching_texts(pattern, 300)
        assert texts
        for scan in map(Scan, texts):
            prefilters = [
                detector.prefilter
                for detector in detect_secrets_rules.likely_detectors(scan)
                if detector.plugin == plugin
            ]
            assert any(compiled(prefilter).search(scan.folded) for prefilter in prefilters), scan.text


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
        "import sys; from git_provenance.scrub.scrubber import Scrubber;"
        "Scrubber().scrub('the API token: see https://example.org:8080/a, commit ' + '3fa9' * 10);"
        "print('detect_secrets' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, env={"HOME": str(tmp_path)})
    assert done.stdout == b"False\n"
