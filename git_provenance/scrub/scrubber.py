"""Collects what the rules find, and replaces it everywhere."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from operator import itemgetter
from pathlib import Path

from git_provenance.core.settings import Settings
from git_provenance.scrub import assignments, contexts, files, fingerprints, keys, nearby, prose, stock, tables, tokens
from git_provenance.scrub.known import SHORTEST, Known, Secret
from git_provenance.scrub.personal import Homes, find_emails
from git_provenance.scrub.scan import Scan
from git_provenance.scrub.team import TeamPatterns
from git_provenance.scrub.values import judge
from git_provenance.scrub.view import EMAIL, MASK, PASSWORD, PRIVATE_KEY, SECRET, Finding, View, rx

_Span = tuple[int, int, Secret]

# The rules that can name a vendor come first, since a value keeps the kind that it is first found as.
_RULES = (*(each.find for each in (keys, tokens, stock, contexts, assignments, prose, tables, nearby)), find_emails)
_KINDS = frozenset(
    {EMAIL, PASSWORD, PRIVATE_KEY, SECRET, fingerprints.KIND, *tokens.KINDS, *stock.KINDS, *contexts.KINDS}
)
# Ordinary text settles in up to three rounds. In a chain such as `pw=pw=pw=…` each round uncovers one more value.
_EXACT_ROUNDS = 4
_ROUNDS = 8
_REACH = 2000  # characters; no rule looks further for its context, except within a paragraph
_VAGUE = (SECRET, PASSWORD)


class Scrubber:
    """Learns the secrets of one session, then removes them from any of its texts.

    `patterns` maps a kind to a regular expression whose first group, or whole match, is a secret.
    `state` is the clone's own directory, which holds the fingerprints of purged strings.
    """

    def __init__(self, patterns: Mapping[str, str] = {}, home: str = "", state: Path | None = None) -> None:
        self._team = TeamPatterns(patterns)
        markers = [f"[REDACTED:{kind}]" for kind in (*_KINDS, *patterns)]
        self._masks = {marker: MASK * len(marker) for marker in markers}
        self._homes = Homes(home)
        self.known = Known()
        self._purged = fingerprints.Fingerprints(state)
        self._found: dict[str, list[_Span]] = {}
        self._replaced: dict[str, str] = {}
        self._last = ("", View(""))
        self._clean: dict[str, tuple[int, str]] = {}  # a text's result, and how many secrets were known for it

    @classmethod
    def of(cls, policy: Settings) -> "Scrubber":
        """For this user, under these settings."""
        return cls(policy.secrets, os.path.expanduser("~"), policy.state)

    @property
    def redactions(self) -> dict[str, int]:
        """How many distinct values of each kind `scrub` has replaced."""
        return dict(sorted(Counter(self._replaced.values()).items()))

    def recount(self) -> None:
        """Start `redactions` again from nothing. What was learnt stays."""
        self._replaced.clear()
        self._clean.clear()

    def learn(self, text: str) -> None:
        """Find the secrets in a text and remember them."""
        if text not in self._found:
            view = self._view(text)
            self._found[text] = self._remember(view, self._team.find(view.text) + _apply_rules(view.text))

    def _learn_again(self, text: str, sign: str) -> None:
        """After a replacement, our rules can find something new only near the sign that it left. Mostly they do not."""
        if len(text) > 8 * _REACH and text not in self._found:
            view = self._view(text)
            if not any(map(_has_secret, _around(sign, view.text))):
                self._found[text] = self._remember(view, self._team.find(view.text))

    def learn_secret_file(self, text: str) -> None:
        """Learn the body of a file such as .env, where a value is suspect whatever its name."""
        self.learn(text)
        view = self._view(text)
        self._remember(view, list(files.find_values(view.text)))

    def scrub(self, text: str) -> str:
        """Replace secrets and e-mail addresses by markers, and home directories by `~`."""
        known, clean = self._clean.get(text, (-1, ""))
        if known != len(self.known):
            known, clean = self._clean[text] = len(self.known), self._settle(text)
        return clean

    def _settle(self, text: str) -> str:
        # A replacement changes its neighbours' context. Going on until nothing changes makes this idempotent.
        for turn in range(_ROUNDS):
            self.learn(text)
            spans = self._found[text] + self._recognise(text) + self._recognise_purged(text)
            if spans:
                text = self._replace(text, spans if turn < _EXACT_ROUNDS else _whole_lines(text, spans))
                self._learn_again(text, MASK)
            elif (short := self._homes.shorten(text)) != text:
                text = short
                self._learn_again(text, "~")
            else:
                return text
        return self._replace(text, [(0, len(text), Secret(text, SECRET))])

    def _view(self, text: str) -> View:
        if text is not self._last[0]:
            self._last = text, View(self._mask(text))
        return self._last[1]

    def _mask(self, text: str) -> str:
        """Hide our own markers from the rules. A marker of any other kind is text like the rest."""
        if "[REDACTED:" not in text:
            return text
        pieces = rx(r"(\[REDACTED:[^\[\]]{1,60}+\])").split(text)
        markers = pieces[1::2]
        pieces[1::2] = map(self._masks.get, markers, markers)
        return "".join(pieces)

    def _remember(self, view: View, findings: list[Finding]) -> list[_Span]:
        if not findings:
            return []
        spans: list[_Span] = []
        secrets: dict[tuple[str, str, bool], Secret | None] = {}
        for start, end, kind, spread in dict.fromkeys(findings):
            if (key := (view.text[start:end], kind, spread)) not in secrets:
                secrets[key] = self._admit(*key)
            if secret := secrets[key]:
                spans.append((start, end, secret))
        return _located(view, spans)

    def _admit(self, value: str, kind: str, spread: bool) -> Secret | None:
        if not value.strip(MASK):
            return None
        if spread and MASK not in value and value not in self.known:
            self.known.add(Secret(value, kind))
            inner = contexts.basic_password(value)
            if inner and (found := judge(inner, 0, PASSWORD)) and found.spread:
                self.known.add(Secret(inner, PASSWORD))
        return Secret(value, kind)

    def _recognise(self, text: str) -> list[_Span]:
        if len(text) < SHORTEST or not self.known:
            return []
        view = self._view(text)
        spans = _located(view, list(self.known.find(view.text)))
        if view.text != view.source:  # what looked like an escape may be part of a secret
            spans += self.known.find(view.source)
        return spans

    def _recognise_purged(self, text: str) -> list[_Span]:
        if not self._purged:
            return []
        view = self._view(text)
        places = [view.locate(start, end) for start, end in self._purged.find(view.text)]
        if view.text != view.source:
            places += self._purged.find(view.source)
        return [(start, end, Secret(text[start:end], fingerprints.KIND)) for start, end in places]

    def _replace(self, text: str, spans: Iterable[_Span]) -> str:
        # Overlapping spans merge. The first, longest and most exactly named one names the marker.
        best: dict[int, _Span] = {}
        for span in spans:
            rival = best.setdefault(span[0], span)
            if span[1] > rival[1] or (span[1] == rival[1] and rival[2].kind in _VAGUE and span[2].kind not in _VAGUE):
                best[span[0]] = span
        pieces: list[str] = []
        done = 0
        for start, end, (value, kind) in map(best.__getitem__, sorted(best)):
            if start >= done:
                pieces += text[done:start], "[REDACTED:", self._replaced.setdefault(value, kind), "]"
            if end > done:
                done = end
        return "".join([*pieces, text[done:]])


def _apply_rules(text: str) -> list[Finding]:
    scan = Scan(text)
    return [finding for rule in _RULES for finding in rule(scan)]


def _has_secret(text: str) -> bool:
    return any(text[start:end].strip(MASK) for start, end, _, _ in _apply_rules(text))


def _around(sign: str, text: str) -> Iterator[str]:
    """Whole paragraphs, since the rules for a table or a key read on to its end."""
    end = 0
    while (marker := text.find(sign, end)) >= 0:
        start = text.rfind("\n\n", 0, max(marker - _REACH, 0)) + 1
        while marker >= 0:
            end = found if (found := text.find("\n\n", marker + 2 * _REACH)) >= 0 else len(text)
            marker = text.rfind(sign, max(end - _REACH, marker + 1), end + _REACH)
        yield text[start:end]


def _located(view: View, spans: list[_Span]) -> list[_Span]:
    if len(view.text) == len(view.source):
        return spans
    return [(*view.locate(start, end), secret) for start, end, secret in spans]


def _whole_lines(text: str, spans: list[_Span]) -> Iterator[_Span]:
    done = 0
    for start, end, secret in sorted(spans, key=itemgetter(0)):
        if end > done:
            done = found if (found := text.find("\n", end)) >= 0 else len(text)
            yield text.rfind("\n", 0, start) + 1, done, secret
