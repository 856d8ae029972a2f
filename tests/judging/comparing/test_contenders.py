"""The baselines and held-out text, against the general scorer and values worked by hand."""

import random
from math import log2

import pytest

from grambits.corpus.corpus import Corpus
from grambits.formats.loading import parse_grammar
from grambits.judging.comparing.contenders import GivenGrammar, Listing, NoGrammar
from grambits.scoring.score import measure
from grambits.scoring.settings import Settings

UNIFORM = Settings(choices="uniform")
SETTINGS = [
    UNIFORM,
    Settings(),
    Settings(ambiguity="sum"),
    Settings(choices="adaptive"),
    Settings(free_stop=True),
    Settings(choices="adaptive", free_stop=True),
]


def words(*sentences):
    return Corpus(sentences).tokenised("words")


def random_sample(generator):
    lengths = generator.choices(range(4), k=generator.randint(1, 8))
    return words(*(generator.choices("abc", k=length) for length in lengths))


def held_out(contender, train, test, settings):
    return contender.held_out(contender.score(train, settings), test)


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_the_listing_scores_as_its_grammar_does_when_it_is_parsed(settings):
    generator = random.Random(1)
    for _ in range(15):
        train, test = random_sample(generator), random_sample(generator)
        direct = Listing().score(train, settings)
        parsed = measure(direct.grammar, train, settings)
        assert direct.total_bits == pytest.approx(parsed.total_bits)
        assert [s.bits for s in direct.per_sentence] == pytest.approx(
            [s.bits for s in parsed.per_sentence]
        )
        assert (direct.covered, direct.signature) == (parsed.covered, parsed.signature)
        ours = Listing().held_out(direct, test)
        theirs = GivenGrammar("", direct.grammar).held_out(parsed, test)
        assert (ours.bits, ours.covered) == (pytest.approx(theirs.bits), theirs.covered)


def test_no_grammar_spells_everything_and_does_not_say_which():
    score = NoGrammar().score(words("a b", "a"), UNIFORM)
    assert (score.grammar_bits, score.covered) == (0, 0)
    assert score.total_bits == score.escape_bits == pytest.approx(5 * log2(3))
    # a b end a end: 1/3 · 1/4 · 1/5 · 2/6 · 2/7
    adaptive = NoGrammar().score(words("a b", "a"), Settings(choices="adaptive"))
    assert adaptive.total_bits == pytest.approx(log2(630))
    assert held_out(NoGrammar(), words("a b"), words("c", "c"), UNIFORM).bits == 8


def test_held_out_text_pays_for_choices_and_escapes_over_both_lexicons():
    contender = GivenGrammar("", parse_grammar("S -> 'a' %any | 'b'"))
    result = held_out(contender, words("a x"), words("a y", "z"), UNIFORM)
    # V is a x y z. Then 1 bit for how many are escaped, and 1 for which.
    assert result.bits == pytest.approx(1 + 2 + 1 + 1 + 2 * log2(5))
    assert (result.covered, result.tokens) == ([True, False], 3)


def test_held_out_counts_start_from_those_of_the_training_corpus():
    contender, settings = (
        GivenGrammar("", parse_grammar("S -> 'a' | 'b'")),
        Settings(choices="adaptive"),
    )
    train = words("a", "a", "a", "c")
    assert held_out(contender, train, words("a", "b"), settings).bits == pytest.approx(log2(7.5))
    # The escapes' model over a, c and the end has seen c and the end once each.
    assert held_out(contender, train, words("c"), settings).bits == pytest.approx(log2(5 / 2 * 3))


def test_held_out_text_is_summed_if_the_score_is():
    contender = GivenGrammar("", parse_grammar("S -> S S | 'a'"))
    result = held_out(
        contender, words("a"), words("a a a a a a"), Settings(choices="uniform", ambiguity="sum")
    )
    assert result.bits == pytest.approx(11 - log2(42))
