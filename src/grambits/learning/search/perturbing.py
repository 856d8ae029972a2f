"""Ways out of a local optimum. Each gives a worse draft, from which a descent may do better."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from grambits.learning.search.crossover import crossed
from grambits.learning.search.descent import Search
from grambits.learning.search.drafts import (
    TOP,
    Draft,
    Production,
    merged,
    nonterminals,
    reachable_from,
    tidied,
)
from grambits.learning.search.objective import Objective, Parsed
from grambits.learning.search.specialising import flattened

LEAST_WEIGHT, MOST_WEIGHT = 1.1, 3.5
"""`generalised` multiplies the weight of the grammar by a factor between these."""


def perturbed(
    search: Search, state: Parsed, donors: Sequence[Parsed] = ()
) -> tuple[Parsed, list[Production]]:
    """A draft nearby, and the rules that should not come straight back."""
    random, draft = search.random, state.draft
    heads, gone = nonterminals(draft)[1:], _some_rules(search, draft)
    chances = {
        "relearn": 3,
        "generalise": 1.5,
        "move": 1.5,
        "patch": 1.5 if len(gone) < len(draft) / 3 else 0,
        "flatten": 0.5,
        "merge": 1.5 if len(heads) > 1 else 0,
        "cross": 4 if donors else 0,
    }
    new: Draft | None
    match random.choices(list(chances), list(chances.values()))[0]:
        case "patch":
            return search.settled(search.without(state, gone)) or state, gone
        case "flatten":
            return search.settled(_flattened(search, state, gone)) or state, gone
        case "relearn":
            new = generalised(search, _flattened(search, state, gone))
        case "generalise":
            new = generalised(search, draft)
        case "move":
            moves = search.neighbours(state) or [draft]
            new = moves[int(len(moves) * random.random() ** 3)]
        case "merge":
            new = merged(draft, *random.sample(heads, 2))
        case _:
            new = crossed(state, random.choice(donors), random)
    return search.settled(new) or state, []


def generalised(search: Search, draft: Draft) -> Draft | None:
    """After a descent in which the grammar weighs more, and may be priced by another code."""
    random, objective = search.random, search.objective
    factor = math.exp(random.uniform(math.log(LEAST_WEIGHT), math.log(MOST_WEIGHT)))
    evidence = replace(objective.evidence, negatives=(), literals=())
    other = Objective(evidence, objective.weight * factor, by_context=random.random() < 0.5)
    heavier = Search(other, random, search.deadline)
    state = heavier.settled(draft)
    result = heavier.descended(state, record=0).draft if state else None
    objective.work += other.work
    return result


def _flattened(search: Search, state: Parsed, gone: Sequence[Production]) -> Draft:
    evidence, by_neighbour = search.objective.evidence, search.random.random() < 0.3
    return tidied(evidence.brackets.cut(flattened(state.trees, gone), by_neighbour), evidence.kept)


def _some_rules(search: Search, draft: Draft) -> list[Production]:
    """A rule, or those that share its head or a symbol, or all that its head leads to."""
    random, rules = search.random, [rule for rule in draft if rule[0] != TOP]
    head, body = rule = random.choice(rules)
    symbol, below = random.choice(body or head), reachable_from(draft, head)
    options = [
        [rule],
        [other for other in rules if other[0] == head],
        [each for each in rules if each == rule or (each[0] == head and random.random() < 0.5)],
        [other for other in rules if other == rule or symbol in other[1]],
        [other for other in rules if other[0] in below],
    ]
    return random.choice(options)
