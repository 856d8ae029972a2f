"""Build the forest of a sentence's productions, but only over spans that a PCFG finds likely.

Each span has a stack of items, so that the forest has no cycles. Over the word `runs`:

    top       S, VP and V     gathers the layers below, for use in wider spans
    layer 3   S               each layer is built from the one below by a unary rule
    layer 2   VP
    layer 1   V
    layer 0   runs            over a wider span, what binary rules build
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from grambits.base.arrays import Bools, Int32s
from grambits.engines.forest.coarse import BINARY, HIDDEN, UNARY, Chart, CoarseGrammar
from grambits.engines.forest.forest import COPY, NO_ITEM, Forest
from grambits.engines.forest.refinement import BYTES_AN_EDGE, Allowed, require_room
from grambits.engines.parser import ChartParser
from grambits.engines.problem import Problem, Tokens

WORD_LAYER, TAG_LAYER, TOP_LAYER = 0, 1, -1

_LOOSENING = 1e-4
"""If pruning leaves no parse, the threshold is multiplied by this."""
_BYTES_A_POSTERIOR = 11


class PositionLeaf(NamedTuple):
    """What stands at one position: a terminal or, if the grammar lacks the word, its given tag.

    If the word has a given tag, `tag` is its column, and no other label may stand right above the
    word.
    """

    symbol: int
    layer: int
    tag: int = HIDDEN


class Pruner:
    """Finds the productions of `grammar` that a PCFG, the `problem`, finds likely.

    The posteriors of a span have a column for each label. `problem_columns` has that of each of
    the problem's nonterminals, and `columns` that of each of the grammar's symbols.
    """

    def __init__(
        self, problem: Problem, problem_columns: Int32s, grammar: CoarseGrammar, columns: Int32s
    ) -> None:
        self.problem_columns, self.grammar, self.columns = problem_columns, grammar, columns
        self.parser = ChartParser(problem, "compiled")
        self.parser.compiled("posteriors")  # Build this once, before threads share the parser.

    def charts(
        self, tokens: Tokens, leaves: Sequence[PositionLeaf], prune: float
    ) -> Iterator[tuple[float, Chart]]:
        """Yield a threshold, and the chart of the spans whose posteriors are above it.

        Charts for lower thresholds follow, since pruning must not leave a sentence without a parse.
        """
        if not tokens:
            return
        labels = int(self.problem_columns.max()) + 1
        require_room((len(tokens) + 1) ** 2 * labels * _BYTES_A_POSTERIOR)
        cost, posteriors = self.parser.posteriors(tokens, self.problem_columns)
        if cost < np.inf:
            for least in dict.fromkeys((prune, prune * _LOOSENING, 0.0)):
                if chart := self._chart(leaves, posteriors > least):
                    yield least, chart

    def _chart(self, leaves: Sequence[PositionLeaf], likely: Bools) -> Chart | None:
        """Return the chart of the nodes with `likely[start, end, column]`, if it has a tree."""
        is_used = likely.any(axis=2) | np.eye(len(leaves) + 1, k=1, dtype=bool)
        if not is_used[0, len(leaves)]:
            return None
        stacks = _Stacks(leaves, is_used, unary_steps=max(TAG_LAYER, self.grammar.unary_chains[0]))
        found = self.grammar.refiner.refine(stacks.forest(), stacks.allowed(likely, self.columns))
        if found is None:
            return None
        spans, layers = stacks.span_of[found.owners], stacks.layer_of[found.owners]
        return Chart(found.forest, found.symbols, stacks.starts[spans], stacks.ends[spans], layers)


class _Stacks:
    """A stack of items for each span that `is_used`, as in the picture above.

    `items[span, layer]` is an item. Narrow spans come first, so span i is that of word i.
    """

    def __init__(self, leaves: Sequence[PositionLeaf], is_used: Bools, unary_steps: int):
        self.is_used, self.length = is_used, len(leaves)
        self.symbols, self.layers, self.tags = np.array(leaves).T
        starts, ends = np.nonzero(is_used)
        narrow_first = np.argsort(ends - starts, kind="stable")
        self.starts, self.ends = starts[narrow_first], ends[narrow_first]
        height = unary_steps + 2
        require_room(len(starts) * (self.length + 2 * height * BYTES_AN_EDGE))
        self.items = 1 + np.arange(len(starts) * height).reshape(-1, height)  # 0 is NO_ITEM.
        self.span_of, self.layer_of = np.divmod(np.arange(-1, self.items.size, dtype="i4"), height)

    def allowed(self, likely: Bools, columns: Int32s) -> Allowed:
        """Allow each item the likely labels of its span, and above a word only its given tag."""
        only_the_tag = self.tags[:, None] == np.arange(likely.shape[2])
        table = np.concatenate([likely[self.starts, self.ends], only_the_tag])
        rows, tagged = self.span_of.copy(), np.flatnonzero(self.tags != HIDDEN)
        rows[self.items[tagged, TAG_LAYER]] = len(self.starts) + tagged
        return Allowed(table, rows, columns)

    def forest(self) -> Forest:
        """Return every way to build the items from each other, as yet without symbols."""
        items, starts, ends = self.items, self.starts, self.ends
        tops = np.zeros(self.is_used.shape, np.int32)
        tops[starts, ends] = items[:, TOP_LAYER]
        words = _edges(items[range(self.length), self.layers], NO_ITEM, NO_ITEM, self.symbols)

        splits = self.is_used[starts] & self.is_used.T[ends]
        require_room(int(splits.sum()) * BYTES_AN_EDGE)
        span, middle = np.nonzero(splits)
        halves = tops[starts[span], middle], tops[middle, ends[span]]
        binary = _edges(items[span, 0], *halves, BINARY)

        below_top = items[:, :TOP_LAYER]
        unary = _edges(below_top[:, 1:], below_top[:, :-1], NO_ITEM, UNARY)

        is_gathered = np.ones(below_top.shape, bool)
        is_gathered[: self.length, WORD_LAYER] = (
            self.tags == HIDDEN
        )  # A word must not skip its tag.
        span, layer = np.nonzero(is_gathered)
        copies = _edges(items[span, TOP_LAYER], items[span, layer], NO_ITEM, COPY)
        edges = np.concatenate([words, binary, unary, copies])
        return Forest.of(edges, items.size + 1, int(tops[0, self.length]))


def _edges(*columns: ArrayLike) -> Int32s:
    return np.stack(np.broadcast_arrays(*columns), axis=-1, dtype=np.int32).reshape(-1, 4)
