"""The bits of a grammar under the objective, and what each move would add to them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np

from grambits.base.arrays import Int64s
from grambits.learning.pricing import kernels
from grambits.learning.pricing.bits import LN2, SearchCosts
from grambits.learning.pricing.kernels import FIELDS, Changes, RuleArrays, Strings
from grambits.learning.pricing.table import HashTable
from grambits.learning.rules import Edit, Move, Rewrites, RuleCounts

ENTRIES_PER_SYMBOL = 6
"""A change of a rule makes at most so many changes in the table for each of its symbols."""


class Prices:
    """This holds the `bits` of one grammar, and prices moves without changing it."""

    def __init__(self, counts: RuleCounts, costs: SearchCosts) -> None:
        self.costs = costs
        strings, uses = _strings(list(counts)), np.array(list(counts.values()), np.int64)
        self.rules = RuleArrays(strings, uses, _holders(strings))
        # A move replaces each rule once at most, by one that is at most twice as long.
        self.most_symbols = 4 * len(strings.symbols) + 256
        entries = ENTRIES_PER_SYMBOL * self.most_symbols
        size = 1 << (entries // 2).bit_length()
        self.table = HashTable(
            _zeros(size), _zeros(size), np.empty((entries, 3), np.int64), _zeros(1)
        )
        self.room = np.zeros((5, self.most_symbols), np.int64)
        self.changes = Changes(Strings(*self._buffers(2)), *self._buffers(1))
        whole = Changes(strings, uses)
        self.bits = kernels.make_changes(self.table, costs, whole, 0, len(counts)) / LN2
        self.table.logged[0] = 0

    def _buffers(self, count: int) -> list[Int64s]:
        """Return so many arrays, each with room for the symbols of one move."""
        return [np.empty(self.most_symbols, np.int64) for _ in range(count)]

    def of(self, moves: Sequence[Move]) -> dict[Move, float]:
        """Return the bits that each move adds. They are infinite if it does not apply.

        An edit that is too large for the table is left out.
        """
        edits = [move for move in moves if isinstance(move, Edit)]
        rewrites = [move for move in moves if not isinstance(move, Edit)]
        return self._of_edits(edits) | self._of_rewrites(rewrites)

    def _of_edits(self, edits: Sequence[Edit]) -> dict[Move, float]:
        """Return the bits that each edit adds, leaving out those too large for the table."""
        edits = [edit for edit in edits if 2 * sum(map(len, edit.rules)) <= self.most_symbols]
        strings = _strings([rule for edit in edits for rule in edit.rules])
        uses = np.array([change for edit in edits for change in edit.uses], np.int64)
        ends, nats = _ends([edit.rules for edit in edits]), np.empty(len(edits))
        kernels.price_edits(self.table, self.costs, Changes(strings, uses), ends, nats)
        return dict(zip(edits, (nats / LN2).tolist(), strict=True))

    def _of_rewrites(self, moves: Sequence[Rewrites]) -> dict[Move, float]:
        """Return the bits that each sequence of rewrites adds."""
        fields = _strings(list(chain.from_iterable(chain.from_iterable(moves))))
        ends, nats = FIELDS * _ends(moves), np.empty(len(moves))
        kernels.price_rewrites(
            self.table, self.costs, self.rules, fields, ends, self.room, self.changes, nats
        )
        return dict(zip(moves, (nats / LN2).tolist(), strict=True))

    def as_edit(self, move: Move) -> Edit:
        """Return the changes that a move makes in the uses of this grammar's rules."""
        if isinstance(move, Edit):
            return move
        fields = _strings(list(chain.from_iterable(move)))
        count = kernels.rewritten(self.rules, fields, 0, len(fields.ends), self.room, self.changes)
        ends = [0, *self.changes.strings.ends[:count].tolist()]
        text = "".join(map(chr, self.changes.strings.symbols[: ends[-1]].tolist()))
        rules = [text[start:end] for start, end in pairwise(ends)]
        return Edit.of(zip(rules, self.changes.uses[:count].tolist(), strict=True))


def _zeros(size: int) -> Int64s:
    """Return an array of so many zeros."""
    return np.zeros(size, np.int64)


def _ends(parts: Sequence[Sequence[object]]) -> Int64s:
    """Return where each part ends when the parts are joined."""
    return np.fromiter(map(len, parts), np.int64, len(parts)).cumsum()


def _strings(texts: Sequence[str]) -> Strings:
    """Return the texts in the form that the kernels read."""
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
    return Strings(codes.astype(np.int64), _ends(texts))


def _holders(rules: Strings) -> Strings:
    """Return, for each symbol, the indices of the rules that have it."""
    count = len(rules.ends)
    indices = np.repeat(np.arange(count), np.diff(rules.ends, prepend=0))
    symbols, holders = np.divmod(np.unique(rules.symbols * count + indices), count)
    return Strings(holders, np.bincount(symbols).cumsum())
