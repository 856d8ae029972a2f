from collections import Counter

from pytest import approx

from grambits.corpus.corpus import Corpus
from grambits.treebank import estimate, growth


def test_words_by_hand(cats):
    points, frequencies = growth(cats).series["words"]
    assert points[0] == (1, 2, 2, 2, 1, 1, 1 / 2)
    assert points[1] == approx((2, 4, 3, 4, 2 / 3, 2 / 4, 1 / 3))
    assert points[2] == (3, 7, 4, 7, 1 / 4, 1 / 7, None)
    assert frequencies == [(3, 2), (4, 1)]


def test_each_point_agrees_with_a_model_of_that_many_trees(train):
    series = growth(train, steps=4).series
    for name, kind in (("rules", "pcfg"), ("3-grams", "ngram")):
        for point in series[name].points:
            rules = estimate(train[: point.sentences], kind, smoothing="none").grammar.rules
            counts = Counter(rule.weight for rule in rules)
            assert (point.distinct, point.seen_once) == (len(rules), counts[1] / len(rules))


def test_shuffling_changes_the_way_and_not_the_end(train):
    plain, shuffled = (growth(train, seed=seed).series["rules"].points for seed in (None, 1))
    assert plain != shuffled
    assert plain[-1] == shuffled[-1]


def test_sentences_have_no_rules():
    assert list(growth(Corpus(["a b", ""]), order=2).series) == ["words", "2-grams"]
