"""Sequitur's worked examples, and its two invariants."""

from collections import Counter
from itertools import pairwise
from random import Random

import pytest

from grambits import Corpus, score
from grambits.learning.classic.sequitur import sequitur


def inferred(*sentences):
    return sequitur(Corpus(sentences).tokenised("chars"))


def written(grammar):
    def text(body):
        return " ".join(grammar.names[s] if isinstance(s, int) else s for s in body)

    return [f"{grammar.names[rule.head]} -> {text(rule.body)}" for rule in grammar.rules]


@pytest.mark.parametrize(
    ("sentences", "rules"),
    [
        (["abcdbcabcd"], ["S -> R1 R2 R1", "R1 -> a R2 d", "R2 -> b c"]),
        (["abcabc"], ["S -> R1 R1", "R1 -> a b c"]),
        (["aaa"], ["S -> a a a"]),
        (["aaaaa"], ["S -> R1 R1 a", "R1 -> a a"]),
        (["abbbabcbb"], ["S -> R1 R2 R1 c R2", "R1 -> a b", "R2 -> b b"]),
        (["ab", "cab", "ab", ""], ["S -> R1", "S -> c R1", "S -> ", "R1 -> a b"]),
        (["ab", "ca", "bc"], ["S -> a b", "S -> c a", "S -> b c"]),
    ],
)
def test_by_hand(sentences, rules):
    assert written(inferred(*sentences)) == rules


def repetitive(random):
    """Text made of its own earlier stretches, over a small alphabet."""
    text, letters = "", "abcd"[: random.randint(1, 4)]
    for _ in range(random.choice([0, 3, 20, 150])):
        start = random.randint(0, len(text))
        text += random.choice([random.choice(letters), text[start : start + random.randint(1, 9)]])
    return text


def test_the_invariants_hold_and_the_corpus_comes_back():
    random = Random(1)
    for _ in range(1500):
        sentences = [repetitive(random) for _ in range(random.choice([1, 1, 4]))]
        grammar = inferred(*sentences)
        first_place = {}
        for index, rule in enumerate(grammar.rules):
            for position, digram in enumerate(pairwise(rule.body)):
                first = first_place.setdefault(digram, (index, position))
                assert first in ((index, position), (index, position - 1)), sentences
        uses = Counter(s for rule in grammar.rules for s in rule.body)
        assert all(uses[head] >= 2 for head in range(1, len(grammar.names))), sentences

        bodies = {rule.head: rule.body for rule in grammar.rules if rule.head}
        assert all(len(body) >= 2 for body in bodies.values()), sentences

        def expanded(body, bodies=bodies):
            return "".join(expanded(bodies[s]) if isinstance(s, int) else s for s in body)

        listed = [expanded(rule.body) for rule in grammar.rules if not rule.head]
        assert listed == list(dict.fromkeys(sentences))


def test_words_are_tokens_too():
    corpus = Corpus(["the cat saw the dog", "the dog saw the cat"])
    grammar = sequitur(corpus.tokenised("words"))
    assert written(grammar)[2:] == ["R1 -> the cat", "R2 -> the dog"]
    assert score(grammar, corpus).covered == 2
