"""Random strings that a pattern may match. Hypothesis prefers strings like 000…, which no real token is."""

import random
import re

from rstr.xeger import Xeger


def matching_texts(pattern, tries, frames=("see {} here",)):
    """Texts in which the pattern finds something. A frame has to satisfy the look-arounds, which are not sampled."""
    rng = random.Random(0)
    # The sampler knows neither atomic groups nor possessive repeats, and would write out what a look-around wants.
    plain = re.sub(r"(?<=[^\\][*+?}])\+", "", pattern.pattern).replace("(?>", "(?:")
    plain = plain.replace("(?<=", "(?<!").replace("(?=", "(?!")
    sampler = Xeger(rng)
    texts = [rng.choice(frames).format(sampler.xeger(plain)) for _ in range(tries)]
    return list(filter(pattern.search, texts))
