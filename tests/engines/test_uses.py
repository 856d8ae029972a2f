"""What the engines say that derivations use, against Prolog's exact counts and against slopes."""

import gc
import math
import tracemalloc
from dataclasses import replace
from random import Random

import pytest

from grambits import parse_grammar
from grambits.corpus.lexicon import Lexicon
from grambits.engines import uses
from grambits.engines.parser import ChartParser
from grambits.scoring.choices import ChoiceCode
from tests.oracle import random_grammar, random_sentences


def cases(count):
    random = Random(4)
    for _ in range(count):
        grammar = random_grammar(random, classes=True)
        sentences = random_sentences(random, grammar, 12)
        numbered = [tuple(map("ab".index, tokens)) for tokens in sentences]
        yield ChoiceCode(grammar, Lexicon("ab")).problem, numbered


def test_every_ambiguous_sentence_has_rivals_and_the_engines_agree(lanes):
    ambiguous = alone = 0
    for problem, sentences in cases(70):
        prolog = ChartParser(problem, "prolog")
        found = ChartParser(problem, "compiled").analyses(sentences)
        rows = zip(found, prolog.analyses(sentences), prolog.counts(sentences), strict=True)
        for ours, theirs, (count, _) in rows:
            assert (list(ours.rules), list(ours.terminals), ours.reached) == (
                list(theirs.rules),
                list(theirs.terminals),
                theirs.reached,
            )
            assert ours.has_rivals or count in (0, 1)
            ambiguous += ours.has_rivals
            alone += count == 1 and not ours.has_rivals
    assert min(ambiguous, alone) > 50


def test_right_recursion_and_optional_symbols_have_no_rivals(lanes):
    grammar = parse_grammar("S -> 'a' O S | 'b' O\nO -> 'c' |")
    parser = ChartParser(ChoiceCode(grammar, Lexicon("abc")).problem, "compiled")
    [analysis] = parser.analyses([(0, 2, 0) * 100 + (1,)])
    assert (len(analysis.rules), analysis.has_rivals) == (402, False)


def test_many_steps_are_counted_as_few_are(monkeypatch):
    chosen = 0
    for problem, sentences in cases(30):
        pairs = zip(ChartParser(problem).analyses(sentences), sentences, strict=True)
        rows = [(found, tokens, 1 + len(tokens) % 3) for found, tokens in pairs if found.rules]
        columns = [[row[column] for row in rows] for column in range(3)]
        monkeypatch.setattr(uses, "MOST_STEPS_WITHOUT_NUMPY", 10**9)
        few = uses.count_uses(problem, *columns)
        monkeypatch.setattr(uses, "MOST_STEPS_WITHOUT_NUMPY", 0)
        many = uses.count_uses(problem, *columns)
        classes = {s for s, t in enumerate(problem.terminals, problem.nonterminals) if len(t) > 1}
        assert many.rules == few.rules
        assert many.matches == {m: n for m, n in few.matches.items() if m[0] in classes}
        chosen += bool(many.matches)
    assert chosen > 5


def test_expected_matches_are_the_slope_of_the_summed_cost(lanes):
    def total(problem, sentences):
        outcomes = ChartParser(problem, "compiled").parse(sentences, summed=True)
        return sum(outcome.cost for outcome in outcomes if outcome.cost < math.inf)

    for problem, sentences in cases(12):
        problem = replace(problem, costs=[cost + 0.1 for cost in problem.costs])  # Subcritical.
        _, (_, matches) = ChartParser(problem).expected_uses(sentences, [1] * len(sentences))
        for index, costs in enumerate(problem.terminals):
            for token, cost in costs.items():
                terminals = list(problem.terminals)
                terminals[index] = {**costs, token: cost + 1e-7}
                rise = total(replace(problem, terminals=terminals), sentences) - total(
                    problem, sentences
                )
                count = matches.get((problem.nonterminals + index, token), 0)
                assert count == pytest.approx(rise / 1e-7, rel=1e-3, abs=1e-4)


def test_a_workspace_that_was_too_small_is_freed():
    parser = ChartParser(
        ChoiceCode(parse_grammar("S -> 'a' S |"), Lexicon("a")).problem, "compiled"
    )
    parser.analyses([(0,) * 300])
    tracemalloc.start()
    [analysis] = parser.analyses([(0,) * 20_000])
    assert len(analysis.rules) == 20_001
    del parser, analysis
    gc.collect()
    kept, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < most / 10
