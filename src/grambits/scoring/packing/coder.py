"""Turn the events of a message into bytes, and read them back."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from grambits.base.arrays import Bools, Int32s
from grambits.base.codes.events import (
    END_OF_WORD,
    Event,
    GammaCounts,
    Picks,
    SpelledWords,
    Subset,
    Symbols,
    picks_bits,
)
from grambits.base.codes.tallies import Tallies, Tally
from grambits.scoring.packing import rans

_WORD = np.dtype("<u4")

_EMPTY_STACK = (2, 0, 1)
"""The state starts at 2³². From 0, a run of symbols 0 would take no room, whatever its bits."""

_MOST_DIGITS = 40
"""The most binary digits that a count may have. No limit on input comes near it."""


class Undecodable(ValueError):
    """The bytes are not a message."""


class PickArrays(NamedTuple):
    """The event `Picks`, with its pairs held as two arrays. A corpus can have millions."""

    sizes: Sequence[int]
    models: Int32s
    symbols: Int32s
    adaptive: bool

    def bits(self) -> float:
        starts = np.cumsum([0, *self.sizes])
        counts = np.bincount(starts[self.models] + self.symbols, minlength=starts[-1]).tolist()
        tallies = Tallies()
        for model in np.flatnonzero(np.bincount(self.models)).tolist():
            by_symbol = enumerate(counts[starts[model] : starts[model + 1]])
            tallies[model] = Tally({symbol: count for symbol, count in by_symbol if count})
        return picks_bits(self.sizes, tallies, self.adaptive)


def encode(events: Sequence[Event | PickArrays]) -> bytes:
    """Return the message as bytes. It is written backwards, because the coder is a stack."""
    stack = np.array(_EMPTY_STACK, np.uint32)
    for event in reversed(events):
        if isinstance(event, Subset):
            is_member = np.zeros(event.size, bool)
            is_member[list(event.members)] = True
            stack = _with_room(stack, event.size)
            rans.write_subset(stack, is_member)
            continue
        sizes, models, symbols, adaptive = _as_arrays(event)
        # Each digit of a symbol adds at most one word.
        most_digits = max(sizes).bit_length() // rans.DIGIT_BITS + 1
        stack = _with_room(stack, most_digits * len(symbols))
        starts = np.cumsum([0, *sizes], dtype=np.int32)
        rans.write_symbols(stack, np.zeros(starts[-1], np.int32), starts, models, symbols, adaptive)
    return stack[1 : stack[0] + 1].astype(_WORD).tobytes()


def _as_arrays(event: GammaCounts | SpelledWords | Symbols | Picks | PickArrays) -> PickArrays:
    match event:
        case GammaCounts(counts):
            return _of_one_model(2, _gamma_bits(counts), adaptive=False)
        case SpelledWords():
            return _of_one_model(256, np.frombuffer(event.content(), np.uint8), adaptive=False)
        case Symbols(size, symbols, adaptive):
            return _of_one_model(size, symbols, adaptive)
        case Picks(sizes, picks, adaptive):
            models, keys = np.array(picks, np.int32).reshape(-1, 2).T.copy()
            return PickArrays(sizes, models, keys, adaptive)
    return event


def _of_one_model(size: int, symbols: ArrayLike, adaptive: bool) -> PickArrays:
    array = np.array(symbols, np.int32)
    return PickArrays([size], np.zeros_like(array), array, adaptive)


def _gamma_bits(counts: Iterable[int]) -> list[int]:
    """Return each count plus 1 in binary, after one 0 for each of its digits but the first."""
    bits: list[int] = []
    for count in counts:
        binary = f"{count + 1:b}"
        bits += [0] * (len(binary) - 1)
        bits += map(int, binary)
    return bits


def _with_room(stack: rans.Stack, words: int) -> rans.Stack:
    """Return a copy of the stack that can grow by this many words."""
    used = int(stack[0]) + 1
    larger = np.empty(used + words, np.uint32)
    larger[:used] = stack[:used]
    return larger


class Decoder:
    """Reads what `encode` wrote, for a caller that knows which event comes next.

    Reading past the end raises `Undecodable`. A very likely symbol takes almost no bits, however,
    so the caller must still put a bound on every length.
    """

    def __init__(self, data: bytes) -> None:
        if len(data) % _WORD.itemsize:
            raise Undecodable
        words = np.frombuffer(data, _WORD)
        if len(words) < 2 or words[-1] == 0:
            raise Undecodable
        self.stack: rans.Stack = np.insert(words, 0, len(words)).astype(np.uint32)
        self.bit, self._byte = self.model(2, adaptive=False), self.model(256, adaptive=False)

    def model(self, size: int, *, adaptive: bool = True) -> Callable[[], int]:
        """Start a new model of `size` symbols, and return the function that reads its next one."""
        counts = np.zeros(size, np.int32)

        def read() -> int:
            symbol = rans.read_symbol(self.stack, counts, adaptive)
            if symbol == rans.NO_SYMBOL:
                raise Undecodable
            return symbol

        return read

    def count(self) -> int:
        """Read one count of a `GammaCounts`."""
        digits = 0
        while not self.bit():
            digits += 1
            if digits > _MOST_DIGITS:
                raise Undecodable
        number = 1
        for _ in range(digits):
            number = 2 * number + self.bit()
        return number - 1

    def word(self) -> str:
        """Read one word of a `SpelledWords`."""
        return bytes(iter(self._byte, END_OF_WORD[0])).decode()

    def subset(self, size: int, members: int) -> Bools:
        """Read a `Subset` with this many members, and return whether each number is one."""
        is_member = rans.read_subset(self.stack, size, members)
        if self.stack[self.stack[0]] == 0:  # The data has run out.
            raise Undecodable
        return is_member

    def finish(self) -> None:
        """Check that the message ends here."""
        if tuple(self.stack[: len(_EMPTY_STACK)]) != _EMPTY_STACK:
            raise Undecodable
