"""Both engines equal the brute-force enumerator, ties included."""

import math
from dataclasses import replace
from functools import cache
from random import Random

import numpy as np
import pytest

from grambits.corpus.lexicon import Lexicon
from grambits.engines.parser import ChartParser
from grambits.scoring.choices import ChoiceCode
from grambits.scoring.derivations.sampling import sample
from tests.oracle import Oracle, all_strings, any_grammar, language, random_grammar

SEEDS = range(100)
seeds = pytest.mark.parametrize("seed", SEEDS)


@cache
def case(seed):
    """Up to nine sentences of the grammar, and half as many that are not, shortest first."""
    random = Random(seed)
    grammar = random_grammar(random, weighted=seed % 3 == 0, classes=seed % 2 == 0)
    inside = language(grammar, "ab", 5)
    outside = [string for string in all_strings("ab", 4) if string not in inside]
    chosen = random.sample(inside, min(9, len(inside)))
    chosen += random.sample(outside, min(len(chosen) // 2, len(outside)))
    sentences = sorted(map(numbered, chosen), key=len)
    problem = ChoiceCode(grammar, Lexicon("ab"), "weights").problem
    return problem, sentences, [Oracle(problem, sentence) for sentence in sentences]


def numbered(sentence):
    return tuple(map("ab".index, sentence))


def test_most_cases_have_a_parse_and_many_are_hard():
    counts = [oracle.count() for seed in SEEDS for oracle in case(seed)[2]]
    unparsed, endless = counts.count(0), counts.count(None)
    assert 0.1 < unparsed / len(counts) < 1 / 3
    assert endless > 100
    assert len(counts) - unparsed - endless - counts.count(1) > 100


@pytest.mark.parametrize("seed", range(40))
def test_any_grammar_derives_just_its_language(seed, engine):
    grammar, strings = any_grammar(Random(seed), classes=True), all_strings("ab", 3)
    parser = ChartParser(ChoiceCode(grammar, Lexicon("ab")).problem, engine)
    outcomes = zip(strings, parser.parse([*map(numbered, strings)]), strict=True)
    assert [s for s, outcome in outcomes if outcome.cost < math.inf] == language(grammar, "ab", 3)


@seeds
def test_prolog(seed):
    check_best_sum_and_ties(seed, "prolog")


@seeds
def test_compiled(seed, lanes):
    check_best_sum_and_ties(seed, "compiled")


def check_best_sum_and_ties(seed, engine):
    problem, sentences, oracles = case(seed)
    parser = ChartParser(problem, engine)
    best, summed = parser.parse(sentences), parser.parse(sentences, summed=True)
    derivations = parser.best_derivations(sentences)
    for index, oracle in enumerate(oracles):
        assert best[index].cost == pytest.approx(oracle.best(), abs=1e-9)
        assert (derivations[index] and list(derivations[index])) == oracle.tie_winner()
        expected, error = oracle.summed()
        assert error < 0.25
        assert summed[index].cost == pytest.approx(expected, abs=error)


@seeds
def test_counts_and_enumeration(seed):
    problem, sentences, oracles = case(seed)
    parser = ChartParser(problem, "prolog")
    assert [count for count, _ in parser.counts(sentences)] == [o.count() for o in oracles]
    short = [sentence for sentence in sentences if len(sentence) <= 3]
    for found, oracle in zip(parser.cheapest(short, 6), oracles, strict=False):
        assert len(found) == min(6, math.inf if oracle.count() is None else oracle.count())
        if found:
            rule_bits = max(sum(problem.costs[rule] for rule in rules) for rules in found)
            known = {tuple(rules): bits for rules, bits in oracle.derivations(rule_bits + 3.001)}
            assert len(set(map(tuple, found))) == len(found)
            costs = [known[tuple(rules)] for rules in found]
            assert costs == pytest.approx(sorted(known.values())[: len(found)], abs=1e-5)


@seeds
def test_a_large_job_gets_the_same_counts(seed, monkeypatch):
    problem, sentences, _ = case(seed)
    sentences = [*sentences, *(sentence * 9 for sentence in sentences[-3:])]
    expected = ChartParser(problem, "prolog").counts(sentences)
    monkeypatch.setattr("grambits.engines.parser.MOST_TOKENS_FOR_PROLOG_TREES", 0)
    assert ChartParser(problem, "prolog").counts(sentences) == expected


@seeds
def test_the_engines_agree_on_longer_sentences(seed, lanes):
    random = Random(seed)
    grammar = random_grammar(random, classes=seed % 2 == 0)
    problem = ChoiceCode(grammar, Lexicon("ab"), free_stop=seed % 5 == 0).problem
    drawn = sample(grammar, 12, Lexicon("ab"), seed=seed, free_choices=20)
    sentences = [numbered(tokens)[:40] for tokens in drawn]
    sentences += [random.choices([0, 1], k=random.randint(1, 20)) for _ in range(4)]
    prolog, compiled = ChartParser(problem, "prolog"), ChartParser(problem, "compiled")
    assert compiled.parse(sentences) == prolog.parse(sentences)
    assert compiled.best_derivations(sentences) == prolog.best_derivations(sentences)


@seeds
def test_expected_counts_are_the_slope_of_the_summed_cost(seed, lanes):
    problem, sentences, _ = case(seed)
    # A critical grammar has no finite expectation. Dearer rules make it subcritical.
    problem = replace(problem, costs=[cost + 0.1 for cost in problem.costs])
    sentences = [*sentences, (0,) * 11, (0, 1) * 6]
    repeats = [1 + index % 3 for index in range(len(sentences))]
    _, (counts, _) = ChartParser(problem).expected_uses(sentences, repeats)

    def total(rule, step):
        raised = [cost + step * (index == rule) for index, cost in enumerate(problem.costs)]
        outcomes = ChartParser(replace(problem, costs=raised), "compiled").parse(
            sentences, summed=True
        )
        return sum(n * o.cost for n, o in zip(repeats, outcomes, strict=True) if o.cost < math.inf)

    for rule, count in enumerate(counts):
        slope = (total(rule, 1e-7) - total(rule, 0)) / 1e-7
        assert count == pytest.approx(slope, rel=1e-3, abs=1e-4)


@seeds
def test_posteriors_add_up_to_the_expected_counts(seed, lanes):
    random = Random(seed)
    grammar = random_grammar(random, weighted=True, classes=seed % 2 == 0)
    # Posteriors leave out the nodes that span nothing, so no rule may be empty.
    rules = [rule._replace(body=rule.body or ("a",)) for rule in grammar.rules]
    grammar = replace(grammar, rules=tuple(rules))
    problem = ChoiceCode(grammar, Lexicon("ab"), "weights").problem
    drawn = sample(grammar, 10, Lexicon("ab"), seed=seed, free_choices=8)
    parser, labels = ChartParser(problem), np.arange(problem.nonterminals)
    for sentence in map(numbered, drawn):
        _, (counts, _) = parser.expected_uses([sentence], [1])
        _, posteriors = parser.posteriors(sentence, labels)
        nodes = np.bincount(problem.heads, counts, problem.nonterminals)
        assert nodes[problem.start] > 0.999
        assert posteriors.sum(axis=(0, 1)) == pytest.approx(nodes)
