"""The entropy coder of packed files: range asymmetric numeral systems, or rANS (Duda 2013).

A model divides the numbers below 2²⁴ into one interval for each symbol, as wide as the symbol is
likely. The coder's state is a 64-bit number. Writing the interval [start, start + width) makes it

    (state // width) * 2²⁴ + start + state % width

so the state grows by -log₂(probability) bits, and its lowest 24 bits lie in the interval. The
reader finds the symbol from those bits, and undoes the step. So the coder is a stack: the symbol
that was written last is read first.

The stack is an array of 32-bit words. Element 0 is the index of the top word, and the top two words
are the state. The state is kept at 2³² or more, by growing or shrinking the stack by one word.

A model is an array with one element for each symbol. It holds the counts of the symbols as a
Fenwick tree, which gives the sum of the counts below any symbol in logarithmic time. A symbol's
weight is its count plus 1. The counts of a uniform model stay 0.

Every rounding here is part of the packed format, so a change needs a new version. The format was
first defined by the library constriction, and the tests compare the two byte for byte. That library
takes a call from Python for each adaptive symbol, which is too slow for a large corpus.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from grambits.base.arrays import Bools, Int32s
from grambits.base.jit.decorators import inline, kernel

Stack = NDArray[np.uint32]

NO_SYMBOL = -1
"""The result of reading past the end of the data, or from a model that has no symbols."""

DIGIT_BITS = 6
"""Rounding to 24 bits would waste much on a large alphabet, so symbols go as digits of base 64."""

_LARGEST_UNIFORM = 4096
"""A uniform model of up to this size sends a symbol in one step, and not as digits."""

_PRECISION = 24
_RANGE = 1 << _PRECISION


@kernel
def write_symbols(
    stack: Stack,
    counts: Int32s,
    starts: Int32s,
    models: Int32s,
    symbols: Int32s,
    adaptive: bool,
) -> None:
    """Write the symbols from last to first. Model m is `counts[starts[m] : starts[m + 1]]`.

    Each symbol must be written with the counts of those before it. So adaptive models first count
    all the symbols, and then forget them one by one.
    """
    if adaptive:
        for i in range(len(symbols)):
            _add_count(counts[starts[models[i]] : starts[models[i] + 1]], symbols[i], 1)
    for i in range(len(symbols) - 1, -1, -1):
        model = counts[starts[models[i]] : starts[models[i] + 1]]
        if adaptive:
            _add_count(model, symbols[i], -1)
        _write(stack, model, symbols[i], adaptive)


@kernel
def read_symbol(stack: Stack, model: Int32s, adaptive: bool) -> int:
    """Do what `read` does, for a caller in Python."""
    return read(stack, model, adaptive)


@kernel
def write_subset(stack: Stack, is_member: Bools) -> None:
    """Write one bit for each element, unless the number of members that are left decides it."""
    members_left = 0
    for position in range(len(is_member) - 1, -1, -1):
        members_left += is_member[position]
        elements_left = len(is_member) - position
        if 0 < members_left < elements_left:
            boundary = _member_boundary(members_left / elements_left)
            if is_member[position]:
                _push(stack, boundary, _RANGE)
            else:
                _push(stack, 0, boundary)


@kernel
def read_subset(stack: Stack, size: int, members_left: int) -> Bools:
    """Return whether each of `size` elements is a member, given the number of members."""
    is_member = np.zeros(size, np.bool_)
    for position in range(size):
        if members_left == 0:
            break
        if members_left == size - position:
            is_member[position:] = True
            break
        boundary = _member_boundary(members_left / (size - position))
        if _peek(stack) < boundary:
            _pop(stack, 0, boundary)
        else:
            _pop(stack, boundary, _RANGE)
            is_member[position] = True
            members_left -= 1
    return is_member


@inline
def _member_boundary(probability: float) -> int:
    """Return where the interval of "not a member" ends, and that of "member" starts."""
    other = 1 - probability
    return int(other * ((_RANGE - 2) / (other + probability))) + 1


@inline
def _write(stack: Stack, model: Int32s, symbol: int, adaptive: bool) -> None:
    size = len(model)
    if not adaptive and size <= _LARGEST_UNIFORM:
        start, end = _uniform_interval(size, symbol)
        _push(stack, start, end)
        return
    shift = 0
    while (size - 1) >> shift:
        first = symbol >> (shift + DIGIT_BITS) << (shift + DIGIT_BITS)
        digit = (symbol - first) >> shift
        digits, scale = _digit_model(model, first, shift)
        start = _digit_start(model, first, shift, digits, scale, digit)
        _push(stack, start, _digit_start(model, first, shift, digits, scale, digit + 1))
        shift += DIGIT_BITS


@inline
def read(stack: Stack, model: Int32s, adaptive: bool) -> int:
    """Return the next symbol, or `NO_SYMBOL`. An adaptive model counts the symbol."""
    size = len(model)
    if size == 0:
        return NO_SYMBOL
    if not adaptive and size <= _LARGEST_UNIFORM:
        symbol = min(_peek(stack) // (_RANGE // size), size - 1)
        start, end = _uniform_interval(size, symbol)
        _pop(stack, start, end)
    else:
        symbol = shift = 0
        while (size - 1) >> shift:
            shift += DIGIT_BITS
        while shift > 0:
            shift -= DIGIT_BITS
            symbol += _read_digit(stack, model, symbol, shift) << shift
    if adaptive:
        _add_count(model, symbol, 1)
    # The state falls below 2³² only if there was no word left to refill it with.
    return symbol if stack[stack[0]] else NO_SYMBOL


@inline
def _read_digit(stack: Stack, model: Int32s, first: int, shift: int) -> int:
    """Return the next digit, whose interval is found by bisection."""
    digits, scale = _digit_model(model, first, shift)
    point = _peek(stack)
    low, high, start, end = 0, digits, 0, _RANGE
    while high - low > 1:
        middle = (low + high) // 2
        boundary = _digit_start(model, first, shift, digits, scale, middle)
        if boundary <= point:
            low, start = middle, boundary
        else:
            high, end = middle, boundary
    _pop(stack, start, end)
    return low


@inline
def _uniform_interval(size: int, symbol: int) -> tuple[int, int]:
    """Return the start and the end of a symbol's interval. The last one gets the remainder."""
    width = _RANGE // size
    return symbol * width, _RANGE if symbol == size - 1 else (symbol + 1) * width


@inline
def _digit_model(model: Int32s, first: int, shift: int) -> tuple[int, float]:
    """Return how many values a digit can have, and the factor that turns weights into widths.

    The higher digits have led to the symbols from `first` on. Each value of this digit leads to the
    next 2^shift of them, and weighs as much as they do together.
    """
    end = min(len(model), first + (1 << (shift + DIGIT_BITS)))
    digits = ((end - first - 1) >> shift) + 1
    return digits, (_RANGE - digits) / _weight_between(model, first, end)


@inline
def _digit_start(
    model: Int32s, first: int, shift: int, digits: int, scale: float, digit: int
) -> int:
    """Return the start of a digit's interval. Adding `digit` keeps every width above 0."""
    if digit == digits:
        return _RANGE
    return int(_weight_between(model, first, first + (digit << shift)) * scale) + digit


@inline
def _weight_between(model: Int32s, first: int, end: int) -> int:
    """Return the summed weights of the symbols from `first` up to, but without, `end`."""
    weight = end - first
    while end > first:
        weight += model[end - 1]
        end &= end - 1
    while first > end:
        weight -= model[first - 1]
        first &= first - 1
    return weight


@inline
def _add_count(model: Int32s, symbol: int, change: int) -> None:
    while symbol < len(model):
        model[symbol] += change
        symbol |= symbol + 1


@inline
def _push(stack: Stack, start: int, end: int) -> None:
    """Write the interval from `start` up to `end`."""
    top, width = np.int64(stack[0]), np.uint64(end - start)
    state = np.uint64(stack[top]) << 32 | np.uint64(stack[top - 1])
    if state >> (64 - _PRECISION) >= width:
        # The state would overflow, so its low word stays behind on the stack.
        state >>= 32
        top += 1
    state = ((state // width) << _PRECISION) + np.uint64(start) + state % width
    stack[0], stack[top - 1], stack[top] = top, np.uint32(state), state >> 32


@inline
def _peek(stack: Stack) -> int:
    """Return a number that lies in the interval that was written last."""
    return int(np.int64(stack[stack[0] - 1]) % _RANGE)


@inline
def _pop(stack: Stack, start: int, end: int) -> None:
    """Undo the `_push` of this interval."""
    top, width = np.int64(stack[0]), np.uint64(end - start)
    state = np.uint64(stack[top]) << 32 | np.uint64(stack[top - 1])
    state = (state >> _PRECISION) * width + np.uint64(_peek(stack) - start)
    stack[top - 1], stack[top] = np.uint32(state), state >> 32
    if stack[top] == 0 and top > 2:
        stack[0] = top - 1
