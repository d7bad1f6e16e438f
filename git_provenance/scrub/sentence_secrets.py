"""Finds secrets that a sentence hands over: "the password is …", "use … as the token"."""

from collections.abc import Iterator

from git_provenance.scrub.assignments import read_value
from git_provenance.scrub.credential_names import kind_and_need
from git_provenance.scrub.findings import PASSWORD, SECRET, Finding
from git_provenance.scrub.lazy_patterns import compiled, holds_any
from git_provenance.scrub.text_scan import Scan
from git_provenance.scrub.value_shapes import Need, is_code, is_term, judge_value

_NOUN = r"(?:p(?:ass(?:word|phrase|code|wd)?|wd?|at|in)|token|key|secret|cred(?:ential)?s?)"
_NOUNS = frozenset(
    b"""password passphrase passcode passwd pass pwd pw pat pin token key apikey secret cred creds credential
    credentials login log""".split()
)
_ABOUT = r"(?: (?:for|of|on|in|at|to|from|i|we|you|that|which)(?: [^\s]{0,39}[^\s.,;:]){1,6}?)?"
_VERB = (
    r"(?:'s|(?: (?:has|have|been|was|is|should|will|must|now|got)){0,3}"
    r"(?: (?:is|are|was|be|to|now|(?:set|changed|reset|rotated"
    r"|updated) to|reads|equals|here|below|again|-+>?|\?))"
    r"(?: (?:now|still|just|actually|currently|this))?[:,]?|:)"
)
_NOUN_THEN_VALUE = rf"(K[a-z]{{1,10}}+)\b[*`]{{0,2}}({_ABOUT}){_VERB}\s{{1,8}}+(?:```\w*\s{{1,8}}+)?(?=\S{{4}})"
_VALUE_THEN_NOUN = (
    r" (?:as|is|for) (?:the|my|our|your|an?|its|their) ("
    rf"(?:[\w-]{{1,20}}+ ){{0,3}}?{_NOUN})\b(?! [a-z]{{2,}}+ ?[.:(])"
)
_LOGIN_NOUNS = {"cred(?:ential)?s": ("creds", "credentials"), "log ?in": ("login", "log in")}  # with their cues
_USER_THEN_PASSWORD = r"(?: (?:are|is|with|as)|:){1,2} +`?[\w.@-]{2,40}+`?(?: ?/ ?|:)"
_PASSWORD_OF_WORDS = (
    r"pass(?:word|phrase)(?: is:?|:) ([a-z]{3,12}(?:(?: [a-z]{3,12}){3,11}|(?:-[a-z]{3,12}){3,11})"
    r"|(?<=is )[a-z]{6,20})(?=\.?[ \t]*+(?:\r?\n|$))"
)
# "The password is …" is most often followed by a description.
_DESCRIPTION = (
    r"\b(?:and|for|with|but|from|when|that|was|are|has|too|very|only|before|after)\b|^\w+(?:ed"
    r"|ing|le|ive|ct|nt|ous|al|ly|ry|ss|id|ate|wn|en|rt|re|ic|xt|lt|ay|ve|er)$"
)
_WORTH_READING = r"[\"']|\S{0,40}?(?:[\d!@#$%^&]|[a-z][A-Z])|\S{16}"

# Words for password, then for key or token, in other languages.
FOREIGN_PASSWORDS = (
    "passwort|kennwort|mot de passe|contraseña|contrasena|senha|wachtwoord|lösenord|losenord|passord|adgangskode"
    "|salasana|hasło|haslo|heslo|jelszó|jelszo|parola|şifre|sifre|kata sandi|mật khẩu|пароль"
    "|密码|密碼|口令|パスワード|비밀번호|암호|पासवर्ड|كلمة المرور|סיסמה"
)
FOREIGN_KEYS = "schlüssel|clé|clave|chave|chiave|jeton|sleutel|ключ|токен|密钥|秘钥|令牌|トークン|キー|토큰"
_FOREIGN_NOUNS = f"{FOREIGN_PASSWORDS}|{FOREIGN_KEYS}".split("|")
_BORROWED = r"(?:password|token|key)(?= (?:ist|lautet|est|es|é|è|är)[ :]| ?[是为は])"
_BORROWED_CUE = r"K(?:assword|oken|ey)(?: (?:ist|lautet|es)| ?\?)"  # as it looks in `Scan.marked`
_FOREIGN_WORDS = frozenset(
    b"""passwort kennwort passe contrasena senha wachtwoord losenord passord adgangskode salasana haslo heslo
    parola sifre sandi clave chave chiave jeton sleutel ist lautet est es""".split()
)
# The bytes of UTF-8 that begin no letter beyond ASCII. Arrows, dashes and emoji are among them.
_NO_LETTER = bytes([*range(0xC3), 0xE2, 0xEF, 0xF0])
_FOREIGN_JOIN = (
    r"(?=[^!-~]{0,24}+[!-~])(?u:(?>(?:[^\W\d_A-Za-z]{1,12}+"
    r"|[\s:=\uff1a\u2014\u300c\"'`]{1,4}+|(?<=\s)[^\W\d_]{1,14}+(?=[\s:])){1,14}))"
)
_FOREIGN = rf"({FOREIGN_PASSWORDS}|{FOREIGN_KEYS}|{_BORROWED}){_FOREIGN_JOIN}([!-~]{{6,}}+)"


def _judge_literal_at(text: str, at: int, kind: str, need: Need) -> Finding | None:
    value, start, _ = read_value(text, at)
    if is_code(value) or is_term(value):
        return None
    return judge_value(value, start, kind, need)


def _find_in_english(scan: Scan) -> Iterator[Finding | None]:
    text, folded, done = scan.text, scan.folded, 0
    for match in compiled(_NOUN_THEN_VALUE).finditer(scan.marked):
        if match.end() < done or not compiled(_WORTH_READING).match(text, match.end()):
            continue
        name = " ".join(folded[max(match.start() - 20, 0) : match.end(1)].split()[-2:])
        if wanted := kind_and_need(name):
            kind, need = wanted
            if kind == PASSWORD and text[match.end()] in "\"'" and not match[2] and " is" in match[0]:
                need = Need.ANY
            elif name.endswith(("pass", "pin", "pat", "auth")) and (match[2] or " is" not in match[0]):
                need = Need.OPAQUE
            if found := _judge_literal_at(text, match.end(), kind, need):
                done = found.end
                yield found
    for match in compiled(_VALUE_THEN_NOUN).finditer(folded):
        before = text[max(match.start() - 300, 0) : match.start()].rsplit(None, 1)
        if before and len(before[-1]) >= 6 and (wanted := kind_and_need(match[1])):
            yield _judge_literal_at(text, match.start() - len(before[-1]), *wanted)
    for noun, cues in _LOGIN_NOUNS.items():
        for match in compiled(noun + _USER_THEN_PASSWORD).finditer(folded) if holds_any(folded, cues) else ():
            yield _judge_literal_at(text, match.end(), PASSWORD, Need.MIXED)
    for match in compiled(_PASSWORD_OF_WORDS).finditer(folded) if scan.names_password else ():
        if not compiled(_DESCRIPTION).search(match[1]):
            yield judge_value(text[match.start(1) : match.end(1)], match.start(1), PASSWORD)


def _foreign_starts(scan: Scan, lower: str) -> Iterator[int]:
    """Where `_FOREIGN` may match. A search for it would take longer than all other rules together."""
    yield from (match.start() for match in compiled(_BORROWED_CUE).finditer(scan.marked))
    for noun in _FOREIGN_NOUNS:
        # A search for one word among the text's words, or for one rare letter, is quicker than one for the noun.
        may_occur = noun.rpartition(" ")[2] in scan.vocabulary if noun.isascii() else max(noun) in lower
        if may_occur:
            at = -1
            while (at := lower.find(noun, at + 1)) >= 0:
                yield at


def _find_in_other_languages(scan: Scan) -> Iterator[Finding | None]:
    # Folding with lower() is quick, and keeps offsets once the dotted capital I is out of the way.
    lower = scan.text.replace("\u0130", "i").lower()
    done = 0
    for at in sorted(_foreign_starts(scan, lower)):
        if at < done or not (match := compiled(_FOREIGN).match(lower, at)):
            continue
        done = match.end()
        value = scan.text[match.start(2) : match.end(2)].rstrip(".,;\"'`)")
        if is_code(value) or is_term(value):
            continue
        if match[1] == "password" or compiled(FOREIGN_PASSWORDS).fullmatch(match[1]):
            yield judge_value(value, match.start(2), PASSWORD, Need.MIXED)
        else:
            yield judge_value(value, match.start(2), SECRET, Need.OPAQUE)


def find_in_sentences(scan: Scan) -> Iterator[Finding]:
    if not scan.words.isdisjoint(_NOUNS):
        yield from filter(None, _find_in_english(scan))
    letters = not scan.text.isascii() and scan.text.encode(errors="replace").translate(None, _NO_LETTER)
    if letters or not scan.words.isdisjoint(_FOREIGN_WORDS):
        yield from filter(None, _find_in_other_languages(scan))
