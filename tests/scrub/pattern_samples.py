"""Random strings that a pattern may match. Hypothesis prefers strings like 000…, which no real token is."""

import random
import re

from scrub.dummies import ALNUM


def matching_texts(pattern, tries, frames=("see {} here",)):
    """Texts in which the pattern finds something. Look-arounds are not sampled: a frame has to satisfy them."""
    rng = random.Random(0)
    tree = re._parser.parse(pattern.pattern, pattern.flags)  # Python has no public parser of patterns
    texts = [rng.choice(frames).format(_sample(tree, rng)) for _ in range(tries)]
    return list(filter(pattern.search, texts))


def _sample(tree, rng):
    out = ""
    for op, arg in tree:
        match op.name:
            case "LITERAL":
                out += chr(arg)
            case "ANY" | "NOT_LITERAL":
                out += rng.choice(ALNUM)
            case "IN":
                out += rng.choice(_members(arg))
            case "BRANCH":
                out += _sample(rng.choice(arg[1]), rng)
            case "SUBPATTERN":
                out += _sample(arg[3], rng)
            case "ATOMIC_GROUP":
                out += _sample(arg, rng)
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                count = rng.randint(arg[0], min(arg[1], arg[0] + 20))
                out += "".join(_sample(arg[2], rng) for _ in range(count))
    return out


def _members(items):
    if items[0][0].name == "NEGATE":
        return ALNUM
    classes = {
        "CATEGORY_DIGIT": "0123456789",
        "CATEGORY_SPACE": " ",
        "CATEGORY_WORD": ALNUM,
        "CATEGORY_NOT_SPACE": ALNUM,
    }
    spell = {
        "LITERAL": chr,
        "RANGE": lambda ends: "".join(map(chr, range(ends[0], ends[1] + 1))),
        "CATEGORY": lambda category: classes[category.name],
    }
    return "".join(spell[op.name](arg) for op, arg in items)
