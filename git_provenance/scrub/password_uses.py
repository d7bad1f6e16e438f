"""Finds a literal that looks like a password where one is used: in a keyed call, an assertion or a login."""

from collections.abc import Iterator

from git_provenance.scrub.credential_names import names_credential
from git_provenance.scrub.expected_values import is_unmistakable, looks_chosen, looks_like_secret
from git_provenance.scrub.findings import PASSWORD, SECRET, Finding
from git_provenance.scrub.lazy_patterns import compiled, holds_any
from git_provenance.scrub.text_scan import Scan

# Calls that take a key, and calls that take a password, by a part of their name.
_KEY_CALLS = tuple("jwt hmac crypt cipher fernet signwith signedstring signer cookieparser cookiestore".split())
_PASSWORD_CALLS = tuple(
    "password hash argon pbkdf serializer connect login signin auth user wifi sequelize keystore".split()
)
_CALL = r"[\w.:]{0,30}+\(([^\n]{0,200}+(?:(?<=[(,])\n[^\n]{0,200}+){0,4})"
_LITERAL_ARGUMENT = r"(?:^|[(,])\s*+b?[\"']([^\s\"']{8,128}+)[\"'](?!\s?:)"
_FAILURE_CUES = ("assertionerror", "e   ", "received", "got:", 'got "', "actual", "but was", "left:")
_COMPARISON = r"(?:assert|expect|require\.|should)[^\n]{0,160}+"
_QUOTED = r"[\"'<`]([^\s\"'<>`]{8,128}+)[\"'>`]"
_NEAR = 300  # characters between an assertion and the values that failed it
_LOGIN_CUES = ("log in", "login", "logged in", "log into", "logging in", "sign in", "signed in", "creds", "credentials")
_USER_AND_PASSWORD = (
    r"[^\n.]{0,60}?(?: with| as| using| is| are|:) ++`?[\w.@+-]{2,60}+`?"
    r"(?: ?/ ?|:|,? (?:and|with) |, )`?([^\s`]{6,64}+)"
)
_ACCOUNTS = ("admin", "root")
_AFTER_ACCOUNT = r"(?: / |:|[\"']?: [\"'])([^\s\"'`]{8,64}+)"


def find_where_used(scan: Scan) -> Iterator[Finding]:
    if "(" in scan.text:
        yield from _find_in_calls(scan)
    yield from _find_after_accounts(scan)
    if "K" in scan.marked and holds_any(scan.vocabulary, ("assert", "expect")):
        yield from _find_in_failures(scan)
    if holds_any(scan.vocabulary, ("log", "sign", "cred")):
        yield from _find_in_logins(scan)


def _ends_of(cue: str, text: str) -> Iterator[int]:
    end = 0
    while (start := text.find(cue, end)) >= 0:
        end = start + len(cue)
        yield end


def _find_in_calls(scan: Scan) -> Iterator[Finding]:
    for name in filter(scan.vocabulary.__contains__, _KEY_CALLS + _PASSWORD_CALLS):
        counts = is_unmistakable if name in _KEY_CALLS else looks_chosen
        for end in _ends_of(name, scan.folded):
            if call := compiled(_CALL).match(scan.text, end):
                for literal in compiled(_LITERAL_ARGUMENT).finditer(call[1]):
                    if counts(literal[1]) and not (name == "user" and literal.start() == 0):  # a user's name
                        yield Finding(call.start(1) + literal.start(1), call.start(1) + literal.end(1), SECRET)


def _find_in_failures(scan: Scan) -> Iterator[Finding]:
    """The values that a test runner shows when an assertion about a credential fails."""
    if not holds_any(scan.folded, _FAILURE_CUES):
        return
    text, done = scan.text, 0
    for comparison in compiled(_COMPARISON).finditer(scan.folded):
        start, end = comparison.span()
        if "K" not in scan.marked[start:end] or not any(map(names_credential, _compared_names(text[start:end]))):
            continue
        for value in compiled(_QUOTED).finditer(text, max(start - _NEAR, done), end + _NEAR):
            done = value.end()
            lead = scan.folded[max(value.start() - 80, 0) : value.start()].rpartition("\n")[2]
            if holds_any(lead, _FAILURE_CUES) and is_unmistakable(value[1]):
                yield Finding(*value.span(1), SECRET)


def _compared_names(assertion: str) -> list[str]:
    return compiled(r"(\w++)[\"'\])]{0,3}+(?: ?[!=]=|,|\.to| *$)").findall(assertion)


def _find_in_logins(scan: Scan) -> Iterator[Finding]:
    for cue in _LOGIN_CUES:
        for end in _ends_of(cue, scan.folded):
            if scan.folded[end : end + 1] in " :" and (login := compiled(_USER_AND_PASSWORD).match(scan.text, end)):
                value = login[1].rstrip(".,;)")
                after_slash = "/" in scan.text[login.start(1) - 2 : login.start(1)]
                if looks_chosen(value) or (after_slash and value.isalnum() and looks_like_secret(value)):
                    yield Finding(login.start(1), login.start(1) + len(value), PASSWORD)


def _find_after_accounts(scan: Scan) -> Iterator[Finding]:
    for account in filter(scan.vocabulary.__contains__, _ACCOUNTS):
        for end in _ends_of(account, scan.folded):
            if scan.text.startswith((" /", ":", '":', "':"), end):
                login = compiled(_AFTER_ACCOUNT).match(scan.text, end)
                if login and looks_chosen(value := login[1].rstrip(".,;)")):
                    yield Finding(login.start(1), login.start(1) + len(value), PASSWORD)
