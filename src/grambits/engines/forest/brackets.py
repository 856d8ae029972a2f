"""Choose the tree with the most expected correct brackets (Goodman 1996).

Each bracket gains its posterior less a fixed price. Without the price, every bracket that fits
would be worth adding, and precision would fall.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from grambits.base.arrays import Float64s
from grambits.engines.forest.coarse import HIDDEN, Chart, CoarseGrammar
from grambits.engines.forest.forest import COPY, KEY, LEFT, TARGET, Forest, sums_by
from grambits.engines.forest.pruning import TAG_LAYER
from grambits.grammar.trees.tree import Tree

PRICE = 0.45
"""A bracket raises the expected F1 if its posterior is above half of that F1."""

_NEGLIGIBLE = 1e-6

Span = tuple[int, int]


class Expected(NamedTuple):
    """How often a node is expected. Of two nodes over one span, the higher layer is the parent."""

    label: str
    start: int
    end: int
    layer: int
    times: float


def expected_nodes(grammar: CoarseGrammar, chart: Chart, counts: Float64s) -> list[Expected]:
    """Return the nodes that have a label, given how often each item of the chart is expected."""
    shown, columns = list(grammar.shown), grammar.columns[chart.symbols]
    items = np.flatnonzero((counts > _NEGLIGIBLE) & (columns != HIDDEN))
    labels = [shown[column] for column in columns[items].tolist()]
    per_item = (chart.starts, chart.ends, chart.layers, counts)
    return [*map(Expected, labels, *(array[items].tolist() for array in per_item))]


def most_expected_brackets(root: str, words: Sequence[str], nodes: Iterable[Expected]) -> Tree:
    """Return the tree over `words` whose brackets gain most in total."""
    tags: list[dict[str, float]] = [defaultdict(float) for _ in words]
    # For each bracket: how often it is expected, and the sum of its layers, weighted likewise.
    expected: dict[tuple[Span, str], float] = defaultdict(float)
    layers: dict[tuple[Span, str], float] = defaultdict(float)
    for label, start, end, layer, times in nodes:
        if end - start == 1 and layer == TAG_LAYER:
            tags[start][label] += times
        else:
            expected[(start, end), label] += times
            layers[(start, end), label] += times * layer

    chains: dict[Span, list[str]] = defaultdict(list)
    gains: dict[Span, float] = defaultdict(float)
    worthwhile = [bracket for bracket, count in expected.items() if count > PRICE]
    for span, label in sorted(worthwhile, key=lambda key: layers[key] / expected[key]):
        remaining = expected[span, label]  # A label may be expected more than once over a span.
        while remaining > PRICE:
            chains[span].append(label)
            gains[span] += min(remaining, 1.0) - PRICE
            remaining -= 1.0

    # For each position, the end and the subtree of the widest node that starts there.
    built: list[tuple[int, Tree | str]] = [
        (position + 1, _tagged(word, tags[position])) for position, word in enumerate(words)
    ]
    for start, end in _best_nesting(gains):
        children = _row(built, start, end)
        for label in chains[start, end]:
            children = [Tree(label, children)]
        built[start] = (end, children[0])
    return Tree(root, _row(built, 0, len(words)))


def expected_items(forest: Forest, posteriors: Float64s) -> Float64s:
    """Return how often each item is expected as a node below the root."""
    edges = forest.edges
    built = np.where(edges[:, KEY] == COPY, 0, posteriors)
    roots = edges[:, TARGET] == forest.root
    as_root = sums_by(edges[roots, LEFT], posteriors[roots], forest.items)
    return sums_by(edges[:, TARGET], built, forest.items) - as_root


def _tagged(word: str, tags: Mapping[str, float]) -> Tree | str:
    """Return the word under its likeliest tag, or alone if it is likelier to have no tag."""
    tag = max(tags, key=tags.__getitem__, default=None)
    return word if tag is None or tags[tag] < 1 - sum(tags.values()) else Tree(tag, (word,))


def _row(built: Sequence[tuple[int, Tree | str]], start: int, end: int) -> list[Tree | str]:
    """Return the widest subtrees that together reach from `start` to `end`."""
    row = []
    while start < end:
        start, subtree = built[start]
        row.append(subtree)
    return row


def _best_nesting(gains: Mapping[Span, float]) -> list[Span]:
    """Return the set of spans that gains most without crossing, each after those inside it."""
    # By end and start, the gain of a span together with the best spans inside it.
    totals: dict[int, dict[int, float]] = defaultdict(dict)

    def best_row(start: int, end: int) -> tuple[float, tuple[Span, ...]]:
        rows: dict[int, tuple[float, tuple[Span, ...]]] = {start: (0.0, ())}
        for last in range(start + 1, end + 1):
            longer = [
                (rows[first][0] + total, (*rows[first][1], (first, last)))
                for first, total in totals[last].items()
                if first >= start
            ]
            rows[last] = max([rows[last - 1], *longer])
        return rows[end]

    inside: dict[Span, tuple[Span, ...]] = {}
    for start, end in sorted(gains, key=lambda span: span[1] - span[0]):
        total, inside[start, end] = best_row(start, end)
        totals[end][start] = total + gains[start, end]
    chosen = [*best_row(0, max(totals, default=0))[1]]
    for span in chosen:
        chosen += inside[span]
    return chosen[::-1]
