from base64 import b64encode, encodebytes

import pytest
from scrub.dummies import chars

from git_provenance.scrub.scrubber import Scrubber

SETTINGS = "region: eu-west-1\nreplicas: 3\n" * 4


@pytest.mark.parametrize("encode", [b64encode, encodebytes])
def test_base64_is_removed_only_if_it_hides_a_secret(encode):
    harmless, hiding = (
        encode(text.encode()).decode().strip() for text in (SETTINGS, f"{SETTINGS}api_key: {chars(24)}")
    )
    assert Scrubber().scrub(f"got {harmless}\n") == f"got {harmless}\n"
    assert Scrubber().scrub(f"got {hiding}\n") == "got [REDACTED:secret]\n"
