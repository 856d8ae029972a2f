"""Bits from statistics, against the same derivations priced from scratch."""

import random
from collections import Counter
from dataclasses import astuple, fields, replace
from pathlib import Path

import pytest

from grambits import Corpus, load_corpus, parse_grammar
from grambits.comparing.contenders import Listing
from grambits.grammar.classes import ANY
from grambits.grammar.rules import Rule
from grambits.scoring.score import Scorer
from grambits.scoring.settings import Settings
from grambits.scoring.statistics import Bits, Statistics
from tests.oracle import random_grammar, random_sentences

ENGLISH = Path(__file__).parents[2] / "grammars" / "english" / "corpus.txt"


def parts(score):
    return pytest.approx(tuple(getattr(score, part.name) for part in fields(Bits)), abs=1e-6)


@pytest.mark.parametrize("choices", ["uniform", "weights", "adaptive", "auto"])
def test_statistics_give_the_score(choices):
    generator, derived = random.Random(2), 0
    for _ in range(30):
        grammar = replace(random_grammar(generator, classes=True), weighted=choices == "weights")
        tokenised = Corpus(random_sentences(generator, grammar, 20)).tokenised("words")
        scorer = Scorer(tokenised, Settings(choices=choices))
        score = scorer.score(grammar)
        assert astuple(scorer.bits(scorer.statistics(grammar))) == parts(score)
        derived += score.disambiguation_bits > 0
    assert derived >= 10


@pytest.mark.parametrize("choices", ["uniform", "adaptive"])
def test_an_edit_of_the_listing_has_the_bits_of_the_edited_grammar(choices):
    tokenised = load_corpus(ENGLISH).tokenised("words")
    scorer = Scorer(tokenised, Settings(choices=choices))
    listing = Listing().score(tokenised, scorer.settings).grammar
    old, repeats = listing.rules[0], tokenised.repeats[0]
    new = [Rule(0, (1, *old.body[2:])), Rule(1, old.body[:2])]
    unused = Rule(1, ("unseen", ANY))
    before = scorer.statistics(listing)
    removed = scorer.of_rules([old]) + scorer.of_uses({old: repeats})
    added = scorer.of_rules([*new, unused]) + scorer.of_uses(dict.fromkeys(new, repeats))
    after = before + (added - removed)

    edited = replace(listing, names=("S", "X"), rules=(*listing.rules[1:], *new, unused))
    assert len(listing.rules) == 974
    assert after == scorer.statistics(edited)
    assert scorer.bits(after) == scorer.bits(scorer.statistics(edited))
    assert astuple(scorer.bits(after)) == parts(scorer.score(edited))
    assert after - added + removed == before


def test_classes_and_escapes_are_counted_as_by_hand():
    tokenised = Corpus(["a b", "a b", "a a", "c"]).tokenised("words")
    scorer, grammar = Scorer(tokenised, Settings()), parse_grammar("S -> 'a' %any")
    by_hand = (
        scorer.of_rules(grammar.rules)
        + scorer.of_uses({grammar.rules[0]: 3})
        + scorer.of_matches(Counter({(ANY, 1): 2, (ANY, 0): 1}))
        + scorer.of_escapes([3])
    )
    assert by_hand == scorer.statistics(grammar)
    assert by_hand - by_hand == Statistics()
