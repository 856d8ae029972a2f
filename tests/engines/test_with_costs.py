"""A parser with new costs answers as one that was built for them."""

import math
from dataclasses import replace
from random import Random

import pytest

from grambits.engines.parser import ChartParser
from grambits.engines.problem import Problem

# S -> S S | A | 'b',  A -> [ab] | (nothing)
PROBLEM = Problem(
    nonterminals=2,
    start=0,
    heads=[0, 0, 0, 1, 1],
    bodies=[[0, 0], [1], [2], [3], []],
    costs=[2.0, 2.0, 1.0, 1.0, 1.0],
    terminals=[{1: 0.0}, {0: 1.0, 1: 1.0}],
    tokens=2,
)
SENTENCES = [(), (0,), (1,), (0, 1), (1, 1, 0)]


def test_finite_costs_share_the_trie_and_leave_the_old_parser_alone(engine):
    parser = ChartParser(PROBLEM, engine)
    before = parser.parse(SENTENCES)
    other = parser.with_costs([2.0, 2.0, 9.0, 1.0, 1.0], [{1: 0.0}, {0: 3.0, 1: 0.5}])
    assert other.trie.edges is parser.trie.edges and other.lookahead is parser.lookahead
    assert [outcome.cost for outcome in other.parse(SENTENCES)] == [3, 6, 3.5, 11.5, 17]
    assert parser.parse(SENTENCES) == before


@pytest.mark.parametrize("seed", range(5))
def test_costs_may_become_infinite_and_finite_again(engine, seed):
    random, parser = Random(seed), ChartParser(PROBLEM, engine)
    for _ in range(6):
        *costs, token_cost = random.choices([2.0, 3.0, 5.0, math.inf], k=6)
        terminals = [{1: 0.0}, {0: token_cost, 1: 1.0}]
        parser = parser.with_costs(costs, terminals)
        fresh = ChartParser(replace(PROBLEM, costs=costs, terminals=terminals), engine)
        assert parser.parse(SENTENCES) == fresh.parse(SENTENCES)
        assert parser.best_derivations(SENTENCES) == fresh.best_derivations(SENTENCES)
