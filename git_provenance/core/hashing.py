"""SHA-256 without `hashlib`, which takes longer to load OpenSSL than a commit spends on all its hashes."""

import sys
from contextlib import suppress
from importlib import import_module

_sha256 = None
with suppress(ImportError):  # Python can be built without its own
    _sha256 = import_module("_sha2" if sys.version_info >= (3, 12) else "_sha256").sha256


def sha256(data: str | bytes, digits: int = 64) -> str:
    """The first hex digits."""
    hashed = _sha256 or import_module("hashlib").sha256
    return str(hashed(data.encode(errors="replace") if isinstance(data, str) else data).hexdigest()[:digits])
