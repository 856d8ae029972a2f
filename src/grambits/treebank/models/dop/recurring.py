"""Find the largest fragments that pairs of binary trees share (Sangati and Zuidema 2011).

Two nodes with the same production share one largest fragment. It counts unless their parents match
too, since then it is part of a larger one.

    (S (A a) (B b)) and (S (A a) (B c)) share (S (A a) (B))

Walking every pair of nodes would be slow, so we use *paths*. A path starts at a node and goes down,
noting each production and whether it goes left or right. The fragment that two nodes share consists
of the paths that both have. So a list of the nodes that have each path gives the fragments of all
pairs at once.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from grambits import limits
from grambits.base.arrays import Float64s, Int64s
from grambits.base.jit.decorators import inline, kernel
from grambits.engines.forest.refinement import require_room
from grambits.errors import GrambitsError
from grambits.grammar.fragments import NOTHING, Nodes

_SEVERAL = -1
"""Stands for the tree of a subtree that occurs in more than one."""
_BYTES_PER_PATH = 48


class _Positions(NamedTuple):
    """Each place where a subtree stands: as a root, or on one side of a distinct parent.

    They are sorted by production, and then by context: the parent's production and the side.
    """

    subtrees: Int64s
    productions: Int64s
    contexts: Int64s
    trees: Int64s
    counts: Float64s


class _Lists(NamedTuple):
    """List i is `items[starts[i] : starts[i + 1]]`, in rising order."""

    starts: Int64s
    items: Int64s


def recurring_fragments(nodes: Nodes, trees: dict[int, float]) -> dict[int, float]:
    """Return the count of each recurring fragment in `trees`, and add the fragments to `nodes`."""
    production_of = nodes.productions()
    productions = np.zeros(len(nodes), np.int64)
    productions[list(production_of)] = [number + 1 for number in production_of.values()]
    sides = np.zeros((len(nodes), 2), np.int64)
    sides[list(production_of)] = [
        (*nodes.children(number), NOTHING)[:2] for number in production_of
    ]
    sides[productions[sides] == 0] = NOTHING

    positions = _positions(nodes, trees, productions, sides)
    paths, holders = _recurring_paths(positions, productions, sides)
    # Fragments are told apart by 64-bit hashes. Among a million, two collide once in 4e7 treebanks.
    keys = np.random.PCG64(0).random_raw(len(holders.starts)).view(np.int64)
    pairs = _distinct_pairs(positions, paths, holders, keys)
    counts = _occurrences(positions, paths, holders, pairs).tolist()
    sites = {number: nodes.number((nodes.label(number),)) for number in production_of}
    fragments = (
        _common(nodes, production_of, sites, *pair) for pair in positions.subtrees[pairs].tolist()
    )
    return dict(zip(fragments, counts, strict=True))


def _positions(
    nodes: Nodes, trees: dict[int, float], productions: Int64s, sides: Int64s
) -> _Positions:
    only_tree = {root: root if count == 1 else _SEVERAL for root, count in trees.items()}
    for number, _, children in reversed(list(nodes.branches())):
        for child in children:
            if only_tree.setdefault(child, only_tree[number]) != only_tree[number]:
                only_tree[child] = _SEVERAL
    tree_of = np.zeros(len(nodes), np.int64)
    tree_of[list(only_tree)] = list(only_tree.values())

    parents, side = np.nonzero(sides)
    # A repeated tree gets one position for its first copy and one for the rest, so that they match.
    tops = [(root, part) for root, count in trees.items() for part in (1, count - 1) if part]
    roots, root_counts = map(np.array, zip(*tops, strict=True))
    root_contexts = -1 - np.arange(len(roots))  # Each root has a context of its own.
    root_trees = [root if trees[root] == 1 else _SEVERAL for root, _ in tops]
    subtrees = np.concatenate([sides[parents, side], roots])
    contexts = np.concatenate([2 * productions[parents] + side, root_contexts])
    in_trees = np.concatenate([tree_of[parents], root_trees])
    counts = np.concatenate([np.array(nodes.occurrences(trees), float)[parents], root_counts])
    order = np.lexsort((contexts, productions[subtrees]))
    subtrees = subtrees[order]
    return _Positions(
        subtrees, productions[subtrees], contexts[order], in_trees[order], counts[order]
    )


def _recurring_paths(
    positions: _Positions, productions: Int64s, sides: Int64s
) -> tuple[_Lists, _Lists]:
    """Return the paths of each position, and the positions of each path.

    They are found one level at a time. `owners` has the position at which each path starts, and
    `ends` the subtree that it has reached.
    """
    owners = np.arange(len(positions.subtrees))
    ends, steps = positions.subtrees, positions.productions
    all_owners: list[Int64s] = []
    all_paths: list[Int64s] = []
    size = known = 0
    while len(owners):
        if len(all_paths) > limits.RECURRING_DEPTH:
            raise GrambitsError(
                f"two trees share a fragment more than {limits.RECURRING_DEPTH:,} levels deep",
                "use --model dop-equal",
            )
        # A path is kept if it occurs in two trees.
        _, firsts, paths = np.unique(steps, return_index=True, return_inverse=True)
        trees = positions.trees[owners]
        in_two_trees = (trees != trees[firsts[paths]]) | (trees == _SEVERAL)
        kept = np.bincount(paths, in_two_trees)[paths] > 0
        owners, ends, paths = owners[kept], ends[kept], paths[kept]
        all_owners.append(owners)
        all_paths.append(paths + known)
        size, known = size + len(paths), known + len(firsts)
        require_room(size * _BYTES_PER_PATH, "use fewer trees, or --model dop-equal")
        # Extend each path to the children of its end. Equal paths get the same number in `steps`.
        above, side = np.nonzero(sides[ends])
        owners, ends = owners[above], sides[ends[above], side]
        steps = (2 * paths[above] + side) * len(productions) + productions[ends]
    owners, paths = np.concatenate(all_owners), np.concatenate(all_paths)
    return _lists(owners, paths, len(positions.subtrees)), _lists(paths, owners, known)


def _lists(keys: Int64s, items: Int64s, size: int) -> _Lists:
    """Return `size` lists, in which each item goes to the list that its key names."""
    base = items.max(initial=0) + 1
    keys, items = np.divmod(np.sort(keys * base + items), base)
    return _Lists(np.searchsorted(keys, np.arange(size + 1)), items)


def _common(
    nodes: Nodes, production_of: dict[int, int], sites: dict[int, int], one: int, other: int
) -> int:
    """Return the largest fragment that two subtrees both have at their root."""
    pairs = [(one, other)]
    for first, second in pairs:
        if first != second and production_of[first] == production_of[second]:
            pairs += zip(nodes.children(first), nodes.children(second), strict=True)
    built: dict[tuple[int, int], int] = {}
    for pair in reversed(pairs):
        first, second = pair
        if first == second or production_of[first] != production_of[second]:
            built[pair] = first if first == second else sites[first]
        else:
            below = zip(nodes.children(first), nodes.children(second), strict=True)
            built[pair] = nodes.number((nodes.label(first), *map(built.__getitem__, below)))
    return built[one, other]


@kernel
def _distinct_pairs(positions: _Positions, paths: _Lists, holders: _Lists, keys: Int64s) -> Int64s:
    """Return one pair of positions for each recurring fragment.

    A fragment is recognised by its hash, which is the XOR of the keys of its paths.
    """
    productions, contexts, trees = positions.productions, positions.contexts, positions.trees
    hashes, seen = np.zeros(len(trees), np.int64), np.zeros(4, np.int64)
    pairs: list[tuple[int, int]] = []
    # A position is paired with those from `first` to `stop`: same production, but another context.
    first = stop = 0
    for position in range(len(trees)):
        if productions[position] != productions[first]:
            first = stop = position
        elif contexts[position] != contexts[stop]:
            stop = position
        while 2 * (len(pairs) + stop - first) > len(seen):
            smaller, seen = seen, np.zeros(2 * len(seen), np.int64)
            for known in smaller:
                _is_new(seen, known)
        for path in _row(paths, position):
            key = keys[path]
            for other in _row(holders, path):
                if other >= stop:
                    break
                hashes[other] ^= key
        for other in range(first, stop):
            in_two_trees = trees[other] != trees[position] or trees[position] == _SEVERAL
            if in_two_trees and _is_new(seen, hashes[other]):
                pairs.append((position, other))
            hashes[other] = 0
    return np.array(pairs) if len(pairs) else np.zeros((0, 2), np.int64)


@kernel
def _row(lists: _Lists, index: int) -> Int64s:
    return lists.items[lists.starts[index] : lists.starts[index + 1]]


@inline
def _is_new(seen: Int64s, key: np.int64) -> bool:
    """Add a key to a hash set, and return whether it was missing.

    The set has open addressing and always holds 0. Its length is a power of 2.
    """
    slot = key & (len(seen) - 1)
    while seen[slot] != key:
        if not seen[slot]:
            seen[slot] = key
            return True
        slot = (slot + 1) & (len(seen) - 1)
    return False


@kernel
def _occurrences(positions: _Positions, paths: _Lists, holders: _Lists, pairs: Int64s) -> Float64s:
    """Return how often each pair's fragment occurs. It can only be where its rarest path is."""
    totals, starts = np.zeros(len(pairs)), holders.starts
    # For each path, the last pair whose first position has it, and whose fragment has it.
    in_one, in_both = np.full(len(starts), -1), np.full(len(starts), -1)
    for pair in range(len(pairs)):
        one, other = pairs[pair, 0], pairs[pair, 1]
        for path in _row(paths, one):
            in_one[path] = pair
        size, rarest = 0, _row(paths, one)[0]
        for path in _row(paths, other):
            if in_one[path] == pair:
                in_both[path], size = pair, size + 1
                if starts[path + 1] - starts[path] < starts[rarest + 1] - starts[rarest]:
                    rarest = path
        for position in _row(holders, rarest):
            found = 0
            for path in _row(paths, position):
                if in_both[path] == pair:
                    found += 1
            if found == size:
                totals[pair] += positions.counts[position]
    return totals
