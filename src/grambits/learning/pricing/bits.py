"""The search's objective: the bits of the rules, plus those of the choices that derive the corpus.

Rules. Each symbol of a body, and its end, is sent given the symbol before it, by a Chinese
restaurant process. So a frequent sequence is cheap already, and a move pays mainly if it joins
sequences that have the same neighbours.

Choices. Each nonterminal's alternatives are sent by the score's adaptive code. But the counts start
higher, so that a rare alternative of a much-used nonterminal costs more. A left-recursive
nonterminal is read as a list. That takes two separate choices: a *base* to begin with, and then
again and again a *tail* or a stop.

    E -> n | x | E + E | E !        is priced as        (n | x) ("+" (n | x) | "!")*

All the amounts here are in nats, which `Prices` converts to bits.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from grambits.base.arrays import Int64s
from grambits.base.jit.decorators import inline
from grambits.learning.pricing.table import HashTable, add, combined, count_of

# The kinds of count in the table. RULE counts the uses of a rule. CONTEXT counts the symbols that
# were sent in a context, and PAIR each of them apart. OPENING is the context of a body's first
# symbol. The others are kept for each head, and OPEN_USES are those of its right-recursive rules.
RULE, PAIR, CONTEXT, OPENING = range(4)
BASE_USES, BASE_RULES, TAIL_USES, TAIL_RULES, OPEN_USES = range(4, 9)

END = -1

LN2 = math.log(2)

RULES_WEIGHT = 0.6
"""The bits of the rules are multiplied by this, and by the user's weight."""

PRIOR = 10.0
"""The count that each alternative starts with. It is high, since a sampler or a fuzzer takes a rare
alternative as often as a common one, so that a wrong one does much harm."""

CONCENTRATION = 2.0

NEW_PAIR, NEW_CONTEXT = 4 * LN2, 2 * LN2
"""The costs of a symbol that has not followed the previous one before, and of the first use of a
context: a symbol, or the start of a head's bodies."""


class SearchCosts(NamedTuple):
    """The parameters of the objective that the search varies."""

    weight: float
    """The user's weight for the rules."""
    symbol: float = 2.5 * LN2
    """The cost of each symbol of a body, and of its end."""


@inline
def _key(kind: int, number: int) -> int:
    """Return the table's key for one kind of count of a symbol."""
    return combined(combined(0, kind), number)


@inline
def _total_nats(uses: int, priors: float) -> float:
    """Return the adaptive code's cost for the denominators, given the sum of the first counts."""
    return math.lgamma(uses + priors) - math.lgamma(priors) if priors else 0.0


@inline
def _head_nats(table: HashTable, head: int) -> float:
    """Return the cost of a head's choices, except the terms that belong to single rules."""
    base_uses = count_of(table, _key(BASE_USES, head))
    nats = _total_nats(base_uses, PRIOR * count_of(table, _key(BASE_RULES, head)))
    tails = count_of(table, _key(TAIL_RULES, head))
    if tails > 0:
        stops = max(base_uses - count_of(table, _key(OPEN_USES, head)), 0)
        tail_uses = count_of(table, _key(TAIL_USES, head))
        nats += (
            _total_nats(tail_uses + stops, PRIOR * (tails + 1))
            - math.lgamma(stops + PRIOR)
            + math.lgamma(PRIOR)
        )
    return nats


@inline
def _change_pair(
    table: HashTable, costs: SearchCosts, context: int, symbol: int, change: int
) -> float:
    """Add or remove one symbol of a body, and return the change in the cost of the rules."""
    # Both counts leave out this symbol, so removing it refunds what adding it would cost.
    in_context = add(table, combined(context, CONTEXT), change) + min(change, 0)
    times = add(table, combined(combined(context, PAIR), symbol), change) + min(change, 0)
    nats = costs.symbol + math.log((in_context + CONCENTRATION) / max(times, 1))
    if times == 0:
        nats += NEW_PAIR
    if in_context == 0:
        nats += NEW_CONTEXT
    return change * RULES_WEIGHT * costs.weight * nats


@inline
def change_uses(table: HashTable, costs: SearchCosts, rule: Int64s, change: int) -> float:
    """Change how often a rule is used, and return the change in the objective.

    `rule` is a head and then a body. A rule exists as long as it has uses.
    """
    head, key, nats = rule[0], combined(0, RULE), 0.0
    for position in range(len(rule)):
        key = combined(key, rule[position])
    before = add(table, key, change)
    after = before + change
    if after < 0:
        return math.inf
    rule_change = int(after > 0) - int(before > 0)  # 1 for a new rule, and -1 for one that goes.
    is_tail = len(rule) > 1 and rule[1] == head
    nats += math.lgamma(before + PRIOR) - math.lgamma(after + PRIOR) - _head_nats(table, head)
    add(table, _key(TAIL_USES if is_tail else BASE_USES, head), change)
    add(table, _key(TAIL_RULES if is_tail else BASE_RULES, head), rule_change)
    if len(rule) > 1 and rule[-1] == head:
        add(table, _key(OPEN_USES, head), change)
    nats += _head_nats(table, head)
    if rule_change:
        context = _key(OPENING, head)
        for position in range(1, len(rule)):
            nats += _change_pair(table, costs, context, rule[position], rule_change)
            context = _key(PAIR, rule[position])
        nats += _change_pair(table, costs, context, END, rule_change)
    return nats


@inline
def has_empty_items(table: HashTable, head: int) -> bool:
    """Return whether a list may have empty items. That is cheap, but `[,1]` is seldom valid."""
    is_nullable = count_of(table, combined(combined(0, RULE), head)) > 0
    return is_nullable and count_of(table, _key(TAIL_RULES, head)) > 0
