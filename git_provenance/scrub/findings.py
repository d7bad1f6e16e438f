"""What a rule reports, and the kinds of secret that several rules share."""

from typing import NamedTuple

# Stands for each character of a marker of ours, whose words would otherwise look like context.
MASK = "\ufdd0"

PASSWORD = "password"
SECRET = "secret"
PRIVATE_KEY = "private key"
EMAIL = "email"
PRIVATE = "private"  # text between <private> tags
PRIVATE_NAME = "private name"  # a name in such text


class Finding(NamedTuple):
    """A secret's place. One that could be an ordinary word elsewhere does not `spread` to other places."""

    start: int
    end: int
    kind: str
    spread: bool = True
