"""Give the bits of a grammar under the search's objective, and what each move would add to them.

    prices = Prices(counts, SearchCosts(weight=1.0))
    prices.bits                       # The objective of the grammar.
    prices.of([renaming(old, new)])   # A negative price is a gain.

This module turns rules and moves into arrays for the compiled code in `pricing`.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from grambits.base.arrays import Int64s
from grambits.learning.pricing import kernels
from grambits.learning.pricing.bits import LN2, SearchCosts
from grambits.learning.pricing.kernels import FIELDS, Changes, RuleArrays, Strings
from grambits.learning.pricing.table import HashTable
from grambits.learning.rules import Edit, Move, Rewrites, RuleCounts

ENTRIES_PER_SYMBOL = 6
"""A change of a rule makes at most this many changes in the table for each of its symbols."""


class Prices:
    """The `bits` of one grammar, and the means to price moves without changing it."""

    def __init__(self, counts: RuleCounts, costs: SearchCosts) -> None:
        self.costs = costs
        strings, uses = _strings(list(counts)), np.array(list(counts.values()), np.int64)
        self.rules = RuleArrays(strings, uses, _rules_by_symbol(strings))
        # A move removes each rule once at most, and adds one that is at most twice as long.
        # That makes three times the symbols. The rest is for the move's own new rules.
        self.most_symbols = 4 * len(strings.symbols) + 256
        entries = ENTRIES_PER_SYMBOL * self.most_symbols
        size = 1 << entries.bit_length()  # A power of two, and too large to fill up.
        keys, values = np.zeros((2, size), np.int64)
        self.table = HashTable(
            keys, values, np.empty((entries, 3), np.int64), np.zeros(1, np.int64)
        )
        self.scratch = np.zeros((kernels.SCRATCH_ROWS, self.most_symbols), np.int64)
        symbols, ends, changed_uses = np.empty((3, self.most_symbols), np.int64)
        self.changes = Changes(Strings(symbols, ends), changed_uses)
        whole = Changes(strings, uses)
        self.bits = kernels.make_changes(self.table, costs, whole, 0, len(counts)) / LN2
        self.table.logged[0] = 0  # The grammar itself must not be undone.

    def of(self, moves: Sequence[Move]) -> dict[Move, float]:
        """Return the bits that each move adds, or infinity if it does not apply.

        An edit that is too large for the table is left out.
        """
        edits = [move for move in moves if isinstance(move, Edit)]
        rewrites = [move for move in moves if not isinstance(move, Edit)]
        return self._of_edits(edits) | self._of_rewrites(rewrites)

    def _of_edits(self, edits: Sequence[Edit]) -> dict[Move, float]:
        edits = [edit for edit in edits if 2 * sum(map(len, edit.rules)) <= self.most_symbols]
        strings = _strings([rule for edit in edits for rule in edit.rules])
        uses = np.array([change for edit in edits for change in edit.uses], np.int64)
        ends, nats = _ends([edit.rules for edit in edits]), np.empty(len(edits))
        kernels.price_edits(self.table, self.costs, Changes(strings, uses), ends, nats)
        return dict(zip(edits, (nats / LN2).tolist(), strict=True))

    def _of_rewrites(self, moves: Sequence[Rewrites]) -> dict[Move, float]:
        fields = _strings([field for move in moves for rewrite in move for field in rewrite])
        ends, nats = FIELDS * _ends(moves), np.empty(len(moves))
        kernels.price_rewrites(
            self.table, self.costs, self.rules, fields, ends, self.scratch, self.changes, nats
        )
        return dict(zip(moves, (nats / LN2).tolist(), strict=True))

    def as_edit(self, move: Move) -> Edit:
        """Return the changes that a move makes in the uses of this grammar's rules."""
        if isinstance(move, Edit):
            return move
        fields = _strings([field for rewrite in move for field in rewrite])
        count = kernels.rewritten(
            self.rules, fields, 0, len(fields.ends), self.scratch, self.changes
        )
        ends = [0, *self.changes.strings.ends[:count].tolist()]
        text = "".join(map(chr, self.changes.strings.symbols[: ends[-1]].tolist()))
        rules = [text[start:end] for start, end in pairwise(ends)]
        return Edit.of(zip(rules, self.changes.uses[:count].tolist(), strict=True))


def _ends(parts: Sequence[Sequence[object]]) -> Int64s:
    """Return where each part ends when the parts are joined."""
    return np.fromiter(map(len, parts), np.int64, len(parts)).cumsum()


def _strings(texts: Sequence[str]) -> Strings:
    """Return the texts in the form that the kernels read."""
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
    return Strings(codes.astype(np.int64), _ends(texts))


def _rules_by_symbol(rules: Strings) -> Strings:
    """Return, for each symbol, the indices of the rules that have it."""
    count = len(rules.ends)
    indices = np.repeat(np.arange(count), np.diff(rules.ends, prepend=0))
    # Each pair of a symbol and a rule is one number, so that one sort orders the distinct pairs.
    symbols, rule_indices = np.divmod(np.unique(rules.symbols * count + indices), count)
    return Strings(rule_indices, np.bincount(symbols).cumsum())
