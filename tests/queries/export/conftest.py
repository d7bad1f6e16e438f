import json
import re

import pytest
from harness import CHECKOUT


@pytest.fixture
def manual():
    return (CHECKOUT / "docs/export.md").read_text()


@pytest.fixture
def examples(manual):
    """The manual's code blocks in one language."""
    return lambda language: re.findall(rf"^```{language}\n(.*?)^```", manual, re.M | re.S)


@pytest.fixture
def foreign(shop):
    """Makes a commit with a note that somebody else wrote."""

    def commit(**keys):
        shop.git("commit", "--allow-empty", "-qm", "Another")
        text = json.dumps({"provenance": 1, "id": "a" * 16, "revision": 1, **keys})
        shop.git("notes", "--ref=provenance", "add", "-F", "-", stdin=f"---\n{text}\n...\n")

    return commit
