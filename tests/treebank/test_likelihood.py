from dataclasses import replace
from math import inf, log2

import pytest
from pytest import approx

from grambits.corpus.corpus import Corpus
from grambits.grammar.shapes import SHAPES, word_shape
from grambits.treebank import estimate, load_model, parse_trees, probability
from grambits.treebank.models.smoothing import SMOOTHINGS


def probabilities(model, data, **options):
    return [item.probability for item in probability(model, data, **options).items]


def test_trees_and_perplexity_by_hand(cats):
    result = probability(estimate(cats, smoothing="none"), cats)
    assert [item.probability for item in result.items] == approx([2 / 9, 2 / 9, 1 / 36])
    assert result.perplexity == approx((9 / 2 * 9 / 2 * 36) ** (1 / (7 + 3)))


def test_a_sentence_is_the_sum_of_its_trees(write):
    model = load_model(write("g.pcfg", "S -> S S [1] | 'a' [3]"))
    trees, each = parse_trees("(S (S a) (S (S a) (S a)))"), (1 / 4) ** 2 * (3 / 4) ** 3
    assert probabilities(model, trees) == approx([each])
    assert probabilities(model, trees, of_sentences=True) == approx([2 * each])


def test_what_is_not_covered_is_not_left_out(cats):
    result = probability(estimate(cats, smoothing="none"), Corpus(["cats run", "birds run"]))
    assert (result.bits, result.perplexity, result.unknown_words) == (inf, inf, 1)
    assert result.covered_perplexity == approx((9 / 2) ** (1 / 3))
    assert result.as_dict()["sentences"][1] == {"probability": 0, "bits": None}


def test_a_root_that_only_wraps_makes_no_difference():
    trees = parse_trees("(S a) ( (S a) ) (ROOT (S a))")
    for tree in trees:
        assert probabilities(estimate([tree], smoothing="none"), trees) == [1, 1, 1]


@pytest.mark.parametrize("tokens", ["text", "chars"])
def test_the_words_of_trees_are_split_as_the_models_were(tokens):
    trees = parse_trees("(S (N Cats) (V nap))")
    assert probabilities(estimate(trees, "ngram", tokens=tokens, smoothing="none"), trees) == [1]


def test_bits_go_on_where_a_probability_underflows(write):
    model = load_model(write("g.pcfg", "S -> 'a' S [1] | [3]"))
    assert probability(model, Corpus(["a " * 1000])).bits == approx(2000 + log2(4 / 3))


@pytest.mark.parametrize("kind", ["pcfg", "markov-pcfg"])
@pytest.mark.parametrize("smoothing", SMOOTHINGS[:-1])
def test_all_trees_together_have_probability_one(stored, kind, smoothing):
    endings = {shape.partition("-")[2] for shape in SHAPES}
    guesses = [stem + ending for stem in ("zz", "Zz") for ending in endings]
    guesses += ["1", "1z", "%", "z-z", "Z-z", "ZZ", "猫"]
    words = ["a", "b", "c", *{word_shape(word): word for word in guesses}.values()]
    forms = ("(S (A (N {})))", "(S (B (N {})))")
    seen = [*map(forms[0].format, "aaab"), *map(forms[1].format, "bc")]
    model = stored(estimate(parse_trees(" ".join(seen)), kind, smoothing=smoothing))
    trees = parse_trees(" ".join(form.format(word) for form in forms for word in words))
    without_new_productions = replace(model, options={"new_tags": model.unseen.new_tags})
    assert sum(probabilities(without_new_productions, trees)) == approx(1)
    assert sum(probabilities(model, Corpus(words))) == approx(1)


def test_roots_that_only_wrap_are_one_root():
    trees = parse_trees("(ROOT (S a)) ( (S a) ) (S a) (S b)")
    priced = probability(estimate(trees, smoothing="none"), trees).items
    assert [item.probability for item in priced] == approx([0.75, 0.75, 0.75, 0.25])


def test_a_word_in_a_tree_may_stand_below_hidden_nodes(write):
    model = load_model(write("g.cfg", "S -> ('a' | 'b') T | T\nT -> 'a' | ('b' | 'c') 'x'?"))
    trees = parse_trees("(S a (T a)) (S b (T c)) (S (T b x)) (S a) (S (T a) a)")
    assert probabilities(model, trees) == approx([1 / 8, 1 / 32, 1 / 16, 0, 0])
