"""`review` as one page. It has no script and loads nothing, and its content security policy says so."""

from __future__ import annotations

import base64
import hashlib
import re
from collections.abc import Sequence
from importlib.resources import files

import jinja2
from markupsafe import Markup

from git_provenance.core import wording
from git_provenance.core.text import count, inert, one_line, shorten
from git_provenance.queries.review.branch_review import BranchReview
from git_provenance.queries.review.walkthrough import Chapter
from git_provenance.views import range_wording


def review(digest: BranchReview, chapters: Sequence[Chapter]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("git_provenance.views"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: inert(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"prose": _prose, "shorten": shorten, "count": count, "reference": wording.reference}
    style = files("git_provenance.views").joinpath("templates/review.css").read_text(encoding="utf-8")
    return environment.get_template("review.html").render(
        digest=digest,
        chapters=chapters,
        range_wording=range_wording,
        wording=wording,
        style=Markup(style),
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
    )


def _prose(text: str) -> Markup:
    """Code spans become code; everything else is literal."""
    parts = re.split(r"`([^`]+)`", one_line(range_wording.shorten_quote(text)))
    return Markup("").join(Markup("<code>{}</code>").format(part) if n % 2 else part for n, part in enumerate(parts))
