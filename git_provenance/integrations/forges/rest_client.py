"""A forge's REST API, as far as one comment needs it."""

from __future__ import annotations

import json
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.client import HTTPException
from itertools import count
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from git_provenance import __version__
from git_provenance.core.errors import ProvenanceError

_PAGE, _TIMEOUT, _PAUSES = 100, 30, (1, 3)


class Refused(ProvenanceError):
    """The token may not do this."""


@dataclass
class RestClient:
    url: str
    token: str = field(repr=False)

    def call(self, method: str, path: str, body: object = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        headers = {"Content-Type": "application/json", "User-Agent": f"git-provenance/{__version__}"}
        request = Request(self.url + path, data, headers, method=method)
        request.add_unredirected_header("Authorization", f"Bearer {self.token}")  # never to another host
        pauses = [] if method == "POST" else list(_PAUSES)  # a POST that is repeated may comment twice
        while True:
            try:
                with urlopen(request, timeout=_TIMEOUT) as response:
                    return json.load(response)
            except HTTPError as error:
                problem = f"{method} {path} was answered with {error.code}"
                if error.code in (401, 403, 404):
                    raise Refused(f"{problem}; the token needs leave to write comments.") from None
                pauses = pauses if error.code >= 500 else []
            except (OSError, HTTPException, ValueError) as error:
                problem = f"{self.url} gave no usable answer ({type(error).__name__})"
            if not pauses:
                raise ProvenanceError(f"{problem}. Run the job again.")
            time.sleep(pauses.pop(0))

    def list_all(self, path: str) -> Iterator[dict[str, Any]]:
        for page in count(1):
            items = self.call("GET", f"{path}?per_page={_PAGE}&page={page}")
            yield from items
            if len(items) < _PAGE:
                return
