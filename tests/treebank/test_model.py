import random
from contextlib import suppress
from inspect import signature
from math import log2
from pathlib import Path
from pkgutil import resolve_name

import pytest
from pytest import approx

from grambits.corpus.corpus import Corpus
from grambits.errors import GrambitsError
from grambits.treebank import estimate, load_model, parse, parse_trees, probability
from grambits.treebank.models.registry import KINDS, EstimatorOptions

STORED = Path(__file__).with_name("stored")


@pytest.mark.parametrize("kind", ["pcfg", "markov-pcfg", "ngram"])
@pytest.mark.parametrize("smoothing", ["none", "katz"])
def test_the_same_rules_come_back(stored, weights, kind, smoothing):
    trees = parse_trees(
        "(S (PRP$ my) (, ,)) (S (`` ``) ('' '') (# #))"
        r"""(S (<x> "') (ε ε) (-> |) (%any \ ) (é 1\/2))"""
    )
    model = estimate(trees, kind, smoothing=smoothing)
    again = stored(model)
    assert weights(again) == weights(model)
    assert (again.kind, again.options, again.labels) == (kind, model.options, model.labels)
    assert set(again.grammar.classes) == set(model.grammar.classes)
    assert not again.warnings


@pytest.mark.parametrize(("word", "tokens"), [("run?", "text"), ("", "words")])
def test_a_model_that_would_read_back_as_another_is_not_written(word, tokens):
    with pytest.raises(GrambitsError, match="as one token"):
        estimate(Corpus([[word]]), "ngram", tokens=tokens).text()


def test_version_1_files_keep_their_meaning():
    markov, bigram = (load_model(STORED / f"{name}-v1.pcfg") for name in ("markov", "bigram"))
    [answer] = parse(markov, Corpus(["cats chase birds"]))
    assert str(answer.tree) == "(S (N cats) (V chase) (N birds))"
    assert probability(markov, [answer.tree]).bits == approx(-log2(1 / 3 * 3 / 8 * 2 / 9 / 120))
    assert probability(bigram, Corpus(["run"])).bits == approx(-log2(0.0875 * 0.765625))


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("# grambits model 3: pcfg {}", ":1: the model is of version 3"),
        ("# grambits model 1: hmm {}", ":1: there is no model hmm"),
        ("# grambits model 1: pcfg [", ":1: this line of the model is damaged"),
        ('# grambits model 1: pcfg {}\n# label ["S", 3]', ":2: this line of the model is damaged"),
    ],
)
def test_a_bad_header_is_refused_with_its_line(write, header, message):
    with pytest.raises(GrambitsError, match=message):
        load_model(write("m.pcfg", f"{header}\nS -> 'a'"))


def test_a_model_saved_on_windows(write):
    text = "\ufeff" + (STORED / "markov-v1.pcfg").read_text().replace("\n", " \r\n")
    assert load_model(write("m.pcfg", text)).labels == load_model(STORED / "markov-v1.pcfg").labels


@pytest.mark.parametrize("name", ["markov", "bigram"])
def test_damaged_models_raise_only_our_error(write, cats, name):
    chance, used = random.Random(0), 0
    pieces = ["", "null", "[0]", "[1e308]", "S", "<..>", *'"[]{}<>,|#\n\0']
    for _ in range(80):
        text = list((STORED / f"{name}-v1.pcfg").read_text())
        for _ in range(chance.randint(1, 2)):
            at = chance.randrange(500)
            text[at : at + chance.randrange(6)] = chance.choice(pieces)
        with suppress(GrambitsError):
            model = load_model(write("m.pcfg", "".join(text)))
            assert probability(model, cats).bits >= 0
            used += 1
            assert len(parse(model, cats, gold_tags=True)) == len(cats)
    assert used > 5


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_each_kind_lists_the_options_of_its_estimator(kind):
    estimator = resolve_name(f"grambits.treebank.models.{kind.estimator}")
    assert set(signature(estimator).parameters) == {"data", *kind.options}
    assert set(kind.options) <= set(EstimatorOptions.__annotations__)
