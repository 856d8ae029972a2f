"""Solve the polynomial equations that give the total weight of what each nonterminal derives.

For example, `S -> S S | 'a'` with probabilities 0.6 and 0.4 gives x = 0.6x² + 0.4. The least
solution is 2/3, which is the chance that a derivation ends.

The unknowns are solved one strongly connected component at a time. A cyclic one takes Newton's
method, x += (I - J(x))^-1 (F(x) - x), which converges even at a double root (Etessami and
Yannakakis 2009). It has two forms. `solve` works on costs, which never underflow, and suits the few
rules that are nullable. `probabilities` works on matrices, and suits a whole grammar.
"""

from __future__ import annotations

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, reduce
from itertools import chain
from typing import NamedTuple

from grambits import limits
from grambits.base.algebra.graphs import components, is_cycle, reachable
from grambits.base.algebra.semirings import BEST, COUNT, INFINITELY_MANY, SUM, Semiring
from grambits.errors import GrambitsError

# Newton's method gains at least a bit a round, and a double has 53.
NEWTON_ROUNDS = 200
# Below this the two sides of an equation differ only by rounding.
NEWTON_RESIDUAL = 2.0**-50
# At a double root, that leaves an error of about its square root.
DOUBLE_ROOT_ERROR = 2.0**-21
# The same two tolerances for `probabilities`, whose sums are longer.
MATRIX_RESIDUAL, NEGLIGIBLE_LOSS = 1e-14, 1e-6
# A larger component is iterated without the matrix, for at most this many multiplications.
LARGEST_MATRIX, ITERATED_FACTORS = 1500, 500_000_000


class Monomial(NamedTuple):
    """`head` gains `weight` times the product of its `factors`' values."""

    head: int
    factors: Sequence[int]
    weight: float


Component = dict[int, list[Monomial]]
"""Unknowns that depend on each other, with the terms of each."""


def cheapest(size: int, terms: Sequence[Monomial]) -> list[float]:
    """Return the least cost of each of `size` unknowns, or infinity (Knuth 1977)."""
    users: defaultdict[int, list[int]] = defaultdict(list)
    for index, term in enumerate(terms):
        for factor in term.factors:
            users[factor].append(index)
    missing = [len(term.factors) for term in terms]
    partial = [term.weight for term in terms]
    costs = [math.inf] * size
    agenda = sorted({(term.weight, term.head) for term in terms if not term.factors})
    while agenda:
        cost, head = heapq.heappop(agenda)
        if cost >= costs[head]:
            continue
        costs[head] = cost
        for index in users[head]:
            missing[index] -= 1
            partial[index] += cost
            if not missing[index] and costs[terms[index].head] == math.inf:
                heapq.heappush(agenda, (partial[index], terms[index].head))
    return costs


def solve(size: int, terms: Sequence[Monomial], semiring: Semiring) -> list[float]:
    """Return the least solution of the equations that `terms` make."""
    if semiring is BEST:
        return cheapest(size, terms)
    values = [semiring.zero] * size
    for component, is_cyclic in _components(size, terms):
        if not is_cyclic:
            [(unknown, its_terms)] = component.items()
            values[unknown] = _evaluate(its_terms, values, semiring)
        elif semiring is COUNT:
            for unknown in component:
                values[unknown] = INFINITELY_MANY
        else:
            _newton_on_costs(component, values)
            _round_to_certainty(component, values)
    return values


def probabilities(size: int, terms: Sequence[Monomial]) -> list[float] | None:
    """Return the least solution as probabilities, or None if finding it takes too long.

    The weights of the terms are costs in bits.
    """
    values = [0.0] * size
    for component, is_cyclic in _components(size, [t for t in terms if t.weight < math.inf]):
        position = {unknown: index for index, unknown in enumerate(component)}
        inner = []
        for head, factors, cost in chain.from_iterable(component.values()):
            solved = math.prod(values[factor] for factor in factors if factor not in position)
            unsolved = [position[factor] for factor in factors if factor in position]
            inner.append(Monomial(position[head], unsolved, 2**-cost * solved))
        if is_cyclic:
            found = _newton_on_matrices(len(component), inner)
        else:
            found = [math.fsum(term.weight for term in inner)]
        if found is None:
            return None
        for unknown, value in zip(component, found, strict=True):
            values[unknown] = 1.0 if value > 1 - NEGLIGIBLE_LOSS else value
    return values


def _components(size: int, terms: Sequence[Monomial]) -> Iterator[tuple[Component, bool]]:
    """Yield each component after those that it needs, and whether it is cyclic.

    Terms with a factor that is zero are left out.
    """
    best = cheapest(size, terms)
    terms_of: list[list[Monomial]] = [[] for _ in range(size)]
    for term in terms:
        if all(best[factor] < math.inf for factor in term.factors):
            terms_of[term.head].append(term)
    graph = [{factor for term in its_terms for factor in term.factors} for its_terms in terms_of]
    for unknowns in components(graph):
        yield {unknown: terms_of[unknown] for unknown in unknowns}, is_cycle(graph, unknowns)


def _evaluate(terms: Sequence[Monomial], values: Sequence[float], semiring: Semiring) -> float:
    products = (
        reduce(semiring.times, (values[factor] for factor in term.factors), term.weight)
        for term in terms
    )
    return reduce(semiring.plus, products, semiring.zero)


def _newton_on_costs(component: Component, costs: list[float]) -> None:
    """Solve a cyclic component, and write its solution into `costs`."""
    unknowns = list(component)
    position = {unknown: index for index, unknown in enumerate(unknowns)}
    for _ in range(NEWTON_ROUNDS):
        residuals = [
            _subtract(_evaluate(its_terms, costs, SUM), costs[unknown])
            for unknown, its_terms in component.items()
        ]
        if min(residuals) == math.inf:
            return
        # slopes[b][a] is the derivative of a's equation by b.
        slopes: list[dict[int, float]] = [{} for _ in component]
        for head, factors, weight in chain.from_iterable(component.values()):
            for skip, factor in enumerate(factors):
                if factor in position:
                    others = (costs[other] for at, other in enumerate(factors) if at != skip)
                    if (slope := weight + sum(others)) < math.inf:
                        add(slopes[position[factor]], position[head], slope, SUM)
        for residual, row in zip(residuals, closure(slopes, SUM), strict=True):
            for index, gain in row.items():
                costs[unknowns[index]] = SUM.plus(costs[unknowns[index]], residual + gain)
    raise GrambitsError("the sum over a cycle of rules does not converge", "check its weights")


def _newton_on_matrices(size: int, terms: list[Monomial]) -> list[float] | None:
    """Return the probabilities of a cyclic component, or None if they do not converge in time."""
    import numpy as np

    heads = np.array([term.head for term in terms])
    weights = np.array([term.weight for term in terms])
    # All the terms' factors in one array, and beside it the term that each belongs to.
    factors = np.array([factor for term in terms for factor in term.factors])
    owners = np.repeat(np.arange(len(terms)), [len(term.factors) for term in terms])
    tiny = np.finfo(float).tiny  # In place of 0, so that a factor can be divided out.
    values = np.full(size, tiny)
    has_matrix = size <= LARGEST_MATRIX
    rounds = NEWTON_ROUNDS if has_matrix else ITERATED_FACTORS // (len(factors) + len(terms))
    for _ in range(rounds):
        logs = np.log(values)[factors]
        products = np.bincount(owners, logs, len(terms))
        step = np.bincount(heads, weights * np.exp(products), size) - values
        if np.abs(step).max() < MATRIX_RESIDUAL:
            return [float(value) for value in values]
        if has_matrix:
            slopes = weights[owners] * np.exp(products[owners] - logs)
            jacobian = np.bincount(heads[owners] * size + factors, slopes, size * size)
            matrix = np.eye(size) * (1 + MATRIX_RESIDUAL) - jacobian.reshape(size, size)
            step[:] = np.linalg.solve(matrix, step)
        values = np.clip(values + step, tiny, 1)
    return None


def _round_to_certainty(component: Component, costs: list[float]) -> None:
    """Make costs near 0 exactly 0, if that solves the equations.

    At a double root Newton's method finds only half the digits, and a component that depends on
    this one would halve them again.
    """
    found = [costs[unknown] for unknown in component]
    if max(found) < DOUBLE_ROOT_ERROR:
        for unknown in component:
            costs[unknown] = 0.0
        residuals = (abs(_evaluate(its_terms, costs, SUM)) for its_terms in component.values())
        if max(residuals) > 8 * NEWTON_RESIDUAL:
            for unknown, cost in zip(component, found, strict=True):
                costs[unknown] = cost


def _subtract(larger: float, smaller: float) -> float:
    """Return the cost of the larger probability minus the smaller. Both are given as costs."""
    if larger == math.inf:
        return math.inf
    share = -math.expm1((larger - smaller) * math.log(2))
    return larger - math.log2(share) if share > NEWTON_RESIDUAL * max(1, larger) else math.inf


def closure(
    links: Sequence[Mapping[int, float]], semiring: Semiring, sources: Iterable[int] | None = None
) -> list[dict[int, float]]:
    """Return for each source the total weight of its paths to each node, with the empty path.

    `links[a][b]` is the weight of the link from a to b. By default every node is a source. The rows
    of other nodes stay empty.
    """
    parts = components(links)
    part_of = {node: index for index, part in enumerate(parts) for node in part}
    inside = cache(lambda index: _cycles(parts[index], links, semiring))
    paths: list[dict[int, float]] = [{} for _ in links]
    pairs = 0
    for source in range(len(links)) if sources is None else sources:
        row, entering = paths[source], {source: semiring.one}
        if not links[source]:
            row.update(entering)
            continue
        for index in sorted({part_of[node] for node in reachable(links, [source])}, reverse=True):
            for node in filter(entering.__contains__, parts[index]):
                for end, weight in inside(index)[node].items():
                    add(row, end, semiring.times(entering[node], weight), semiring)
            for node in parts[index]:
                for end, link in links[node].items():
                    if part_of[end] != index:
                        add(entering, end, semiring.times(row[node], link), semiring)
        pairs += len(row)
        _check_size(pairs)
    return paths


def _cycles(
    component: list[int], links: Sequence[Mapping[int, float]], semiring: Semiring
) -> dict[int, dict[int, float]]:
    """Return the closure within one component, by Kleene's algorithm."""
    if not is_cycle(links, component):
        return {component[0]: {component[0]: semiring.one}}
    _check_size(len(component) ** 2)
    members = set(component)
    rows = {
        node: {end: weight for end, weight in links[node].items() if end in members}
        for node in component
    }
    for pivot in component:
        onward = list(rows[pivot].items())
        loop = semiring.star(rows[pivot][pivot]) if pivot in rows[pivot] else semiring.one
        for row in rows.values():
            if pivot in row:
                there = semiring.times(row[pivot], loop)
                for end, weight in onward:
                    add(row, end, semiring.times(there, weight), semiring)
    for node, row in rows.items():
        add(row, node, semiring.one, semiring)
    return rows


def add(row: dict[int, float], key: int, weight: float, semiring: Semiring) -> None:
    row[key] = semiring.plus(row[key], weight) if key in row else weight


def _check_size(pairs: int) -> None:
    if pairs > limits.UNIT_PAIRS:
        raise GrambitsError(
            f"more than {limits.UNIT_PAIRS:,} pairs of nonterminals are joined by unit rules",
            "shorten the chains of rules like A -> B",
        )
