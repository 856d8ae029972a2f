"""The objective: the bits of the rules, plus the bits of the choices that derive the corpus.

Rules. Each symbol of a body, and its end, is sent given the symbol before it, by a Chinese
restaurant process. So a frequent sequence is cheap already, and a move pays mainly if it joins
sequences that have the same neighbours.

Choices. Each nonterminal's alternatives are sent by the score's adaptive code, but with counts that
start higher, so that a rare alternative of a busy nonterminal costs more. A left-recursive
nonterminal is read as a list, whose alternatives form two separate choices:

    E -> n | x | E + E | E !        is priced as        (n | x) ("+" (n | x) | "!")*

All the amounts here are in nats until `Prices` converts them. The constants are in
`search.objective`.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grambits.engines.compiled.jit import inline
from grambits.learning.pricing.table import Integers, Table, add, combined, count_of

# The kinds of count in the table.
RULE, PAIR, CONTEXT, OPENING = range(4)
BASE_USES, BASE_RULES, TAIL_USES, TAIL_RULES, OPEN_USES = range(4, 9)

END = -1


class Costs(NamedTuple):
    """The constants of the objective. `weight` multiplies the cost of the rules."""

    weight: float
    prior: float
    """The count that each alternative of a choice starts with."""
    concentration: float
    symbol: float
    """The cost of each symbol of a body, and of its end."""
    new_pair: float
    """The cost of naming a symbol that has not followed the previous one before."""
    new_symbol: float
    """The cost of the first use of a context: a symbol, or the start of a head's bodies."""
    token: NDArray[np.float64]
    """For each terminal, the cost of saying which token it matches."""


@inline
def _key(kind: int, number: int) -> int:
    """Return the table's key for one kind of count of a symbol."""
    return combined(combined(0, kind), number)


@inline
def _total_nats(uses: int, alternatives: float) -> float:
    """Return the part of the adaptive code that does not depend on how the uses are shared."""
    return math.lgamma(uses + alternatives) - math.lgamma(alternatives) if alternatives else 0.0


@inline
def _choices(table: Table, prior: float, head: int) -> float:
    """Return that part for both choices of a nonterminal: a base, and then a tail or a stop."""
    base_uses = count_of(table, _key(BASE_USES, head))
    nats = _total_nats(base_uses, prior * count_of(table, _key(BASE_RULES, head)))
    tails = count_of(table, _key(TAIL_RULES, head))
    if tails > 0:
        stops = max(base_uses - count_of(table, _key(OPEN_USES, head)), 0)
        tail_uses = count_of(table, _key(TAIL_USES, head))
        nats += (
            _total_nats(tail_uses + stops, prior * (tails + 1))
            - math.lgamma(stops + prior)
            + math.lgamma(prior)
        )
    return nats


@inline
def _pair(table: Table, costs: Costs, context: int, symbol: int, change: int) -> float:
    """Add or remove one symbol of a body, and return the change in the cost of the rules."""
    in_context = add(table, combined(context, CONTEXT), change) + min(change, 0)
    times = add(table, combined(combined(context, PAIR), symbol), change) + min(change, 0)
    nats = costs.symbol + math.log((in_context + costs.concentration) / max(times, 1))
    if times == 0:
        nats += costs.new_pair
    if in_context == 0:
        nats += costs.new_symbol
    return change * nats


@inline
def change_uses(table: Table, costs: Costs, rule: Integers, change: int) -> float:
    """Change how often a rule is used, and return the change in the objective.

    `rule` is a head and then a body. A rule exists as long as it has uses.
    """
    head, key, nats = rule[0], combined(0, RULE), 0.0
    for position in range(len(rule)):
        key = combined(key, rule[position])
        nats += change * costs.token[rule[position]]
    before = add(table, key, change)
    after = before + change
    if after < 0:
        return math.inf
    appears = int(after > 0) - int(before > 0)
    is_tail = len(rule) > 1 and rule[1] == head
    nats += (
        math.lgamma(before + costs.prior)
        - math.lgamma(after + costs.prior)
        - _choices(table, costs.prior, head)
    )
    add(table, _key(TAIL_USES if is_tail else BASE_USES, head), change)
    add(table, _key(TAIL_RULES if is_tail else BASE_RULES, head), appears)
    if len(rule) > 1 and rule[-1] == head:
        add(table, _key(OPEN_USES, head), change)
    nats += _choices(table, costs.prior, head)
    if appears:
        context = _key(OPENING, head)
        for position in range(1, len(rule)):
            nats += costs.weight * _pair(table, costs, context, rule[position], appears)
            context = _key(PAIR, rule[position])
        nats += costs.weight * _pair(table, costs, context, END, appears)
    return nats


@inline
def has_empty_items(table: Table, head: int) -> bool:
    """Return whether a list may have empty items. That is cheap, but `[,1]` is seldom valid."""
    is_nullable = count_of(table, combined(combined(0, RULE), head)) > 0
    return is_nullable and count_of(table, _key(TAIL_RULES, head)) > 0
