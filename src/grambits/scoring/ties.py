"""Break ties between derivations in a way that does not depend on the order or names of rules.

Of two derivations that cost the same, a parser prefers the rule that is first in the file. So each
rule gets a tiny surcharge that depends only on the grammar's structure, which removes the tie.

The rules are told apart by colour refinement (McKay and Piperno 2014). All nonterminals start
with one colour. A rule is described by the colours of its symbols, and a nonterminal by the rules
that it stands in, until no colour splits. In

    S -> A | B      A -> 'x'      B -> 'x'

A and B still have one colour then, because swapping them gives the same grammar. So it does not
matter which of them gets a new colour, after which the refinement goes on.
"""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Sequence
from typing import Any

from grambits.scoring.choices import ChoiceCode

LARGEST_SURCHARGE_BITS = 2**-8
"""This is far above the rounding errors of the parsers, and far below any cost that matters."""

MOST_REFINEMENTS = 200
"""This bounds the time on a grammar with hundreds of nonterminals that are exact copies."""


def surcharges(code: ChoiceCode, costs: Sequence[float], uses: Sequence[float]) -> list[float]:
    """Return the bits to add to each rule. A rule without `uses` is in no tie, and gets none."""
    used = [rule for rule, times in enumerate(uses) if times]
    ranks = _rule_ranks(code, used, [round(costs[rule], 6) for rule in used])
    # Sums of random numbers differ, where sums of the ranks themselves would often be equal.
    generator = random.Random(0)
    by_rank = [generator.random() * LARGEST_SURCHARGE_BITS for _ in used]
    bits = [0.0] * len(uses)
    for rule, rank in zip(used, ranks, strict=True):
        bits[rule] = by_rank[rank]
    return bits


def _rule_ranks(code: ChoiceCode, rules: Sequence[int], costs: Sequence[float]) -> list[int]:
    """Return a rank for each of `rules` that is the same however the grammar is shuffled."""
    problem, words = code.problem, code.lexicon.words
    rows = [(problem.heads[rule], *problem.bodies[rule]) for rule in rules]
    occurrences: dict[int, list[tuple[int, int]]] = {}
    for number, row in enumerate(rows):
        for position, symbol in enumerate(row):
            occurrences.setdefault(symbol, []).append((number, position))

    def description(symbol: int) -> tuple[bool, list[str]]:
        if symbol < problem.nonterminals:
            return symbol == problem.start, []
        return False, sorted(words[token] for token in code.members[symbol - problem.nonterminals])

    first_colours = _ranks([description(symbol) for symbol in occurrences])
    colours = dict(zip(occurrences, first_colours, strict=True))
    for _ in range(MOST_REFINEMENTS):
        coloured_rows = [[colours[symbol] for symbol in row] for row in rows]
        ranks = _ranks(list(zip(costs, coloured_rows, strict=True)))
        if len(set(ranks)) == len(ranks):
            break
        finer = _ranks(
            [
                (colours[symbol], sorted((ranks[number], position) for number, position in found))
                for symbol, found in occurrences.items()
            ]
        )
        if len(set(finer)) == len(set(colours.values())):
            # No colour was split, so one symbol that shares its colour gets a new one.
            shared = [colour for colour, count in Counter(finer).items() if count > 1]
            if not shared:
                break
            finer[finer.index(min(shared))] = len(finer)
        colours = dict(zip(occurrences, finer, strict=True))
    return ranks


def _ranks(keys: Sequence[Any]) -> list[int]:
    """Return the position of each key among the distinct keys, in sorted order."""
    ranks, rank, previous = [0] * len(keys), -1, None
    for index in sorted(range(len(keys)), key=keys.__getitem__):
        if keys[index] != previous:
            rank, previous = rank + 1, keys[index]
        ranks[index] = rank
    return ranks
