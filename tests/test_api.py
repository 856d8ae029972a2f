"""The API takes what it returns, paths and NLTK's objects, and refuses the rest in one way."""

import json
import pickle

import nltk
import pytest

import grambits
from grambits import GrambitsError, treebank

RULES = "S -> N 'b' | N N\nN -> 'a'\n"
TREES = "( (S (NP-SBJ (-NONE- *)) (N a) (V b)))\n( (S (N a) (N a)))\n"
LINES = ["a b", "a a"]
NONSENSE = [None, 5, b"x", {"a": 1}, [[1]], [None], "no such file", "a\0b"]

grammar, trees = grambits.parse_grammar(RULES), treebank.parse_trees(TREES)
model = treebank.estimate(trees, smoothing="none")

OF_A_GRAMMAR = [
    grambits.to_cfg,
    grambits.to_prolog,
    lambda given: grambits.trim(grammar=given).words,
    lambda given: grambits.rename(given, {"N": "Noun"}).names,
    lambda given: grambits.score(given, LINES).total_bits,
    lambda given: treebank.parse(given, LINES),
    lambda given: treebank.probability(given, LINES).bits,
    lambda given: treebank.inside_outside(given, LINES).bits,
]
OF_TREES = [
    lambda given: treebank.estimate(given).text(),
    lambda given: treebank.evaluate(given, trees).figures(),
    lambda given: treebank.evaluate(trees, given).figures(),
    lambda given: treebank.parse(model, given, gold_tags=True),
    lambda given: treebank.probability(model, given).bits,
    lambda given: treebank.growth(given).as_dict(),
    lambda given: grambits.score(grammar, given).total_bits,
]
OF_A_PATH_OR_TEXT = [
    grambits.load_grammar,
    grambits.parse_grammar,
    grambits.load_corpus,
    grambits.unpack,
    treebank.load_model,
    treebank.read_trees,
    treebank.parse_trees,
]


@pytest.mark.parametrize("function", OF_A_GRAMMAR)
def test_each_kind_of_grammar(function, write):
    kinds = [write("g.cfg", RULES), nltk.CFG.fromstring(RULES), grambits.score(grammar, LINES)]
    assert [function(given) for given in kinds] == [function(grammar)] * len(kinds)


@pytest.mark.parametrize("function", OF_TREES)
def test_each_kind_of_treebank(function, write):
    in_nltk = [nltk.Tree.fromstring(line) for line in TREES.splitlines()]
    kinds = [write("t.mrg", TREES), in_nltk, iter(trees), treebank.parse(model, trees)]
    assert [function(given) for given in kinds] == [function(trees)] * len(kinds)


@pytest.mark.parametrize("function", [*OF_A_GRAMMAR, *OF_TREES, *OF_A_PATH_OR_TEXT])
def test_nonsense_is_refused(function):
    for given in NONSENSE:
        with pytest.raises(GrambitsError):
            function(given)


def test_a_chunkers_leaves_are_words_under_their_tags():
    chunked = nltk.Tree("S", [nltk.Tree("NP", [("New York", "NNP")]), ("(", "(")])
    [parsed] = treebank.parse(treebank.estimate([chunked]), [["New York", "("]])
    assert str(parsed.tree) == "(S (NP (NNP New_York)) (-LRB- -LRB-))"


def test_results_go_back_in():
    unpacked = grambits.unpack(grambits.pack(grammar, LINES))
    assert (
        grambits.score(unpacked, unpacked).total_bits == grambits.score(grammar, LINES).total_bits
    )
    fit = treebank.inside_outside(grammar, LINES)
    assert treebank.probability(fit, LINES).bits == pytest.approx(fit.bits[-1])
    assert grambits.score(fit, LINES).covered == grambits.score(model, trees).covered == 2


def test_an_explanation_has_the_fields_of_its_command(run, write):
    files = write("g.cfg", RULES), write("c.txt", "a b\nb\n")
    printed = json.loads(run("explain", *files, "--json").stdout)
    assert json.loads(json.dumps(grambits.explain(*files).as_dict())) == printed


def test_functions_can_be_sent_to_other_processes():
    assert pickle.loads(pickle.dumps(grambits.to_cfg)) is grambits.to_cfg
