"""Collects what the rules find, and replaces it everywhere."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from operator import itemgetter
from pathlib import Path

from git_provenance.core.settings import Settings
from git_provenance.scrub import (
    assignments,
    base64_blobs,
    detect_secrets_rules,
    fingerprints,
    nearby_words,
    password_uses,
    personal_numbers,
    private_keys,
    private_tags,
    secret_places,
    sentence_secrets,
    table_columns,
    token_shapes,
)
from git_provenance.scrub.emails import find_emails
from git_provenance.scrub.findings import EMAIL, MASK, PASSWORD, PRIVATE_KEY, SECRET, Finding
from git_provenance.scrub.home_folders import HomeFolders
from git_provenance.scrub.known_secrets import KnownSecrets, Secret
from git_provenance.scrub.lazy_patterns import compiled
from git_provenance.scrub.local_secrets import find_local_secrets
from git_provenance.scrub.secret_file_values import find_values
from git_provenance.scrub.team_patterns import TeamPatterns
from git_provenance.scrub.text_scan import Scan
from git_provenance.scrub.unescaped_text import UnescapedText
from git_provenance.scrub.value_shapes import judge_value

_Span = tuple[int, int, Secret]

# The rules that can name a vendor come first, since a value keeps the kind that it is first found as.
_RULES = (
    private_tags.find_private_text,
    private_keys.find_private_keys,
    token_shapes.find_tokens,
    detect_secrets_rules.find_by_detectors,
    secret_places.find_by_place,
    assignments.find_assigned,
    sentence_secrets.find_in_sentences,
    table_columns.find_under_headings,
    nearby_words.find_near_words,
    password_uses.find_where_used,
    base64_blobs.find_in_base64,
    personal_numbers.find_personal_numbers,
    find_emails,
)
_KINDS = frozenset(
    {
        EMAIL,
        PASSWORD,
        PRIVATE_KEY,
        SECRET,
        fingerprints.KIND,
        *private_tags.KINDS,
        *token_shapes.KINDS,
        *detect_secrets_rules.KINDS,
        *secret_places.KINDS,
        *personal_numbers.KINDS,
    }
)
# Ordinary text settles in up to three rounds. In a chain such as `pw=pw=pw=…` each round uncovers one more value.
_EXACT_ROUNDS = 4
_ROUNDS = 8
_REACH = 2000  # characters; no rule looks further for its context, except within a paragraph
_VAGUE_KINDS = (SECRET, PASSWORD)


class Scrubber:
    """Learns the secrets of one session, then removes them from any of its texts.

    `patterns` maps a kind to a regular expression whose first group, or whole match, is a secret.
    `state` is the clone's own directory, which holds the fingerprints of purged strings.
    The values in the secret files of `work_trees`, and those of secret-named `variables`, are removed too.
    """

    def __init__(
        self,
        patterns: Mapping[str, str] = {},
        home: str = "",
        state: Path | None = None,
        work_trees: Iterable[str] = (),
        variables: Mapping[str, str] = {},
    ) -> None:
        self._work_trees, self._variables = work_trees, variables
        self._team = TeamPatterns(patterns)
        markers = [f"[REDACTED:{kind}]" for kind in (*_KINDS, *patterns)]
        self._masks = {marker: MASK * len(marker) for marker in markers}
        self._homes = HomeFolders(home)
        self.known = KnownSecrets()
        self._purged = fingerprints.Fingerprints(state)
        self._found: dict[str, list[_Span]] = {}  # what the rules found in each text
        self._replaced: dict[str, str] = {}  # the kind of each value that was replaced
        self._last_unescaped = ("", UnescapedText(""))
        self._clean: dict[str, tuple[int, str]] = {}  # a text's result, and how many secrets were known for it

    @classmethod
    def of(cls, policy: Settings) -> "Scrubber":
        """For this user, under these settings."""
        return cls(policy.secrets, os.path.expanduser("~"), policy.state, policy.work_trees, os.environ)

    @cached_property
    def _local(self) -> KnownSecrets:
        """Apart from `known`, of which others keep a note: a session's secrets outlast a change to .env."""
        return find_local_secrets(self._work_trees, self._variables)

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
            unescaped = self._unescaped(text)
            findings = self._team.find(unescaped.text) + _apply_rules(unescaped.text)
            self._found[text] = self._remember_findings(unescaped, findings)

    def _learn_after_replacing(self, text: str, sign: str) -> None:
        """Spares a long text a second full search: our rules can find more only near the `sign` that was put in."""
        if len(text) > 8 * _REACH and text not in self._found:
            unescaped = self._unescaped(text)
            if not any(map(_has_secret, _paragraphs_around(sign, unescaped.text))):
                self._found[text] = self._remember_findings(unescaped, self._team.find(unescaped.text))

    def learn_secret_file(self, text: str) -> None:
        """Learn the body of a file such as .env, where a value is suspect whatever its name."""
        self.learn(text)
        unescaped = self._unescaped(text)
        self._remember_findings(unescaped, list(find_values(unescaped.text)))

    def learn_in_place(self, text: str, secret: Secret) -> None:
        """Remove a value from this text alone, since elsewhere it could be an ordinary word."""
        self.learn(text)
        self._clean.pop(text, None)
        for word in re.finditer(rf"(?:(?<!\w)|(?<=\\n)){re.escape(secret.value)}(?!\w)", text):
            self._found[text].append((word.start(), word.end(), secret))

    def scrub(self, text: str) -> str:
        """Replace secrets and e-mail addresses by markers, and home directories by `~`."""
        known_then, clean = self._clean.get(text, (-1, ""))
        known_now = len(self.known)
        if known_then != known_now:
            clean = self._scrub_until_stable(text)
            self._clean[text] = known_now, clean
        return clean

    def _scrub_until_stable(self, text: str) -> str:
        # A replacement changes its neighbours' context. Going on until nothing changes makes this idempotent.
        for round_number in range(_ROUNDS):
            self.learn(text)
            spans = self._found[text] + self._find_known(text) + self._find_purged(text)
            if spans:
                text = self._replace(text, spans if round_number < _EXACT_ROUNDS else _widen_to_lines(text, spans))
                self._learn_after_replacing(text, MASK)
            elif (short := self._homes.shorten(text)) != text:
                text = short
                self._learn_after_replacing(text, "~")
            else:
                return text
        return self._replace(text, [(0, len(text), Secret(text, SECRET))])

    def _unescaped(self, text: str) -> UnescapedText:
        if text is not self._last_unescaped[0]:
            self._last_unescaped = text, UnescapedText(self._mask_markers(text))
        return self._last_unescaped[1]

    def _mask_markers(self, text: str) -> str:
        """Hide our own markers from the rules. A marker of any other kind is text like the rest."""
        if "[REDACTED:" not in text:
            return text
        pieces = compiled(r"(\[REDACTED:[^\[\]]{1,60}+\])").split(text)
        markers = pieces[1::2]
        pieces[1::2] = map(self._masks.get, markers, markers)
        return "".join(pieces)

    def _remember_findings(self, unescaped: UnescapedText, findings: list[Finding]) -> list[_Span]:
        if not findings:
            return []
        spans: list[_Span] = []
        secrets: dict[tuple[str, str, bool], Secret | None] = {}
        for start, end, kind, spread in dict.fromkeys(findings):
            if (key := (unescaped.text[start:end], kind, spread)) not in secrets:
                secrets[key] = self._remember_value(*key)
            if secret := secrets[key]:
                spans.append((start, end, secret))
        return _spans_in_source(unescaped, spans)

    def _remember_value(self, value: str, kind: str, spread: bool) -> Secret | None:
        if not value.strip(MASK):
            return None
        if spread and MASK not in value and value not in self.known:
            self.known.add(Secret(value, kind))
            inner = secret_places.basic_password(value)
            if inner and (found := judge_value(inner, 0, PASSWORD)) and found.spread:
                self.known.add(Secret(inner, PASSWORD))
        return Secret(value, kind)

    def _find_known(self, text: str) -> list[_Span]:
        spans: list[_Span] = []
        for secrets in filter(None, (self.known, self._local)):
            unescaped = self._unescaped(text)
            spans += _spans_in_source(unescaped, list(secrets.find(unescaped.text)))
            if unescaped.text != unescaped.source:  # what looked like an escape may be part of a secret
                spans += secrets.find(unescaped.source)
        return spans

    def _find_purged(self, text: str) -> list[_Span]:
        if not self._purged:
            return []
        unescaped = self._unescaped(text)
        places = [unescaped.locate(start, end) for start, end in self._purged.find(unescaped.text)]
        if unescaped.text != unescaped.source:
            places += self._purged.find(unescaped.source)
        return [(start, end, Secret(text[start:end], fingerprints.KIND)) for start, end in places]

    def _replace(self, text: str, spans: Iterable[_Span]) -> str:
        # Overlapping spans merge. The first, longest and most exactly named one names the marker.
        best: dict[int, _Span] = {}
        for span in spans:
            rival = best.setdefault(span[0], span)
            if _rank(span) > _rank(rival):
                best[span[0]] = span
        pieces: list[str] = []
        done = 0
        for start, end, (value, kind) in sorted(best.values()):
            if start >= done:
                pieces += text[done:start], "[REDACTED:", self._replaced.setdefault(value, kind), "]"
            if end > done:
                done = end
        return "".join([*pieces, text[done:]])


def _rank(span: _Span) -> tuple[int, bool]:
    """Of two spans with one start, the longer wins, and then the one whose kind says more."""
    _, end, secret = span
    return end, secret.kind not in _VAGUE_KINDS


def _apply_rules(text: str) -> list[Finding]:
    scan = Scan(text)
    return [finding for rule in _RULES for finding in rule(scan)]


def _has_secret(text: str) -> bool:
    return any(text[start:end].strip(MASK) for start, end, _, _ in _apply_rules(text))


def _paragraphs_around(sign: str, text: str) -> Iterator[str]:
    """Whole paragraphs, since the rules for a table or a key read on to its end."""
    end = 0
    while (marker := text.find(sign, end)) >= 0:
        start = text.rfind("\n\n", 0, max(marker - _REACH, 0)) + 1
        while marker >= 0:
            end = _find_or_end(text, "\n\n", marker + 2 * _REACH)
            marker = text.rfind(sign, max(end - _REACH, marker + 1), end + _REACH)
        yield text[start:end]


def _find_or_end(text: str, separator: str, start: int) -> int:
    at = text.find(separator, start)
    return at if at >= 0 else len(text)


def _spans_in_source(unescaped: UnescapedText, spans: list[_Span]) -> list[_Span]:
    if len(unescaped.text) == len(unescaped.source):
        return spans
    return [(*unescaped.locate(start, end), secret) for start, end, secret in spans]


def _widen_to_lines(text: str, spans: list[_Span]) -> Iterator[_Span]:
    done = 0
    for start, end, secret in sorted(spans, key=itemgetter(0)):
        if end > done:
            done = _find_or_end(text, "\n", end)
            yield text.rfind("\n", 0, start) + 1, done, secret
