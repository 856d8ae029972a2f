"""The largest fragments that two binary trees have in common (Sangati and Zuidema 2011).

Two nodes with the same production share one largest fragment. It counts unless their parents
match too, since then it is part of a larger one.

A path goes down from a node, through productions and the sides that it takes. Two nodes share the
fragment of the paths that both have, so the nodes of each path tell every pair's fragment at once.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grambits import limits
from grambits.engines.compiled.jit import inline, kernel
from grambits.engines.forest.forest import Floats
from grambits.engines.forest.refinement import require_room
from grambits.errors import GrambitsError
from grambits.grammar.fragments import NOTHING, Nodes

Numbers = NDArray[np.int64]

_SEVERAL = -1
_BYTES_A_PATH = 48


class _Places(NamedTuple):
    """Where subtrees stand, in order of production and then of context: parent and side."""

    subtrees: Numbers
    productions: Numbers
    contexts: Numbers
    trees: Numbers
    counts: Floats


class _Lists(NamedTuple):
    """List i is `items[starts[i] : starts[i + 1]]`, in rising order."""

    starts: Numbers
    items: Numbers


def recurring_fragments(nodes: Nodes, trees: dict[int, float]) -> dict[int, float]:
    """Each recurring fragment, added to `nodes`, and how often it occurs in the counted trees."""
    kinds = nodes.productions()
    productions = np.zeros(len(nodes), np.int64)
    productions[list(kinds)] = [kind + 1 for kind in kinds.values()]
    sides = np.zeros((len(nodes), 2), np.int64)
    sides[list(kinds)] = [(*nodes.children(number), NOTHING)[:2] for number in kinds]
    sides[productions[sides] == 0] = NOTHING

    places = _places(nodes, trees, productions, sides)
    paths, holders = _recurring_paths(places, productions, sides)
    # Fragments are told apart by 64-bit hashes. Among a million, two collide once in 4e7 treebanks.
    keys = np.random.PCG64(0).random_raw(len(holders.starts)).view(np.int64)
    pairs = _distinct_pairs(places, paths, holders, keys)
    counts = _occurrences(places, paths, holders, pairs).tolist()
    sites = {number: nodes.number((nodes.label(number),)) for number in kinds}
    fragments = (_common(nodes, kinds, sites, *pair) for pair in places.subtrees[pairs].tolist())
    return dict(zip(fragments, counts, strict=True))


def _places(nodes: Nodes, trees: dict[int, float], productions: Numbers, sides: Numbers) -> _Places:
    only_tree = {root: root if count == 1 else _SEVERAL for root, count in trees.items()}
    for number, _, children in reversed(list(nodes.branches())):
        for child in children:
            if only_tree.setdefault(child, only_tree[number]) != only_tree[number]:
                only_tree[child] = _SEVERAL
    tree_of = np.zeros(len(nodes), np.int64)
    tree_of[list(only_tree)] = list(only_tree.values())

    parents, side = np.nonzero(sides)
    # A repeated tree stands twice, so that it can match itself.
    tops = [(root, part) for root, n in trees.items() for part in (1, n - 1) if part]
    roots = np.array([root for root, _ in tops])
    subtrees = np.concatenate([sides[parents, side], roots])
    columns: tuple[NDArray[Any], ...] = (
        subtrees,
        productions[subtrees],
        np.concatenate([2 * productions[parents] + side, ~np.arange(len(roots))]),
        np.concatenate([tree_of[parents], [r if trees[r] == 1 else _SEVERAL for r, _ in tops]]),
        np.concatenate([np.array(nodes.occurrences(trees), float)[parents], [n for _, n in tops]]),
    )
    order = np.lexsort((columns[2], columns[1]))
    return _Places(*(column[order] for column in columns))


def _recurring_paths(
    places: _Places, productions: Numbers, sides: Numbers
) -> tuple[_Lists, _Lists]:
    """The paths of each place and the places of each path, found one level at a time."""
    owners, ends, steps = np.arange(len(places.subtrees)), places.subtrees, places.productions
    all_owners: list[Numbers] = []
    all_paths: list[Numbers] = []
    size = known = 0
    while len(owners):
        if len(all_paths) > limits.RECURRING_DEPTH:
            raise GrambitsError(
                f"two trees share a fragment more than {limits.RECURRING_DEPTH:,} levels deep",
                "use --model dop-equal",
            )
        _, firsts, paths = np.unique(steps, return_index=True, return_inverse=True)
        trees = places.trees[owners]
        is_apart = (trees != trees[firsts[paths]]) | (trees == _SEVERAL)
        kept = np.bincount(paths, is_apart)[paths] > 0
        owners, ends, paths = owners[kept], ends[kept], paths[kept]
        all_owners.append(owners)
        all_paths.append(paths + known)
        size, known = size + len(paths), known + len(firsts)
        require_room(size * _BYTES_A_PATH, "use fewer trees, or --model dop-equal")
        above, side = np.nonzero(sides[ends])
        owners, ends = owners[above], sides[ends[above], side]
        steps = (2 * paths[above] + side) * len(productions) + productions[ends]
    owners, paths = np.concatenate(all_owners), np.concatenate(all_paths)
    return _lists(owners, paths, len(places.subtrees)), _lists(paths, owners, known)


def _lists(keys: Numbers, items: Numbers, size: int) -> _Lists:
    base = items.max(initial=0) + 1
    keys, items = np.divmod(np.sort(keys * base + items), base)
    return _Lists(np.searchsorted(keys, np.arange(size + 1)), items)


def _common(
    nodes: Nodes, kinds: dict[int, int], sites: dict[int, int], one: int, other: int
) -> int:
    pairs = [(one, other)]
    for first, second in pairs:
        if first != second and kinds[first] == kinds[second]:
            pairs += zip(nodes.children(first), nodes.children(second), strict=True)
    built: dict[tuple[int, int], int] = {}
    for pair in reversed(pairs):
        first, second = pair
        if first == second or kinds[first] != kinds[second]:
            built[pair] = first if first == second else sites[first]
        else:
            below = zip(nodes.children(first), nodes.children(second), strict=True)
            built[pair] = nodes.number((nodes.label(first), *map(built.__getitem__, below)))
    return built[one, other]


@kernel
def _distinct_pairs(places: _Places, paths: _Lists, holders: _Lists, keys: Numbers) -> Numbers:
    """One pair of places for each recurring fragment."""
    productions, contexts, trees = places.productions, places.contexts, places.trees
    shared, seen = np.zeros(len(trees), np.int64), np.zeros(4, np.int64)
    pairs = [0][:0]
    first = unlike = 0
    for place in range(len(trees)):
        if productions[place] != productions[first]:
            first = unlike = place
        elif contexts[place] != contexts[unlike]:
            unlike = place
        while 2 * (len(pairs) + unlike - first) > len(seen):
            smaller, seen = seen, np.zeros(2 * len(seen), np.int64)
            for known in smaller:
                _is_new(seen, known)
        for path in paths.items[paths.starts[place] : paths.starts[place + 1]]:
            key = keys[path]
            for other in holders.items[holders.starts[path] : holders.starts[path + 1]]:
                if other >= unlike:
                    break
                shared[other] ^= key
        for other in range(first, unlike):
            is_apart = trees[other] != trees[place] or trees[place] == _SEVERAL
            if is_apart and _is_new(seen, shared[other]):
                pairs.append(place * len(trees) + other)
            shared[other] = 0
    found = np.zeros((len(pairs), 2), np.int64)
    for index, pair in enumerate(pairs):
        found[index, 0], found[index, 1] = divmod(pair, len(trees))
    return found


@inline
def _is_new(seen: Numbers, key: np.int64) -> bool:
    """Add to a hash set with open addressing, which always holds 0. Its length is a power of 2."""
    slot = key & (len(seen) - 1)
    while seen[slot] != key:
        if not seen[slot]:
            seen[slot] = key
            return True
        slot = (slot + 1) & (len(seen) - 1)
    return False


@kernel
def _occurrences(places: _Places, paths: _Lists, holders: _Lists, pairs: Numbers) -> Floats:
    """Look for each pair's fragment only at the places of its rarest path."""
    totals, marks = np.zeros(len(pairs)), np.zeros(len(holders.starts), np.int64)
    starts = holders.starts
    for index in range(len(pairs)):
        one, other, in_both = pairs[index, 0], pairs[index, 1], 2 * index + 2
        for path in paths.items[paths.starts[one] : paths.starts[one + 1]]:
            marks[path] = in_both - 1
        size, rarest = 0, paths.items[paths.starts[one]]
        for path in paths.items[paths.starts[other] : paths.starts[other + 1]]:
            if marks[path] == in_both - 1:
                marks[path], size = in_both, size + 1
                if starts[path + 1] - starts[path] < starts[rarest + 1] - starts[rarest]:
                    rarest = path
        for place in holders.items[starts[rarest] : starts[rarest + 1]]:
            found = 0
            for path in paths.items[paths.starts[place] : paths.starts[place + 1]]:
                found += marks[path] == in_both
            if found == size:
                totals[index] += places.counts[place]
    return totals
