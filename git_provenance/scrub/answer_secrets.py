"""Finds the secret in an answer, when the question before it asked for one."""

from collections.abc import Iterator

from git_provenance.scrub.credential_names import credential_noun_in, name_words
from git_provenance.scrub.expected_values import (
    Odds,
    Value,
    looks_chosen,
    looks_generated,
    looks_like_secret,
    looks_opaque,
    values_in,
    values_in_line,
    whole_value,
)
from git_provenance.scrub.findings import PASSWORD, SECRET
from git_provenance.scrub.lazy_patterns import compiled, holds_any, word_set
from git_provenance.scrub.sentence_secrets import FOREIGN_KEYS, FOREIGN_PASSWORDS

_END_OF_MESSAGE = 1500  # characters; a question that waits for its answer comes last
_SHORT_ANSWER = 400
_FEW_WORDS = 6
_ONE_SENTENCE = 12  # words
_FOREIGN_PASSWORDS = FOREIGN_PASSWORDS.split("|")
_PASSWORDS = ("password", "passphrase", "passcode", *_FOREIGN_PASSWORDS)
_FOREIGN_NOUNS = (*_FOREIGN_PASSWORDS, *FOREIGN_KEYS.split("|"))
_CUES = word_set(
    """password passwords passphrase passcode key keys apikey token tokens secret secrets cred creds credential
    credentials pin pat otp verification fa mfa recovery"""
)
_MENTIONS = ("password", "passphrase", "log in ", "sign in ", "login with", "login as", " pass ", " pw ", " pwd ")
_NOUN = (
    r"(?:pass(?:word|phrase|code)|token|secret|credential|cred|pin|pat|otp|apikey"
    r"|(?:verification|2fa|mfa|one time|recovery|backup|auth\w*+|access) code"
    r"|(?<!public )(?<!cache )(?<!primary )(?<!foreign )(?<!sort )(?<!which )(?<!what )key)s?\b"
)
# In the patterns below an N stands for the noun, in a text that is otherwise in lower case.
# The noun ends what is asked for, which it does not in "the token refresh" or "the key's name".
_ENDS_PHRASE = (
    r"(?: value)?(?= ?(?:[^\w\s']|$)|\n| (?:for|of|to|and|or|so|here|from|that|do|does|did|should|shall|is|in|on|you|i"
    r"|please|when|once|below|if|as|with|before|now|again|would|can|handy)\b)"
)
_REQUEST = (
    r"\b(?:(?:what(?:'s| is| are| was)|paste|provide|send|give|share|enter|type|needs?|tell|supply|reply with"
    r"|let me (?:know|have)|you have|(?:can|could|may) i (?:have|get)|waiting for)(?: [\w'.]++){0,6}?"
    rf"|(?:which|what)(?: \w++){{0,2}}?) N{_ENDS_PHRASE}"
    r"|N[^?]{0,200}?\b(?:paste|send|share|provide|give me|enter) (?:it|that|them|the (?:value|new one))\b"
    r"|N(?: for [^\n]{1,60})?(?::|,? please\W?)\s*$|(?:^|\n|\. )(?:\w++ ){0,2}N\?"
)
_USER_AND_PASSWORD = r"(?<!\S)[a-z][a-z\d.@_-]++ / (\S++)"
_PROPERTY = r"\b(?:name|id|path|location|format|length|type|scope|arn)s? (?:of|for|to) "
_OFFER = r"(?i)\b(?:shall i|should i|want me|like me|okay to|ok to)\b"
_PROMPT_FOR_PASSWORD = r"(?im)(?:pass(?:word|phrase)|token|secret|key|pin)\b[^\n:]{0,80}+: ?\r?$"


def asks_for_secret(question: str) -> Odds:
    """SURE if the text asks for a secret, and POSSIBLE if it only speaks of one."""
    text = question[-_END_OF_MESSAGE:].lower()
    questions = " ".join(line for line in text.splitlines() if "?" in line or "\uff1f" in line)
    if _CUES.isdisjoint(name_words(text)):
        if holds_any(questions, _FOREIGN_PASSWORDS) and " the " not in questions:
            return Odds.SURE
        return Odds.POSSIBLE if holds_any(text, _FOREIGN_NOUNS) else Odds.NONE
    text = compiled(r"[*`\"_ -]+").sub(" ", text.replace("\u2019", "'"))
    text = compiled(rf"\b{_NOUN}").sub("N", text)
    if any(not compiled(_PROPERTY).search(request) for request in compiled(_REQUEST).findall(text)):
        return Odds.SURE
    return Odds.POSSIBLE


def prompts_for_secret(output: str) -> bool:
    """Whether a program has asked for a secret, as with `Password:`."""
    return bool(compiled(_PROMPT_FOR_PASSWORD).search(output[-_END_OF_MESSAGE:]))


def _may_hold_secret(question: str, answer: str) -> bool:
    """Tells most answers at a glance, which spares compiling the patterns."""
    words = [word.strip(".,:;!?()\"'`") for word in answer[:_END_OF_MESSAGE].split()]
    if len(words) <= 3 and holds_any(question[-_END_OF_MESSAGE:].lower(), _PASSWORDS):
        return True
    return (len(words) <= 3 and any(map(str.isdigit, words))) or any(map(_is_odd_word, words))


def _is_odd_word(word: str) -> bool:
    if len(word) < 6 or word.startswith(("/", "~/", "./", "http", "@")):
        return False
    has_capitals = sum(map(str.isupper, word)) >= 5 and not word.isupper()
    return has_capitals or holds_any(word, "0123456789!@#$%^&*")


def find_in_answer(question: str, answer: str) -> list[Value]:
    """The secrets in an answer. One of the choices that the question offered is none."""
    if not _may_hold_secret(question, answer):
        return []
    return [value for value in _find_asked_for(question, answer) if value.text not in question]


def _find_asked_for(question: str, answer: str) -> Iterator[Value]:
    odds = asks_for_secret(question)
    if odds is Odds.POSSIBLE:
        yield from values_in(answer, odds)
        last_sentence = question[-200:].lower().rpartition(". ")[2]
        for value in values_in_line(answer) if len(answer.split()) <= _FEW_WORDS else ():
            if looks_opaque(value.text) or (looks_chosen(value.text) and holds_any(last_sentence, _PASSWORDS)):
                yield value
    elif odds is Odds.SURE:
        wants_password = holds_any(question[-_END_OF_MESSAGE:].lower(), _PASSWORDS)
        kind = PASSWORD if wants_password else SECRET
        for line in answer[:_END_OF_MESSAGE].splitlines():
            found = values_in_line(line, kind)
            yield from (value for value in found if len(answer) <= _SHORT_ANSWER or looks_generated(value.text))
        alone = compiled(r"(?i)(?:it'?s|it is|that'?s)?\s*[`\"']?([^\s`\"']+?)[`\"']?\.?").fullmatch(answer[:200])
        if alone and (wants_password or alone[1].isdigit()) and not compiled(_OFFER).search(question[-200:]):
            yield from whole_value(alone[1], kind)


def find_beside_mention(prompt: str) -> Iterator[Value]:
    """What looks like a person's password, in a line of theirs that speaks of one, or after a user's name."""
    for line in prompt.splitlines():
        mentions = len(line) <= _SHORT_ANSWER and holds_any(line.lower(), _MENTIONS)
        if " / " in line and (login := compiled(_USER_AND_PASSWORD).search(line[:_SHORT_ANSWER])):
            yield from (value for value in values_in_line(login[1], PASSWORD) if looks_chosen(value.text))
        if mentions and any(map(_is_odd_word, line.split())):
            yield from (value for value in values_in_line(line, PASSWORD) if looks_chosen(value.text))


def find_handed_over(prompt: str) -> Iterator[Value]:
    """The first or last word of a short prompt, if the other words call it a credential."""
    words = prompt.split() if len(prompt) <= _SHORT_ANSWER else []
    if not 2 <= len(words) <= _ONE_SENTENCE:
        return
    for word, others in ((words[0], words[1:]), (words[-1], words[:-1])):
        if _is_odd_word(word) and credential_noun_in(name_words(" ".join(others))):
            yield from (value for value in values_in_line(prompt) if value.text in word and looks_opaque(value.text))
    noun, last = words[-2:]
    # After the verb "pass" comes a name such as `utf8mb4`, which seldom ends in a number.
    if noun.lower() in ("pw", "pwd", "pass") and last.isalnum() and last[-2:].isdigit() and looks_like_secret(last):
        yield Value(last, PASSWORD)
