from math import inf, log2

import pytest
from nltk.lm import MLE
from pytest import approx

from grambits import limits
from grambits.corpus.corpus import Corpus
from grambits.errors import GrambitsError
from grambits.grammar.shapes import SHAPES
from grambits.scoring.score import score
from grambits.treebank import estimate, load_model, parse, probability
from grambits.treebank.models.smoothing import SMOOTHINGS


def bits(model, *sentences):
    return [item.bits for item in probability(model, Corpus(sentences)).items]


def test_a_bigram_model_is_a_right_linear_grammar(cats, weights):
    assert weights(estimate(cats, "ngram", order=2, smoothing="none")) == {
        **{"^ -> 'cats' .. cats": 2, "^ -> 'dogs' .. dogs": 1, ".. run ->": 2},
        **{".. cats -> 'run' .. run": 1, ".. cats -> 'chase' .. chase": 1},
        **{".. dogs -> 'run' .. run": 1, ".. dogs ->": 1, ".. chase -> 'dogs' .. dogs": 1},
    }


def test_what_was_not_seen_has_no_probability_without_smoothing(cats):
    model = estimate(cats, "ngram", order=2, smoothing="none")
    assert bits(model, "dogs", "run", "birds", "") == [approx(log2(6)), inf, inf, inf]


def test_kneser_ney_by_hand(cats, stored):
    # Bigrams: n1 = 6, n2 = 2, so D = 0.6. Their 8 kinds give the unigrams n1 = 2, n2 = 3: D = 0.25.
    run = end = (2 - 0.25) / 8
    first, last = 0.6 * 2 / 3 * run, (2 - 0.6) / 2 + 0.6 / 2 * end
    assert bits(stored(estimate(cats, "ngram", order=2)), "run") == [approx(-log2(first * last))]


def test_katz_gives_the_reserved_mass_only_to_what_was_not_seen(cats, stored):
    # The counts are too few for Katz's discounts, so D is 0.6, and 1/7 for the 10 unigrams.
    model = stored(estimate(cats, "ngram", order=2, smoothing="katz"))
    unigram = (2 - 1 / 7) / 10
    first, last = 0.6 * 2 / 3 * unigram / (1 - 2 * unigram), (2 - 0.6) / 2
    assert bits(model, "run") == [approx(-log2(first * last))]


@pytest.mark.parametrize("order", [1, 2, 3, 5])
def test_unsmoothed_estimates_and_perplexity_equal_those_of_nltk(train, stored, order):
    def grams(tree):
        padded = ("<s>",) * (order - 1) + tree.words() + ("</s>",)
        return [padded[start : start + order] for start in range(len(padded) - order + 1)]

    theirs = MLE(order)
    theirs.fit(map(grams, train), ["<s>", "</s>", *(w for tree in train for w in tree.words())])
    ours = probability(stored(estimate(train, "ngram", order=order, smoothing="none")), train)
    expected = [-sum(theirs.logscore(g[-1], g[:-1]) for g in grams(tree)) for tree in train]
    assert [item.bits for item in ours.items] == approx(expected)
    assert ours.perplexity == approx(theirs.perplexity([g for t in train for g in grams(t)]))


@pytest.mark.parametrize("smoothing", SMOOTHINGS[:-1])
@pytest.mark.parametrize("order", [1, 2, 3])
def test_every_distribution_sums_to_one(train, stored, smoothing, order):
    model = stored(estimate(train[:60], "ngram", order=order, smoothing=smoothing))
    events = [*model.words, *((shape,) for shape in SHAPES), None]
    for state in range(len(model.grammar.names)):
        probabilities = [model.step(state, event)[0] for event in events]
        assert min(probabilities) > 0
        assert sum(probabilities) == approx(1)


@pytest.mark.parametrize("smoothing", SMOOTHINGS[:-1])
def test_history_helps_on_held_out_text(train, held_out, smoothing):
    models = (estimate(train, "ngram", order=order, smoothing=smoothing) for order in (1, 2))
    unigram, bigram = (probability(model, held_out).perplexity for model in models)
    assert bigram < unigram < inf


def test_as_a_grammar_it_gives_the_same_bits_where_backing_off_forgets_nothing(train, stored):
    words = [tree.words() for tree in train[:20]]
    for options in ({"order": 3, "smoothing": "none"}, {"order": 2}):
        model = stored(estimate(train, "ngram", **options))
        result = score(model.grammar, words, ambiguity="sum")
        assert result.disambiguation_bits == approx(sum(bits(model, *words)))


def test_characters(stored):
    model = stored(estimate(Corpus(["a b", "a\\>", ""]), "ngram", tokens="chars", smoothing="none"))
    assert bits(model, "a b", "a\\>", "") == approx([log2(3)] * 3)


def test_it_does_not_parse(cats):
    with pytest.raises(GrambitsError, match="gives no trees"):
        parse(estimate(cats, "ngram"), cats)


def test_too_many_ngrams_are_refused(train, monkeypatch):
    monkeypatch.setattr(limits, "NGRAMS", 100)
    with pytest.raises(GrambitsError, match="lower --order"):
        estimate(train, "ngram")


@pytest.mark.parametrize("rules", ["A -> A A", "A -> 'a' A | 'a' B\nB ->", "A -> B |\nB -> A"])
def test_other_rules_are_refused(write, rules):
    model = load_model(write("m.pcfg", f"# grambits model 1: ngram {{}}\n{rules}"))
    with pytest.raises(GrambitsError, match="not a rule of an n-gram model"):
        bits(model, "a")
