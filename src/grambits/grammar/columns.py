"""A list of words held by columns, so that an automaton can read them all at once.

A set of words is an integer with a bit for each. The longest words have the lowest bits, so later
columns are shorter:

    bit 0    c a t s         having(1, "a") is 0b101
    bit 1    d o g           longer_than(2) is 0b011
    bit 2    a a
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

_REMEMBERED_BITS = 2**29


class _Set(Protocol):
    def __contains__(self, character: str, /) -> bool: ...


class Columns:
    """A list of words. Each column is computed when it is first needed."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self._columns: dict[int, tuple[str, set[str]]] = {}
        self._having: dict[tuple[int, _Set], int] = {}

    @cached_property
    def numbers(self) -> list[int]:
        """The index in `words` of the word that each bit stands for."""
        return sorted(range(len(self.words)), key=lambda number: -len(self.words[number]))

    @cached_property
    def _negated_lengths(self) -> list[int]:
        return [-len(self.words[number]) for number in self.numbers]

    def longer_than(self, length: int) -> int:
        """Return the set of the words that have more than `length` characters."""
        return (1 << bisect_left(self._negated_lengths, -length)) - 1

    def having(self, position: int, characters: _Set) -> int:
        """Return the set of the words that have one of the characters at this position.

        At least one word must be long enough to have the position.
        """
        if (key := (position, characters)) not in self._having:
            if len(self._having) * len(self.words) > _REMEMBERED_BITS:
                self._having.clear()
            column, distinct = self._column(position)
            digits = {ord(char): "1" if char in characters else "0" for char in distinct}
            self._having[key] = int(column.translate(digits), 2)
        return self._having[key]

    def numbers_in(self, words: int) -> list[int]:
        """Return the indices of the words in a set."""
        return [self.numbers[bit.start()] for bit in re.finditer("1", f"{words:b}"[::-1])]

    def _column(self, position: int) -> tuple[str, set[str]]:
        """Return the characters at a position, highest bit first, and the set of them."""
        if position not in self._columns:
            numbers = self.numbers[: self.longer_than(position).bit_length()]
            column = "".join([self.words[number][position] for number in reversed(numbers)])
            self._columns[position] = column, set(column)
        return self._columns[position]
