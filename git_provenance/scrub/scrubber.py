"""Collects what the rules find, and replaces it everywhere."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path

from git_provenance.errors import ProvenanceError
from git_provenance.scrub import assignments, contexts, files, fingerprints, keys, nearby, prose, stock, tables, tokens
from git_provenance.scrub.known import Known, Secret
from git_provenance.scrub.personal import Homes, find_emails
from git_provenance.scrub.scan import Scan
from git_provenance.scrub.team import TeamPatterns
from git_provenance.scrub.values import judge
from git_provenance.scrub.view import EMAIL, MASK, PASSWORD, PRIVATE_KEY, SECRET, Finding, View, rx

_Span = tuple[int, int, Secret]
_Rule = Callable[[Scan], Iterable[Finding]]

_RULES = (contexts.find, assignments.find, prose.find, tables.find, nearby.find, find_emails)
_KINDS = frozenset(
    {EMAIL, PASSWORD, PRIVATE_KEY, SECRET, fingerprints.KIND, *tokens.KINDS, *stock.KINDS, *contexts.KINDS}
)
_ROUNDS = 12


class Scrubber:
    """Learns the secrets of one session, then removes them from any of its texts.

    `patterns` maps a kind to a regular expression whose first group, or whole match, is a secret.
    `state` is the clone's own directory, which holds the fingerprints of purged strings and a cache.
    Nothing is written to it.
    """

    def __init__(self, patterns: Mapping[str, str] = {}, home: str = "", state: Path | None = None) -> None:
        self._team = TeamPatterns(patterns)
        # The rules that can name a vendor come first, since a value keeps the kind that it is first found as.
        self._rules: list[_Rule] = [keys.find, tokens.find, partial(stock.find, state=state), *_RULES]
        self._kinds = _KINDS | set(patterns)
        self._homes = Homes(home)
        self.known = Known()
        self._purged = fingerprints.Fingerprints(state)
        self._found: dict[str, list[_Span]] = {}
        self._replaced: dict[str, str] = {}
        self._clean: dict[str, tuple[int, str]] = {}  # a text's result, and how many secrets were known for it

    @property
    def redactions(self) -> dict[str, int]:
        """How many distinct values of each kind `scrub` has replaced."""
        return dict(sorted(Counter(self._replaced.values()).items()))

    def learn(self, text: str) -> None:
        """Find the secrets in a text and remember them."""
        if text not in self._found:
            view = View(self._mask(text))
            scan = Scan(view.text)
            findings = self._team.find(view.text)
            for rule in self._rules:
                findings += rule(scan)
            self._found[text] = self._remember(view, findings)

    def learn_secret_file(self, text: str) -> None:
        """Learn the body of a file such as .env, where a value is suspect whatever its name."""
        self.learn(text)
        view = View(self._mask(text))
        self._remember(view, files.find_values(view.text))

    def scrub(self, text: str) -> str:
        """Replace secrets and e-mail addresses by markers, and home directories by `~`."""
        known, clean = self._clean.get(text, (-1, ""))
        if known != len(self.known):
            known, clean = self._clean[text] = len(self.known), self._settle(text)
        return clean

    def _settle(self, text: str) -> str:
        # A replacement changes its neighbours' context. Going on until nothing changes makes this idempotent.
        for _ in range(_ROUNDS):
            self.learn(text)
            spans = self._found[text] + self._recognise(text) + self._recognise_purged(text)
            if not spans:
                short = self._homes.shorten(text)
                if short == text or not rx(r"~[^/\s\"'`]").search(short):  # a path stays a path
                    return short
                text = short
            else:
                text = self._replace(text, spans)
        raise ProvenanceError("scrubbing did not settle; check the secret patterns in .provenance.yml")

    def _mask(self, text: str) -> str:
        """Hide our own markers from the rules. A marker of any other kind is text like the rest."""
        if "[REDACTED:" not in text:
            return text
        markers = rx(r"\[REDACTED:([^\[\]]{1,60}+)\]")
        return markers.sub(lambda match: MASK * len(match[0]) if match[1] in self._kinds else match[0], text)

    def _remember(self, view: View, findings: Iterable[Finding]) -> list[_Span]:
        spans = []
        for start, end, kind, spread in findings:
            secret = Secret(view.text[start:end], kind)
            if secret.value.strip(MASK):
                if spread and MASK not in secret.value and secret.value not in self.known:
                    self.known.add(secret)
                    inner = contexts.basic_password(secret.value)
                    if inner and (found := judge(inner, 0, PASSWORD)) and found.spread:
                        self.known.add(Secret(inner, PASSWORD))
                spans.append((*view.locate(start, end), secret))
        return spans

    def _recognise(self, text: str) -> list[_Span]:
        if not self.known:
            return []
        view = View(self._mask(text))
        spans = [(*view.locate(start, end), secret) for start, end, secret in self.known.find(view.text)]
        if view.text != view.source:  # what looked like an escape may be part of a secret
            spans += self.known.find(view.source)
        return spans

    def _recognise_purged(self, text: str) -> list[_Span]:
        if not self._purged:
            return []
        view = View(self._mask(text))
        places = [view.locate(start, end) for start, end in self._purged.find(view.text)]
        if view.text != view.source:
            places += self._purged.find(view.source)
        return [(start, end, Secret(text[start:end], fingerprints.KIND)) for start, end in places]

    def _replace(self, text: str, spans: list[_Span]) -> str:
        pieces, done = [], 0
        # Overlapping spans merge. The first, longest and most exactly named one names the marker.
        for start, end, secret in sorted(
            spans, key=lambda span: (span[0], -span[1], span[2].kind in (SECRET, PASSWORD))
        ):
            if start >= done:
                kind = self._replaced.setdefault(secret.value, secret.kind)
                pieces += [text[done:start], f"[REDACTED:{kind}]"]
            done = max(done, end)
        return "".join([*pieces, text[done:]])
