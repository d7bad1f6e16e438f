"""A fingerprint of the scrubber's rules, for the caches whose content depends on them."""

import hashlib
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path


@cache
def rules_version() -> str:
    """A hash of this package's source and of detect-secrets' version, so nobody has to bump a number."""
    digest = hashlib.sha256(detect_secrets_version().encode())
    for module in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(module.read_bytes())
    return digest.hexdigest()[:16]


def detect_secrets_version() -> str:
    """The text of the library's version file. Importing the library, or `importlib.metadata`, would be slow."""
    package = PathFinder.find_spec("detect_secrets")
    if not package or not package.origin:
        raise FileNotFoundError("detect_secrets")
    return Path(package.origin).with_name("__version__.py").read_text()
