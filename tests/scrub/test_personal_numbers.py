import re
import string

import pytest
from scrub.dummies import chars

from git_provenance.scrub.scrubber import Scrubber


def card(prefix, length=16, off_by=0):
    digits = prefix + chars(length - len(prefix) - 1, string.digits)
    total = sum(sum(divmod(int(digit) * (2 - n % 2), 10)) for n, digit in enumerate(reversed(digits)))
    return digits + str((off_by - total) % 10)


def iban(country, account, off_by=0):
    number = int("".join(str(int(sign, 36)) for sign in f"{account}{country}00"))
    return f"{country}{98 - number % 97 + off_by:02}{account}"


def grouped(number, separator=" "):
    return separator.join(re.findall(".{1,4}", number))


AMEX = card("37", 15)
SSN = "-".join(("412", "37", "5861"))


@pytest.mark.parametrize(
    ("number", "kind"),
    [
        *((card(prefix), "card number") for prefix in ("4", "53", "2301", "6011", "3540")),
        (grouped(card("4")), "card number"),
        (grouped(card("51"), "-"), "card number"),
        (f"{AMEX[:4]} {AMEX[4:10]} {AMEX[10:]}", "card number"),
        (iban("DE", chars(18, string.digits)), "IBAN"),
        (grouped(iban("GB", "SHOP" + chars(14, string.digits))), "IBAN"),
        (grouped(iban("BE", chars(12, string.digits))), "IBAN"),
        (SSN, "social security number"),
    ],
)
@pytest.mark.parametrize("frame", ["{}", "It was {}.", '{{"to": "{}"}}', "7,{},EUR", "{} EUR 12"])
def test_a_personal_number_is_removed(number, kind, frame):
    assert Scrubber().scrub(frame.format(number)) == frame.format(f"[REDACTED:{kind}]")


def test_nine_digits_are_removed_where_they_are_named():
    assert Scrubber().scrub(f"ssn: {SSN.replace('-', '')}") == "ssn: [REDACTED:social security number]"


@pytest.mark.parametrize(
    "text",
    [
        card("4", off_by=1),
        card("17"),  # a time in microseconds
        card("2026", 14),
        f"order_id: {card('4')}",
        f"0.{card('4')}",
        f"/runs/{card('4')}",
        grouped("42" * 8),
        "4" + "1" * 15,
        iban("DE", chars(18, string.digits), off_by=-1),
        iban("ZZ", chars(18, string.digits)),
        "000-12-3456",
        f"part-{SSN}",
        SSN.replace("-", ""),
    ],
)
def test_other_numbers_and_test_cards_stay(text):
    assert Scrubber().scrub(text) == text
