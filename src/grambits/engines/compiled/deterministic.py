"""Parse with the automaton of automaton.py. A sentence that it accepts has one derivation."""

from __future__ import annotations

from typing import NamedTuple

from grambits.base.arrays import Float64s, Int32s
from grambits.base.jit.decorators import inline, kernel
from grambits.base.jit.pointers import pointers
from grambits.engines.automaton import ACCEPT, FIRST_REDUCTION, GIVE_UP, LalrAutomaton
from grambits.engines.compiled.chart import GAVE_UP, ChartBatch
from grambits.engines.compiled.kernels import KernelResults
from grambits.engines.compiled.tables import ChartTables
from grambits.engines.lookahead import END

EXACT_BITS = 2.0**12
"""Costs on the grid of weights.py add up exactly up to here, so a larger sum is taken in parts."""


class LalrRules(NamedTuple):
    """The bodies and costs of the rules, and the costs of the matches in `ChartTables`."""

    body_start: Int32s
    body: Int32s
    costs: Float64s
    match_costs: Float64s


class Stacks(NamedTuple):
    """Three arrays of `room` numbers each. A sentence that needs more is left to the chart."""

    room: int
    wants_steps: bool
    states: Int32s
    reduced: Int32s
    steps: Int32s
    """The rules of the derivations that were found, last first, as in trace.py."""


@kernel
def run(
    automaton: LalrAutomaton,
    tables: ChartTables,
    rules: LalrRules,
    stacks: Stacks,
    batch: ChartBatch,
    results: KernelResults,
) -> None:
    """Parse each sentence of a batch. One that meets a conflict or an error costs `GAVE_UP`."""
    parts = pointers(rules), pointers(stacks), pointers(batch)
    steps = 0
    for index in range(len(results.costs)):
        count = _reduce(pointers(automaton), *parts, index, stacks.room - steps)
        results.costs[index] = GAVE_UP
        if count:
            _read_derivation(pointers(tables), *parts, pointers(results), index, count, steps)
        steps += count
        results.step_ends[index] = steps


@inline
def _reduce(
    automaton: LalrAutomaton,
    rules: LalrRules,
    stacks: Stacks,
    batch: ChartBatch,
    index: int,
    room: int,
) -> int:
    """List the sentence's rules in `reduced`, children first. Return how many, or 0 to give up."""
    position, end = int(batch.starts[index]), int(batch.starts[index + 1])
    room -= end - position + 1  # This leaves room for a state after each token.
    state = depth = count = stacks.states[0] = 0
    while True:
        column = automaton.token_column[batch.tokens[position]] if position < end else END
        action = automaton.actions[state + column]
        while action <= FIRST_REDUCTION and count < room:
            rule = FIRST_REDUCTION - action
            stacks.reduced[count] = rule
            count += 1
            depth -= rules.body_start[rule + 1] - rules.body_start[rule] - 1
            state = automaton.actions[stacks.states[depth - 1] + automaton.head_column[rule]]
            stacks.states[depth] = state
            action = automaton.actions[state + column]
        if action <= GIVE_UP or room <= 0:
            return count if action == ACCEPT else 0
        position += 1
        depth += 1
        state = stacks.states[depth] = action


@inline
def _read_derivation(
    tables: ChartTables,
    rules: LalrRules,
    stacks: Stacks,
    batch: ChartBatch,
    results: KernelResults,
    index: int,
    count: int,
    steps: int,
) -> None:
    """Add up the cost of the rules in `reduced`, and note the steps and the terminals.

    The tree is walked from the root and from the right, which reads `reduced` backwards.
    """
    agenda, position = stacks.states, int(batch.starts[index + 1])
    cost = earlier_cost = 0.0
    agenda[0], depth = tables.start, 1
    while depth:
        depth -= 1
        symbol = agenda[depth]
        if symbol < 0:  # This stands for the rule ~symbol, whose children are done.
            stacks.steps[steps] = ~symbol
            steps += 1
        elif symbol < tables.nonterminals:
            count -= 1
            rule = stacks.reduced[count]
            cost += rules.costs[rule]
            if stacks.wants_steps:
                agenda[depth] = ~rule
                depth += 1
            for index_in_body in range(rules.body_start[rule], rules.body_start[rule + 1]):
                agenda[depth] = rules.body[index_in_body]
                depth += 1
        else:
            position -= 1
            match = tables.match_start[batch.tokens[position]]
            while tables.match_symbol[match] != symbol:
                match += 1
            cost += rules.match_costs[match]
            results.terminals[position] = symbol
            if cost > EXACT_BITS:
                earlier_cost, cost = earlier_cost + cost, 0.0
    results.costs[index] = earlier_cost + cost
    results.reached[index] = batch.starts[index + 1] - position
