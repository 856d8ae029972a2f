"""Price many moves in one compiled call. A move touches only the rules that hold its patterns.

A move that is given as rewrites is first turned into changes of the rules' uses. If `S -> a x c`
has 3 uses, rewriting `x` to `N` gives:

    S -> a x c   -3        S -> a N c   +3        N -> x   +3

The changes are then made in the table of counts, which gives their price, and undone.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grambits.base.arrays import Int64s
from grambits.base.jit.decorators import inline, kernel
from grambits.learning.pricing.bits import SearchCosts, change_uses, has_empty_items
from grambits.learning.pricing.table import HashTable, undo

EDGE = 0x10000
"""At either end of a body, the neighbour is a symbol whose code is the head's plus this."""

FIELDS = 4
"""A rewrite is four strings: its pattern, its target, and the left and right neighbours."""

SCRATCH_ROWS = 5
SEEN, AFFECTED, REPLACED, BEFORE, AFTER = range(SCRATCH_ROWS)
"""The rows of `scratch`: a flag for each rule, a list of rules, how often each rewrite applied, and
one rule before and after a rewrite."""


class Strings(NamedTuple):
    """Strings of symbols in one array. String `i` ends at `ends[i]`."""

    symbols: Int64s
    ends: Int64s


class RuleArrays(NamedTuple):
    """A grammar. Each string is a head and a body. `by_symbol` lists the rules with each symbol."""

    strings: Strings
    uses: Int64s
    by_symbol: Strings


class Changes(NamedTuple):
    """Rules, and the change in the uses of each."""

    strings: Strings
    uses: Int64s


@inline
def _start(strings: Strings, index: int) -> int:
    """Return where a string begins in the array of symbols."""
    return int(strings.ends[index - 1]) if index else 0


@inline
def _span(strings: Strings, index: int) -> slice:
    """Return the slice of the array of symbols that holds a string."""
    return slice(_start(strings, index), strings.ends[index])


@inline
def _is_among(symbol: int, neighbours: Int64s) -> bool:
    """Return whether the symbol is among the neighbours. An empty list allows any."""
    for neighbour in neighbours:
        if neighbour == symbol:
            return True
    return len(neighbours) == 0


@inline
def _rewrite(rule: Int64s, length: int, rewrites: Strings, first: int, out: Int64s) -> int:
    """Apply the rewrite whose strings begin at `first` to `rule[:length]`, from left to right.

    Return the number of replacements. The new rule goes to `out`, and its length to `out[-1]`.
    `out` is used as a stack, so the result of one replacement can be part of the next.
    """
    pattern = rewrites.symbols[_span(rewrites, first)]
    target = rewrites.symbols[_span(rewrites, first + 1)][0]
    lefts = rewrites.symbols[_span(rewrites, first + 2)]
    rights = rewrites.symbols[_span(rewrites, first + 3)]
    edge, size, top, replaced = rule[0] + EDGE, len(pattern), 0, 0
    for position in range(length):
        out[top] = rule[position]
        top += 1
        right = rule[position + 1] if position + 1 < length else edge
        while top > size and _is_among(right, rights):
            start, matched = top - size, 0
            while matched < size and out[start + matched] == pattern[matched]:
                matched += 1
            left = out[start - 1] if start > 1 else edge
            if matched < size or not _is_among(left, lefts):
                break
            if size == 0 and (left == target or right == target):
                break
            out[start], top, replaced = target, start + 1, replaced + 1
            if size < 2:
                break
    out[-1] = top
    return replaced


@inline
def _append(changes: Changes, count: int, head: int, body: Int64s, uses: int) -> int:
    """Note a change, unless the rule is like `A -> A`. Return the new number of changes."""
    if len(body) == 1 and body[0] == head:
        return count
    start = _start(changes.strings, count)
    changes.strings.symbols[start] = head
    for position in range(len(body)):
        changes.strings.symbols[start + 1 + position] = body[position]
    changes.strings.ends[count], changes.uses[count] = start + 1 + len(body), uses
    return count + 1


@inline
def _add_rules_with(rules: RuleArrays, symbol: int, seen: Int64s, found: Int64s, count: int) -> int:
    """Add the unseen rules that have the symbol to `found`, and return its new length."""
    if symbol < len(rules.by_symbol.ends):
        for index in rules.by_symbol.symbols[_span(rules.by_symbol, symbol)]:
            if not seen[index]:
                seen[index], found[count], count = 1, index, count + 1
    return count


@inline
def _affected(rules: RuleArrays, rewrites: Strings, first: int, last: int, scratch: Int64s) -> int:
    """List the rules that the rewrites may change in `scratch`, and return their number."""
    count, seen, found = 0, scratch[SEEN], scratch[AFFECTED]
    for field in range(first, last, FIELDS):
        pattern = rewrites.symbols[_span(rewrites, field)]
        rarest, fewest = 0, len(rules.uses) + 1
        for symbol in pattern:
            if symbol < len(rules.by_symbol.ends):
                users = len(rules.by_symbol.symbols[_span(rules.by_symbol, symbol)])
                if 0 < users < fewest:
                    rarest, fewest = symbol, users
        count = _add_rules_with(rules, rarest, seen, found, count)
        if len(pattern) == 0:  # An empty pattern matches after any of its left neighbours.
            for left in rewrites.symbols[_span(rewrites, field + 2)]:
                count = _add_rules_with(rules, left % EDGE, seen, found, count)
    for index in found[:count]:
        seen[index] = 0
    return count


@kernel
def rewritten(
    rules: RuleArrays, rewrites: Strings, first: int, last: int, scratch: Int64s, changes: Changes
) -> int:
    """Fill in the changes of one move, and return their number, or 0 if a rewrite never applies.

    The move is the strings from `first` to `last`. A target that is written twice means a renaming,
    which applies to heads too and adds no rule.
    """
    count, replaced, current, result = 0, scratch[REPLACED], scratch[BEFORE], scratch[AFTER]
    replaced[: last - first] = 0
    for index in scratch[AFFECTED][: _affected(rules, rewrites, first, last, scratch)]:
        rule, uses = rules.strings.symbols[_span(rules.strings, index)], rules.uses[index]
        length, is_changed = len(rule), False
        for position in range(length):
            current[position] = rule[position]
        for field in range(first, last, FIELDS):
            times = _rewrite(current, length, rewrites, field, result)
            current, result, length = result, current, result[-1]
            target = rewrites.symbols[_span(rewrites, field + 1)]
            if len(target) == 2 and current[0] == rewrites.symbols[_span(rewrites, field)][0]:
                current[0], times = target[0], times + 1
            replaced[field - first] += times * uses
            is_changed |= times > 0
        if is_changed:
            count = _append(changes, count, rule[0], rule[1:], -uses)
            count = _append(changes, count, current[0], current[1:length], uses)
    for field in range(first, last, FIELDS):
        pattern = rewrites.symbols[_span(rewrites, field)]
        target = rewrites.symbols[_span(rewrites, field + 1)]
        if replaced[field - first] == 0:
            return 0
        if len(target) == 1:
            count = _append(changes, count, target[0], pattern, replaced[field - first])
    return count


@kernel
def make_changes(
    table: HashTable, costs: SearchCosts, changes: Changes, first: int, last: int
) -> float:
    """Make the changes in the table, and return what they add to the objective."""
    nats = 0.0
    for index in range(first, last):
        rule = changes.strings.symbols[_span(changes.strings, index)]
        nats += change_uses(table, costs, rule, changes.uses[index])
    return nats


@kernel
def _price(table: HashTable, costs: SearchCosts, changes: Changes, first: int, last: int) -> float:
    """Return what the changes would add to the objective, or infinity if they are not allowed."""
    nats = make_changes(table, costs, changes, first, last)
    for index in range(first, last):
        if has_empty_items(table, changes.strings.symbols[_start(changes.strings, index)]):
            nats = math.inf
    undo(table)
    return nats


@kernel
def price_edits(
    table: HashTable,
    costs: SearchCosts,
    changes: Changes,
    ends: Int64s,
    prices: NDArray[np.float64],
) -> None:
    """Fill in the nats that each move adds. The changes of move `i` end at `ends[i]`."""
    for move in range(len(ends)):
        prices[move] = _price(table, costs, changes, ends[move - 1] if move else 0, ends[move])


@kernel
def price_rewrites(
    table: HashTable,
    costs: SearchCosts,
    rules: RuleArrays,
    rewrites: Strings,
    ends: Int64s,
    scratch: Int64s,
    changes: Changes,
    prices: NDArray[np.float64],
) -> None:
    """Fill in the nats that each move adds. The strings of move `i` end at `ends[i]`."""
    for move in range(len(ends)):
        first = ends[move - 1] if move else 0
        count = rewritten(rules, rewrites, first, ends[move], scratch, changes)
        nats = _price(table, costs, changes, 0, count)
        prices[move] = nats if count else math.inf
