"""Both engines equal the brute-force enumerator, ties included."""

import math
from dataclasses import replace
from functools import cache
from random import Random

import numpy as np
import pytest

from grambits.corpus.lexicon import Lexicon
from grambits.derivations.sampling import sample
from grambits.engines.parser import Parser
from grambits.scoring.choices import ChoiceCode
from tests.oracle import Oracle, all_strings, random_grammar

SENTENCES = [*all_strings([0, 1], 3), (0, 1, 0, 1), (0, 0, 0, 0), (1, 1, 0, 0), (0, 0, 0, 0, 1)]
seeds = pytest.mark.parametrize("seed", range(100))


@cache
def case(seed):
    grammar = random_grammar(Random(seed), weighted=seed % 3 == 0, classes=seed % 2 == 0)
    problem = ChoiceCode(grammar, Lexicon("ab"), "weights").problem
    return problem, [Oracle(problem, sentence) for sentence in SENTENCES]


@seeds
def test_prolog(seed):
    check_best_sum_and_ties(seed, "prolog")


@seeds
def test_compiled(seed, lanes):
    check_best_sum_and_ties(seed, "compiled")


def check_best_sum_and_ties(seed, engine):
    problem, oracles = case(seed)
    parser = Parser(problem, engine)
    best, summed = parser.parse(SENTENCES), parser.parse(SENTENCES, summed=True)
    derivations = parser.best_derivations(SENTENCES)
    for index, oracle in enumerate(oracles):
        assert best[index].cost == pytest.approx(oracle.best(), abs=1e-9)
        assert (derivations[index] and list(derivations[index])) == oracle.tie_winner()
        if (expected := oracle.summed(200)) is not None:
            assert summed[index].cost == pytest.approx(expected, abs=1e-7)


@seeds
def test_counts_and_enumeration(seed):
    problem, oracles = case(seed)
    parser = Parser(problem, "prolog")
    assert [count for count, _ in parser.counts(SENTENCES)] == [o.count() for o in oracles]
    for found, oracle in zip(parser.cheapest(SENTENCES[:9], 6), oracles, strict=False):
        assert len(found) == min(6, math.inf if oracle.count() is None else oracle.count())
        if found:
            rule_bits = max(sum(problem.costs[rule] for rule in rules) for rules in found)
            known = {tuple(rules): bits for rules, bits in oracle.derivations(rule_bits + 3.001)}
            assert len(set(map(tuple, found))) == len(found)
            costs = [known[tuple(rules)] for rules in found]
            assert costs == pytest.approx(sorted(known.values())[: len(found)], abs=1e-5)


@seeds
def test_the_engines_agree_on_longer_sentences(seed, lanes):
    random = Random(seed)
    grammar = random_grammar(random, classes=seed % 2 == 0)
    problem = ChoiceCode(grammar, Lexicon("ab"), free_stop=seed % 5 == 0).problem
    sentences = [random.choices([0, 1], k=random.randint(1, 20)) for _ in range(10)]
    if Parser(problem).automaton.finishes and seed % 5:
        drawn = sample(grammar, 10, Lexicon("ab"), seed=seed, free_choices=30)
        sentences += [["ab".index(token) for token in tokens][:40] for tokens in drawn]
    prolog, compiled = Parser(problem, "prolog"), Parser(problem, "compiled")
    assert compiled.parse(sentences) == prolog.parse(sentences)
    assert compiled.best_derivations(sentences) == prolog.best_derivations(sentences)


@seeds
def test_expected_counts_are_the_slope_of_the_summed_cost(seed, lanes):
    problem, _ = case(seed)
    sentences = [*SENTENCES, (0,) * 11, (0, 1) * 6]
    repeats = [1 + index % 3 for index in range(len(sentences))]
    _, counts = Parser(problem).expected_counts(sentences, repeats)

    def total(rule, step):
        raised = [cost + step * (index == rule) for index, cost in enumerate(problem.costs)]
        outcomes = Parser(replace(problem, costs=raised), "compiled").parse(sentences, summed=True)
        return sum(n * o.cost for n, o in zip(repeats, outcomes, strict=True) if o.cost < math.inf)

    if max(counts) > 1e4:
        pytest.skip("a critical grammar has no finite expectation")
    for rule, count in enumerate(counts):
        slope = (total(rule, 1e-7) - total(rule, 0)) / 1e-7
        assert count == pytest.approx(slope, rel=1e-3, abs=1e-4)


@seeds
def test_posteriors_add_up_to_the_expected_counts(seed, lanes):
    problem, _ = case(seed)
    if not all(problem.bodies):  # Posteriors leave out the nodes that span nothing.
        problem = replace(
            problem,
            bodies=[body or [problem.nonterminals] for body in problem.bodies],
            terminals=problem.terminals or [{0: 0.0}],
        )
    parser, labels = Parser(problem), np.arange(problem.nonterminals)
    for sentence in [*SENTENCES[1:], (0,) * 11]:
        _, counts = parser.expected_counts([sentence], [1])
        _, posteriors = parser.posteriors(sentence, labels)
        nodes = np.bincount(problem.heads, counts, problem.nonterminals)
        assert posteriors.sum(axis=(0, 1)) == pytest.approx(nodes)
