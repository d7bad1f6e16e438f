"""A pattern is compiled only for a text that holds one of its cues. That must never lose a match."""

import pytest
from scrub.pattern_samples import matching_texts

from git_provenance.scrub import contexts, keys, prose
from git_provenance.scrub.view import holds_any, rx

CUED = [
    *((place.pattern, place.cues) for place in contexts.PLACES if place.cues),
    (contexts._DSN, contexts._DSN_CUES),
    (contexts._PASSWORD_HASH, contexts._PASSWORD_HASH_CUES),
    (keys._OPENING, keys._OPENING_CUES),
    *prose._LOGIN_NOUNS.items(),
]
FRAMES = ("{} x", "{}x", "?{}", "&{}", "-{}", "?key{}", "&key{}", "?appid{}", "&appid{}")


@pytest.mark.parametrize(("pattern", "cues"), CUED, ids=[cues[0] for _, cues in CUED])
def test_every_match_holds_a_cue(pattern, cues):
    texts = matching_texts(rx(pattern), 600, FRAMES)
    assert len(texts) > 20
    assert [text for text in texts if not holds_any(text, cues)] == []
