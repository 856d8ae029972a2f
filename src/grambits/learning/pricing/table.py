"""A hash table of counts, whose latest changes can be undone.

A move is priced by making its changes here, adding up what each costs, and undoing them:

    add(table, key, 2)      # count_of(table, key) has risen by 2.
    undo(table)             # It is back at what it was.
"""

from __future__ import annotations

from typing import NamedTuple

from grambits.base.arrays import Int64s
from grambits.base.jit.decorators import inline


class HashTable(NamedTuple):
    """A table with open addressing, in which the key 0 marks a free slot.

    Each row of `log` has a slot, and the key and count that it had. `logged[0]` rows are in use.
    """

    keys: Int64s
    counts: Int64s
    log: Int64s
    logged: Int64s


@inline
def combined(key: int, number: int) -> int:
    """Return a key for the pair of a key and a number. It is odd, and so never 0.

    The key is a 64-bit hash, and the product overflows on purpose. A collision is very unlikely,
    and would only misprice a move.
    """
    mixed = (key + 2 * number + 1) * 0x2545F4914F6CDD1D
    return (mixed ^ (mixed >> 29)) | 1


@inline
def _slot(table: HashTable, key: int) -> int:
    """Return the slot that holds the key, or the free one where it belongs."""
    last = len(table.keys) - 1
    slot = (key >> 1) & last
    while table.keys[slot] != key and table.keys[slot] != 0:
        slot = (slot + 1) & last
    return slot


@inline
def count_of(table: HashTable, key: int) -> int:
    """Return the count of a key, which is 0 if the table lacks it."""
    return int(table.counts[_slot(table, key)])


@inline
def add(table: HashTable, key: int, change: int) -> int:
    """Change the count of a key, and return the count that it had."""
    slot, row = _slot(table, key), table.logged[0]
    before = int(table.counts[slot])
    table.log[row, 0], table.log[row, 1], table.log[row, 2] = slot, table.keys[slot], before
    table.logged[0] = row + 1
    table.keys[slot], table.counts[slot] = key, before + change
    return before


@inline
def undo(table: HashTable) -> None:
    """Take back all the changes in the log."""
    for row in range(table.logged[0] - 1, -1, -1):
        slot = table.log[row, 0]
        table.keys[slot], table.counts[slot] = table.log[row, 1], table.log[row, 2]
    table.logged[0] = 0
