import hashlib
import json

import pytest

from grambits.corpus.corpus import Corpus
from grambits.errors import Place


@pytest.mark.parametrize("size", [0, 1, 10_000, 20_001])
def test_the_digest_is_that_of_the_whole_corpus_as_json(size):
    tokenised = Corpus([f"é {number % 7}" for number in range(size)]).tokenised("words")
    text = json.dumps([sorted(tokenised.lexicon.words), tokenised.sentences], separators=(",", ":"))
    assert tokenised.digest == hashlib.sha256(text.encode()).hexdigest()[:12]


def test_places_can_be_indexed_and_sliced():
    given = [Place("a.txt", 3), Place("b.txt"), Place("b.txt", 9)]
    places = Corpus(["x", "y", "z"], places=given).places
    assert (list(places), list(places[1:]), places[-1]) == (given, given[1:], given[-1])
    assert Corpus(["x", "y"]).places[1] == Place("", 2)
