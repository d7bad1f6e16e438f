"""Finds card numbers, IBANs and US social security numbers."""

from collections.abc import Iterator

from git_provenance.scrub.findings import Finding
from git_provenance.scrub.lazy_patterns import compiled, word_set
from git_provenance.scrub.text_scan import Scan

CARD, IBAN, SSN = KINDS = ("card number", "IBAN", "social security number")

# A table for `bytes.translate`. A plain search in a text's shape tells whether a pattern need be run.
_SHAPE = bytes(
    ord("0" if sign.isdigit() else "A" if sign.isupper() else "a" if sign.islower() else " ")
    for sign in bytes(range(256)).decode("ascii", "replace")
)
_CARD_SHAPES = (b" 00000000000000", b" 0000 0000 0000 0000", b" 0000 000000 0000")
_CARD = (
    r"(?<![\w/+#-])(?<!\d\.)(?:[2-6]\d{13,18}+|[2-6]\d{3}([ -])(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5}+))(?![\w-]|\.\d)"
)
_ISSUED = (
    r"4\d{15}|(?:5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720)\d{12}"  # Visa, Mastercard
    r"|3[47]\d{13}|3(?:0[0-5]|[689]\d)\d{11}|35(?:2[89]|[3-8]\d)\d{12}"  # American Express, Diners, JCB
    r"|(?:6011|64[4-9]\d|65\d\d|62\d\d)\d{12}(?:\d{3})?"  # Discover, UnionPay
)
# Payment providers publish these for tests, and it matters to a reader which one was used.
_TEST_CARDS = word_set(
    """4012888888881881 4000056655665556 5200828282828210 2223003122003222 378282246310005 371449635398431
    378734493671000 6011000990139424 30569309025904 38520000023237 3566002020360505 3530111333300000"""
)
_ID_LABEL = r"(?:id|seed|nonce|time|stamp|size|bytes|count|offset|hash|order|run|job|trace|inode)s?\W{1,4}$"
_IBAN = r"[A-Z]{2}\d\d(?:[A-Z\d]{11,30}+|(?: [A-Z\d]{4}){2,7}(?: [A-Z\d]{1,3})?)\b"
_IBAN_COUNTRIES = {
    15: "NO",
    16: "BE",
    18: "DK FI FK FO GL NL SD",
    19: "MK SI",
    20: "AT BA EE KZ LT LU MN XK",
    21: "CH HR LI LV",
    22: "BG BH CR DE GB GE IE ME RS VA",
    23: "AE GI IL IQ OM SO TL",
    24: "AD CZ ES MD PK RO SA SE SK TN VG",
    25: "LY PT ST",
    26: "IS TR",
    27: "BI DJ FR GR IT MC MR SM",
    28: "AL AZ BY CY DO GT HU LB NI PL SV",
    29: "BR EG PS QA UA",
    30: "JO KW MU YE",
    31: "MT SC",
    32: "LC",
    33: "RU",
}
_IBAN_LENGTHS = {country: length for length, countries in _IBAN_COUNTRIES.items() for country in countries.split()}
_SSN = r"(?<![\w.-])(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}(?![\w-]|\.\d)"
_NAMED_SSN = r"(?:ssn|social.?security)[^\d\n]{0,24}+(\d{3}[ -]?\d\d[ -]?\d{4})(?!\d)"


def find_personal_numbers(scan: Scan) -> Iterator[Finding]:
    shape = b" " + scan.text.encode("ascii", "replace").translate(_SHAPE)  # the offset of a space is that of its word
    if b" AA00" in shape:
        yield from _find_ibans(scan.text, shape)
    if b"0000" not in shape:
        return
    for card_shape in _CARD_SHAPES:
        for at in _places(card_shape, shape):
            if scan.text[at] in "23456" and (match := compiled(_CARD).match(scan.text, at)):
                is_id = not match[1] and compiled(_ID_LABEL).search(scan.folded[max(at - 16, 0) : at])
                if not is_id and _is_card(match[0].replace(" ", "").replace("-", "")):
                    yield Finding(*match.span(), CARD)
    for at in _places(b" 000 00 0000", shape):
        if match := compiled(_SSN).match(scan.text, at):
            yield Finding(*match.span(), SSN)
    if "ssn" in scan.vocabulary or "social" in scan.vocabulary:
        for match in compiled(r"(?<![a-z])" + _NAMED_SSN).finditer(scan.folded):
            yield Finding(*match.span(1), SSN)


def _places(part: bytes, shape: bytes) -> Iterator[int]:
    at = -1
    while (at := shape.find(part, at + 1)) >= 0:
        yield at


def _is_card(digits: str) -> bool:
    is_for_tests = digits in _TEST_CARDS or len(set(digits)) <= 3 or "000000" in digits or "111111" in digits
    if is_for_tests or not compiled(_ISSUED).fullmatch(digits):
        return False
    doubled = (sum(divmod(2 * int(digit), 10)) for digit in digits[-2::-2])
    return (sum(map(int, digits[::-2])) + sum(doubled)) % 10 == 0  # Luhn's check


def _find_ibans(text: str, shape: bytes) -> Iterator[Finding]:
    for at in _places(b" AA00", shape):
        length = _IBAN_LENGTHS.get(text[at : at + 2], 0)
        if length and (match := compiled(_IBAN).match(text, at)):
            written = match[0][: length + (length - 1) // 4] if " " in match[0] else match[0]
            iban = written.replace(" ", "")
            if len(iban) == length and int("".join(str(int(sign, 36)) for sign in iban[4:] + iban[:4])) % 97 == 1:
                yield Finding(at, at + len(written), IBAN)
