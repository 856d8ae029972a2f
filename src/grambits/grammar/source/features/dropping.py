"""Find the arguments that only build a tree or a meaning, and so can make no rule fail.

    expr(T) --> [n], rest(n, T).
    rest(L, T) --> [+, n], rest(L + n, T).
    rest(T, T) --> [].

An *output* is an argument for which every call has a variable, and an *input* one for which every
head has. That variable must be bound nowhere else: it may only go into the inputs of the rule's
goals and the outputs of its head. Unifying such an argument always succeeds, and decides nothing.
Above, the first argument of `rest` is an input and the others are outputs.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from grambits.grammar.source.features.rules import (
    FeatureRule,
    Goal,
    Relation,
    Unbound,
    Value,
    variables_in,
)

Position = tuple[Relation, int]


def dropped_positions(rules: Sequence[FeatureRule]) -> set[Position]:
    """Return the inputs and outputs. Every argument counts as both until a rule shows otherwise."""
    users: defaultdict[Relation, list[int]] = defaultdict(list)
    for index, rule in enumerate(rules):
        for goal in (rule.head, *rule.body):
            if isinstance(goal, Goal) and goal.arguments:
                users[goal.predicate].append(index)
    inputs = {(predicate, n) for predicate in users for n in range(predicate.arity)}
    outputs = set(inputs)
    waiting = set(range(len(rules)))
    while waiting:
        changed: set[Relation] = set()
        for index in waiting:
            for positions, position in [*_violations(rules[index], inputs, outputs)]:
                positions.discard(position)
                changed.add(position[0])
        waiting = {index for predicate in changed for index in users[predicate]}
    return inputs | outputs


def _violations(
    rule: FeatureRule, inputs: set[Position], outputs: set[Position]
) -> Iterator[tuple[set[Position], Position]]:
    """Yield each position that `rule` shows to be no input or no output, after the set it is in."""
    bound: Counter[Unbound] = Counter()
    claims: list[tuple[set[Position], Position, Value, bool]] = []
    for number, part in enumerate((rule.head, *rule.body)):
        if not isinstance(part, Goal):
            bound.update(variables_in(part.arguments))
            continue
        # A rule gets values from the inputs of its head, and from the outputs of its goals.
        is_head = number == 0
        receiving, passing_on = (inputs, outputs) if is_head else (outputs, inputs)
        for n, argument in enumerate(part.arguments):
            position = (part.predicate, n)
            binds = position not in passing_on
            if binds and isinstance(argument, Unbound | tuple):
                bound.update(variables_in(argument))
            if position in receiving:
                claims.append((receiving, position, argument, binds))
    for positions, position, argument, binds in claims:
        if not isinstance(argument, Unbound) or bound[argument] > (1 if binds else 0):
            yield positions, position
