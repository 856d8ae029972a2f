import numpy as np
import pytest
from pytest import approx

from grambits.engines.forest.dense import Tensors, inside_sums, outside_sums
from grambits.engines.forest.forest import COPY, Forest
from grambits.engines.forest.ranking import cheapest_first

# Three leaves, two ways to join them, a unary rule above one, and a root that gathers both.
EDGES = np.array(
    [
        *([1, 0, 0, 0], [2, 0, 0, 1], [3, 0, 0, 2]),
        *([4, 1, 2, 0], [5, 2, 3, 0], [6, 4, 3, 0], [6, 1, 5, 0], [7, 6, 0, 1]),
        *([8, 6, 0, COPY], [8, 7, 0, COPY], [9, 8, 0, 2]),
    ],
    np.int32,
)


def total(binary, unary, root, leaves):
    def join(left, right):
        return np.einsum("abc,b,c->a", binary, left, right)

    a, b, c = leaves
    whole = join(join(a, b), c) + join(a, join(b, c))
    return (root[0, 0] @ (whole + unary[:, 0] @ whole)).item()


@pytest.mark.parametrize("states", [1, 3, 8, 11])
def test_sums_and_slopes_equal_plain_algebra(states):
    chance = np.random.default_rng(states)
    rules = Tensors.zeros(np.array([[states] * 3, [states, 1, states], [1, 1, states]]))
    for rule in range(3):
        rules.of(rule)[:] = chance.random(rules.of(rule).shape)
    leaves = np.zeros((3, 16), np.float32)
    leaves[:, :states] = chance.random((3, states)) * 1e-20
    parts = [*(rules.of(rule).astype(float) for rule in range(3)), leaves[:, :states].astype(float)]
    before = total(*parts)

    inside = inside_sums(EDGES, 10, rules, leaves)
    assert inside.bits[9] == approx(-np.log2(before), abs=1e-4)

    slopes = np.zeros_like(rules.values)
    _, posteriors = outside_sums(EDGES, np.array([9], np.int32), rules, inside, slopes)
    assert posteriors[:3] == approx(1, abs=1e-5)
    assert posteriors[5] + posteriors[6] == approx(1, abs=1e-5)
    assert posteriors[7] == approx(posteriors[9], abs=1e-5)
    parts[0][-1, 0, -1] += 1e-6
    slope = (total(*parts) / before - 1) / 1e-6
    assert rules._replace(values=slopes).of(0)[-1, 0, -1] == approx(slope, rel=1e-3)


def test_derivations_come_cheapest_first():
    bits = np.array([0, 0, 0, 1, 2, 0, 0.5, 4, 0, 0, 0])
    derivations = list(cheapest_first(Forest(EDGES, bits, 10, 9)))
    assert [bits[edges].sum() for edges in derivations] == [1, 2.5, 5, 6.5]
    assert derivations[0] == [10, 8, 5, 3, 0, 1, 2]
