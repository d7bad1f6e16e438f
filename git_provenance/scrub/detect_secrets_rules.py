"""Uses detect-secrets' detectors as a source of patterns.

Its scan functions are never called: they obey pragmas in the text, report only parts of a secret and can
send it to its vendor. Its patterns are slow to load and to run, so each detector has a prefilter:
a cheap pattern that matches wherever the detector does.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from git_provenance.scrub import detect_secrets_patterns
from git_provenance.scrub.findings import PASSWORD, SECRET, Finding
from git_provenance.scrub.lazy_patterns import compiled
from git_provenance.scrub.text_scan import Scan
from git_provenance.scrub.value_shapes import has_random_part, is_stand_in


class Detector(NamedTuple):
    """The prefilter is tried only on a text that passes each of the quick checks that are set."""

    plugin: str
    kind: str
    prefilter: str  # matched against the text in lower case
    in_word: str = ""  # letters that one of the text's words must hold
    in_run: str = ""  # pieces, one of which must be in one of the text's long runs
    run_shape: str = ""  # a pattern that one of those runs must match; they are far quicker to search than the text
    distinctive: bool = False  # the shape is so telling that the value need not look random


_NAMED = r"(?:key|pwd?|pass(?:word)?|token)[\"']?\]?[ =:>]++[\"']?"

_URL_LOGIN = Detector(
    "basic_auth.BasicAuthDetector", PASSWORD, r"://[^\s:/@]++:(?P<value>[^\s:/@]++)@", distinctive=True
)
DETECTORS = (
    Detector(
        "artifactory.ArtifactoryDetector",
        "Artifactory token",
        r"akc(?<![^\s=:\"]akc)(?P<value>[a-z0-9]{10,}+)",
        in_word="akc",
    ),
    Detector(
        "artifactory.ArtifactoryDetector",
        "Artifactory token",
        r"ap(?<![^\s=:\"]ap)(?P<value>[\da-f][a-z0-9]{8,}+)",
        in_word="ap",
    ),
    Detector(
        "aws.AWSKeyDetector",
        "AWS key",
        r"a(?:3t[a-z0-9]|bia|cca|kia|sia)[a-z0-9]{16}",
        in_run="A3T ABIA ACCA AKIA ASIA",
        distinctive=True,
    ),
    Detector(
        "aws.AWSKeyDetector",
        "AWS key",
        r"aws.{0,20}?(?:key|pw|pass|token).{0,28}?['\"](?P<value>[\w/+]{40})['\"]",
        in_word="aws",
        run_shape=r"\n[\w/+]{40}\n",
    ),
    Detector(
        "azure_storage_key.AzureStorageKeyDetector", "Azure secret", r"accountkey=[\w+/=]{88}", in_run="AccountKey="
    ),
    _URL_LOGIN,
    Detector(
        "cloudant.CloudantDetector",
        "Cloudant key",
        rf"cl(?:ou(?:dant)?)?[_-]?(?:api)?{_NAMED}\w{{24}}",
        in_word="cl",
        run_shape=r"[\n=:][A-Za-z0-9]{24}",
    ),
    Detector(
        "cloudant.CloudantDetector",
        "Cloudant key",
        r"@[\w-]++\.cloudant\.com",
        in_word="cloudant",
        run_shape=r":[A-Za-z0-9]{24}",
    ),
    Detector(
        "discord.DiscordBotTokenDetector",
        "Discord token",
        r"\.(?<=[\w-]{24}\.)[\w-]{6}\.(?P<value>[\w-]{27})",
        in_run=".",
        run_shape=r"\.[\w-]{6}\.[\w-]{27}",
    ),
    Detector(
        "github_token.GitHubTokenDetector", "GitHub token", r"gh[pousr]_\w{36}", in_run="ghp_ gho_ ghu_ ghs_ ghr_"
    ),
    Detector(
        "gitlab_token.GitLabTokenDetector",
        "GitLab token",
        r"gl(?:pat|dt|ft|soat|rt|cbt|imt|ptt|agent|oas)-[\w-]{20}",
        in_run="gl",
        run_shape="gl[a-z]{2,5}-",
    ),
    Detector("gitlab_token.GitLabTokenDetector", "GitLab token", r"gr1348941[\w-]{20}", in_run="GR1348941"),
    Detector(
        "ibm_cloud_iam.IbmCloudIamDetector",
        SECRET,
        _NAMED + r"(?P<value>[\w-]{44})(?![\w-])",
        run_shape=r"[\n=:][\w-]{44}(?![\w-])",
    ),
    Detector(
        "ibm_cos_hmac.IbmCosHmacDetector",
        SECRET,
        _NAMED + r"[0-9a-f]{48}(?![0-9a-f])",
        run_shape=r"[\n=:][0-9a-fA-F]{48}",
    ),
    Detector(
        "jwt.JwtTokenDetector",
        "JSON Web Token",
        r"eyj(?P<value>(?>(?:(?!eyj[\w=-])[\w=-])+))\.[\w=-]",
        in_word="eyj",
        distinctive=True,
    ),
    Detector(
        "mailchimp.MailchimpDetector", "Mailchimp key", r"-us(?<=[0-9a-z]{32}-us)\d", in_run="-us", run_shape=r"-us\d"
    ),
    Detector("npm.NpmDetector", "npm token", r"/:_authtoken=\s*+(?:npm_.|[a-f0-9-]{36})", in_word="authtoken"),
    Detector("openai.OpenAIDetector", "OpenAI key", r"t3blbkfj[a-z0-9]{20}", in_run="T3BlbkFJ"),
    Detector("pypi_token.PypiTokenDetector", "PyPI token", r"pypi-age[\w-]{70}", in_run="pypi-AgE"),
    Detector("sendgrid.SendGridDetector", "SendGrid key", r"sg\.[\w-]{22}\.[\w-]{43}", in_run="SG."),
    Detector("slack.SlackDetector", "Slack token", r"xox[abposr]-\d+-\w", in_word="xox"),
    Detector(
        "slack.SlackDetector",
        "Slack webhook",
        r"hooks\.slack\.com/services/t\w+/b\w+/(?P<value>\w+)",
        in_word="slack",
    ),
    Detector(
        "softlayer.SoftlayerDetector",
        SECRET,
        rf"s(?:(?:l|oftlayer)[_-]?(?:api)?[_-]?{_NAMED}|oap/v3(?:.1)?/)\w{{64}}",
        run_shape=r"[\n=:/][A-Za-z0-9]{64}",
    ),
    Detector("square_oauth.SquareOAuthDetector", "Square token", r"sq0csp-[\w\\-]{43}", in_run="sq0csp-"),
    Detector("stripe.StripeDetector", "Stripe key", r"k_live_\w{24}", in_run="k_live_"),
    Detector(
        "telegram_token.TelegramBotTokenDetector",
        "Telegram token",
        r":(?<=\d{8}:)(?P<value>[\w-]{35})",
        in_run=":",
        run_shape=r":(?<=\d{8}:)[\w-]{35}",
    ),
)
# Detectors left out, and why.
UNUSED = {
    "Base64HighEntropyString": "randomness alone marks hashes and ids; nearby_words.py asks for a word close by",
    "HexHighEntropyString": "most of what it finds are commit hashes",
    "IPPublicDetector": "an address is not a credential",
    "KeywordDetector": "quadratic, and assignments.py finds more",
    "PrivateKeyDetector": "finds only the header, where private_keys.py finds the body",
    "TwilioKeyDetector": "matches account and key ids, not secrets",
}
KINDS = tuple(detector.kind for detector in DETECTORS)
PLUGINS = tuple(dict.fromkeys(detector.plugin for detector in DETECTORS))
_BY_RUN = [detector for detector in DETECTORS if detector.in_run or detector.run_shape]
_RUN_CUES = [(cue, detector) for detector in _BY_RUN for cue in detector.in_run.split() or [""]]
_BY_WORD = [detector for detector in DETECTORS if detector.in_word and detector not in _BY_RUN]
_REACH = 160  # several stock patterns are quadratic or worse, so they see only this much around a prefilter's match


@cache
def _pattern_sources() -> detect_secrets_patterns.Sources:
    return detect_secrets_patterns.load_patterns(PLUGINS)


@cache
def plugin_patterns(plugin: str) -> list[re.Pattern[str]]:
    return [re.compile(source, flags) for source, flags in _pattern_sources()[plugin]]


@lru_cache(maxsize=256)
def _matched_values(plugin: str, window: str) -> tuple[str, ...]:
    """What a detector matches. A group is the secret only if it is long: some hold just the prefix."""
    window = compiled(r" {2,}").sub(" ", window)  # the IBM patterns are cubic in a run of spaces
    found: list[str] = []
    for pattern in plugin_patterns(plugin):
        for match in pattern.finditer(window):
            inner = pattern.groups and match[1] and (len(match[1]) >= 20 or match[0].startswith("://"))
            found += match[1 if inner else 0].strip(' \t\r\n=:"').split()[:1]
    return tuple(dict.fromkeys(found))


def _run_detector(detector: Detector, scan: Scan) -> Iterator[Finding]:
    text, done, seen = scan.text, 0, set()
    while hit := compiled(detector.prefilter).search(scan.folded, done):
        done = hit.end()
        value = text[hit.start("value") : hit.end("value")] if hit.lastgroup else ""
        if value and (len(value) < 8 or not has_random_part(value) or is_stand_in(value)):
            continue  # not worth the import; our own rules judge what people chose
        left = max(hit.start() - _REACH, 0)
        right = min(hit.end(), hit.start() + 8000) + _REACH
        for value in _matched_values(detector.plugin, text[left:right]):
            start = text.find(value, max(left, hit.start() - len(value) - 1), right)
            if start < 0:
                start = text.find(value, left, right)
            if start < 0 or start > hit.end():
                continue
            if (start, value) in seen:  # the windows of neighbours overlap
                continue
            seen.add((start, value))
            # Stock patterns often stop short of the token's end.
            rest = compiled(r"(?>(?:[\w-]|\.(?=[\w-]{16}))*)").match(text, start + len(value))
            end = rest.end() if rest else start + len(value)
            done = max(done, end)
            if _is_real_secret(detector, text, start, end):
                yield Finding(start + _public_prefix_length(text, start), end, detector.kind)
            if end > right:
                break


def _public_prefix_length(text: str, start: int) -> int:
    public = compiled(r"https://[^/]+/services/|AccountKey=").match(text, start)
    return len(public[0]) if public else 0


def _is_real_secret(detector: Detector, text: str, start: int, end: int) -> bool:
    value = text[start:end]
    if detector.distinctive:
        in_blob = detector.kind == "AWS key" and len(value) > 24
        return len(value) >= 12 and not in_blob and not compiled(r"(?i)x{8}").search(value)
    return len(value) >= 16 and has_random_part(value)


def likely_detectors(scan: Scan) -> list[Detector]:
    """The detectors whose prefilters are worth a try."""
    found = [detector for detector in _BY_WORD if detector.in_word in scan.vocabulary]
    if "@" in scan.text and "://" in scan.text:
        found.append(_URL_LOGIN)
    if scan.runs:
        runs = "\n".join(["", *{scan.text[start:end] for start, end in scan.runs}, ""])
        for detector in dict.fromkeys(detector for cue, detector in _RUN_CUES if cue in runs):
            if detector.in_word in scan.vocabulary and compiled(detector.run_shape).search(runs):
                found.append(detector)
    return found


def find_by_detectors(scan: Scan) -> Iterator[Finding]:
    for detector in likely_detectors(scan):
        yield from _run_detector(detector, scan)
