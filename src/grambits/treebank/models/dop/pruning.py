"""The forest of a sentence's likely productions, over the spans that a PCFG finds likely.

Each span has a stack of items. The lowest is built by binary rules, each of the next by a unary
rule from the one below, and the top one gathers them all. So the forest has no cycles.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from grambits.engines.forest.forest import COPY, NO_ITEM, Forest, Ints
from grambits.engines.forest.refinement import BYTES_AN_EDGE, Allowed, require_room
from grambits.treebank.models.dop.tables import BINARY, HIDDEN, UNARY, Tables

WORD_LAYER, TAG_LAYER = 0, 1


class Leaf(NamedTuple):
    """What stands at one position: a terminal or, where its rule is missing, a given tag.

    `tag` is the column of the given tag, which alone may stand right above the word.
    """

    symbol: int
    layer: int
    tag: int = HIDDEN


class Chart(NamedTuple):
    """A forest of productions, with the symbol, span and layer of each item."""

    forest: Forest
    symbols: Ints
    starts: NDArray[np.intp]
    ends: NDArray[np.intp]
    layers: Ints


def likely_productions(
    tables: Tables, leaves: Sequence[Leaf], likely: NDArray[np.bool_], least: float
) -> Chart | None:
    """Keep the productions with a posterior of `least`. None if they make no whole tree.

    A symbol is tried over a span only if `likely[start, end, tables.columns[symbol]]`.
    """
    length, height = len(leaves), max(TAG_LAYER, tables.unary_chains[0]) + 2
    is_used = likely.any(axis=2) | np.eye(length + 1, k=1, dtype=bool)
    if not is_used[0, length]:
        return None
    starts, ends = np.nonzero(is_used)
    narrow_first = np.argsort(ends - starts, kind="stable")
    starts, ends = starts[narrow_first], ends[narrow_first]
    spans = _span_forest(leaves, starts, ends, height)
    span_of, layer_of = np.divmod(np.arange(-1, spans.items - 1, dtype=np.int32), height)
    tags = np.array([leaf.tag for leaf in leaves])
    table = np.concatenate([likely[starts, ends], tags[:, None] == np.arange(likely.shape[2])])
    rows, tagged = span_of.copy(), np.flatnonzero(tags != HIDDEN)
    rows[1 + tagged * height + TAG_LAYER] = len(starts) + tagged
    found = tables.pcfg.refine(spans, Allowed(table, rows, tables.columns))
    if found is None:
        return None
    forest, symbols, owners = found
    forest = forest.with_edges(forest.edges[forest.posteriors() >= least])
    return Chart(forest, symbols, starts[span_of[owners]], ends[span_of[owners]], layer_of[owners])


def _span_forest(
    leaves: Sequence[Leaf], starts: NDArray[np.intp], ends: NDArray[np.intp], height: int
) -> Forest:
    length = len(leaves)
    require_room(len(starts) * (length + 2 * height * BYTES_AN_EDGE))
    stacks = 1 + np.arange(len(starts) * height).reshape(-1, height)
    tops = np.zeros((length + 1, length + 1), np.int32)
    tops[starts, ends] = stacks[:, -1]
    is_span = tops != NO_ITEM
    splits = is_span[starts] & is_span.T[ends]
    require_room(int(splits.sum()) * BYTES_AN_EDGE)
    span, middle = np.nonzero(splits)
    symbols, layers, tags = zip(*leaves, strict=True)
    gathered = np.ones((len(starts), height - 1), bool)
    gathered[:length, WORD_LAYER] = np.equal(tags, HIDDEN)
    stack, layer = np.nonzero(gathered)
    edges = np.concatenate(
        [
            _edges(stacks[range(length), layers], NO_ITEM, NO_ITEM, symbols),
            _edges(stacks[span, 0], tops[starts[span], middle], tops[middle, ends[span]], BINARY),
            _edges(stacks[:, 1:-1], stacks[:, :-2], NO_ITEM, UNARY),
            _edges(stacks[stack, -1], stacks[stack, layer], NO_ITEM, COPY),
        ]
    )
    return Forest.of(edges, stacks.size + 1, int(tops[0, length]))


def _edges(*columns: ArrayLike) -> Ints:
    return np.stack(np.broadcast_arrays(*columns), axis=-1, dtype=np.int32).reshape(-1, 4)
