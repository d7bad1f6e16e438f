"""A pattern is compiled only for a text that holds one of its cues. That must never lose a match."""

import pytest
from scrub.pattern_samples import matching_texts

from git_provenance.scrub import private_keys, secret_places, sentence_secrets
from git_provenance.scrub.lazy_patterns import compiled, holds_any

CUED = [
    *((place.pattern, place.cues) for place in secret_places.PLACES if place.cues),
    (secret_places._DSN, secret_places._DSN_CUES),
    (secret_places._PASSWORD_HASH, secret_places._PASSWORD_HASH_CUES),
    (private_keys._OPENING, private_keys._OPENING_CUES),
    *sentence_secrets._LOGIN_NOUNS.items(),
]
FRAMES = ("{} x", "{}x", "?{}", "&{}", "-{}", "?key{}", "&key{}", "?appid{}", "&appid{}")


@pytest.mark.parametrize(("pattern", "cues"), CUED, ids=[cues[0] for _, cues in CUED])
def test_every_match_holds_a_cue(pattern, cues):
    texts = matching_texts(compiled(pattern), 300, FRAMES)
    assert len(texts) > 10
    assert [text for text in texts if not holds_any(text, cues)] == []
