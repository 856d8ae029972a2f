from math import log2

import pytest
from pytest import approx

from grambits.errors import GrambitsError
from grambits.scoring.score import score
from grambits.treebank import estimate, load_model, parse_trees, read_trees
from grambits.treebank.models.smoothing import SMOOTHINGS


def test_the_weights_are_the_counts(cats, weights):
    assert weights(estimate(cats, smoothing="none")) == {
        **{"S -> N V": 2, "S -> N V N": 1, "N -> 'cats'": 2, "N -> 'dogs'": 2},
        **{"V -> 'run'": 2, "V -> 'chase'": 1},
    }


def test_a_branching_root_drops_nothing(weights):
    model = estimate(parse_trees("( (A x) (B y) )\n( (S (A x)) )"), smoothing="none")
    rules = {"TOP -> A B": 1, "TOP -> S": 1, "S -> A": 1, "A -> 'x'": 2, "B -> 'y'": 1}
    assert (model.root, weights(model)) == ("TOP", rules)


def test_a_word_is_not_the_label_that_is_spelled_like_it(weights):
    model = estimate(parse_trees("(S (A A) A)"), smoothing="none")
    assert weights(model) == {"S -> A 'A'": 1, "A -> 'A'": 1}


@pytest.mark.parametrize("kind", ["pcfg", "markov-pcfg"])
@pytest.mark.parametrize("smoothing", SMOOTHINGS[:-1])
def test_smoothing_moves_mass_and_makes_none(train, kind, smoothing):
    def totals(model):
        grammar = model.grammar
        pairs = zip(grammar.names, grammar.alternatives, strict=True)
        return {name: sum(grammar.rules[i].weight for i in own) for name, own in pairs}

    smoothed = estimate(train, kind, smoothing=smoothing)
    raw, after = totals(estimate(train, kind, smoothing="none")), totals(smoothed)
    assert {name: after[name] for name in raw} == approx(raw)
    assert min(rule.weight for rule in smoothed.grammar.rules) > 0


def test_a_pcfg_is_scored_as_its_rules(cats):
    result = score(estimate(cats, smoothing="none").grammar, [tree.words() for tree in cats])
    assert result.disambiguation_bits == approx(2 * log2(9 / 2) + log2(36))
    assert result.weight_bits == approx(0.5 * log2(7 + 1) * 3)


def test_in_a_score_an_unknown_word_pays_for_which_it_is(cats, stored):
    # N reserves 1 of its 4 counts, and gives a 30th of that to the shape of `birds` and `hens`.
    category = -log2(2 / 3 * (1 / 4 / 30) * (2 - 1 / 3) / 3)
    grammar = stored(estimate(cats)).grammar
    assert score(grammar, ["birds run"]).disambiguation_bits == approx(category)
    both = score(grammar, ["birds run", "hens run"])
    assert both.disambiguation_bits == approx(2 * (category + 1))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"order": 2}, "--order does not apply to the model pcfg"),
        ({"model": "hmm"}, "no model hmm"),
        ({"smoothing": "magic"}, "no smoothing magic"),
        ({"model": "markov-pcfg", "vertical": 0}, "cannot be 0"),
        ({"model": "ngram", "order": 10**9}, "use 1 to 1,000"),
    ],
)
def test_wrong_options_are_refused(cats, options, cause):
    with pytest.raises(GrambitsError, match=cause):
        estimate(cats, **options)


def test_the_penn_sample_gives_the_reference_counts(data, stored, weights):
    ours = weights(stored(estimate(read_trees(data / "treebank/combined"), smoothing="none")))
    assert len(ours) == 17_103
    assert ours == weights(load_model(data / "treebank/plain.pcfg"))
