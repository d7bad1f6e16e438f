"""Finds base64 that hides a secret, such as an encoded settings file or service account."""

from binascii import a2b_base64
from collections.abc import Iterator

from git_provenance.scrub import assignments, private_keys, secret_places, token_shapes
from git_provenance.scrub.findings import SECRET, Finding
from git_provenance.scrub.lazy_patterns import compiled
from git_provenance.scrub.text_scan import Scan

_BLOB = r"[A-Za-z0-9+/]{24,}+(?>(?:(?<=[A-Za-z0-9+/]{60})\r?\n[A-Za-z0-9+/]++(?=[=\r\n]|$))*)={0,2}"
_RULES = (
    private_keys.find_private_keys,
    token_shapes.find_tokens,
    secret_places.find_by_place,
    assignments.find_assigned,
)


def find_in_base64(scan: Scan) -> Iterator[Finding]:
    done = 0
    for start, end in scan.runs:
        while blob := compiled(r"[A-Za-z0-9+/]{24}").search(scan.text, max(start, done), end):
            if not _decode(blob[0]):
                break
            done = (compiled(_BLOB).match(scan.text, blob.start()) or blob).end()
            inner = Scan(_decode(scan.text[blob.start() : done]))
            if any(any(rule(inner)) for rule in _RULES):
                yield Finding(blob.start(), done, SECRET, spread=False)


def _decode(blob: str) -> str:
    """The text that the blob encodes, or nothing if that is no text."""
    try:
        return a2b_base64(blob + "==").decode()
    except ValueError:
        return ""
