"""Send events as real bits, and read them back. This is the only module that uses constriction.

The coder is the range variant of asymmetric numeral systems (rANS). constriction's other range
coder loses about 1e-4 bits on every symbol, which is 5% of a very predictable corpus. rANS is a
stack, so a message is written backwards, with adaptive counts that fall from their final values.

Every model here is part of the packed format: a change to one needs a new version.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from grambits.base.codes.events import (
    END_OF_WORD,
    Event,
    GammaCounts,
    Pick,
    Picks,
    SpelledWords,
    Subset,
    Symbols,
)
from grambits.errors import missing_extra

_WORD = np.dtype("<u4")
_FIRST_STATE = np.array([0, 1], np.uint32)
"""From a state of 0, a run of first symbols would take no room at all, whatever its bits."""

# constriction rounds probabilities to 24 bits, which wastes little only on small alphabets.
_LARGEST_UNIFORM = 4096
_DIGIT_BITS = 6

_MOST_DIGITS = 40
"""Of a count. No limit on input comes near it."""


class Undecodable(ValueError):
    """The bits are not a message."""


@cache
def _library() -> Any:
    """Imported late, so that `--help` works without the extra."""
    try:
        import constriction
    except ImportError as error:
        raise missing_extra("pack", error) from None
    return constriction.stream


class _Uniform:
    def __init__(self, size: int) -> None:
        self.model = _library().model.Uniform(size)

    def expect(self, symbol: int, uses: int) -> None:
        pass

    def write(self, encoder: Any, symbol: int) -> None:
        encoder.encode_reverse(symbol, self.model)

    def read(self, decoder: Any) -> int:
        symbol: int = decoder.decode(self.model)
        return symbol


class _Digits:
    """A symbol as digits of base 64, so that the time grows with the log of the alphabet.

    A digit is as likely as the symbols that it leads to are together. The product is the symbol's
    own probability. Each symbol weighs 1 at first, and `step` more after each use.
    """

    def __init__(self, size: int, step: int) -> None:
        self.size, self.step = size, step
        self.categorical = partial(_library().model.Categorical, lazy=True, perfect=False)
        shifts = range(0, (size - 1).bit_length(), _DIGIT_BITS)
        self.levels: list[tuple[int, dict[int, Any]]] = [(shift, {}) for shift in shifts[::-1]]

    def expect(self, symbol: int, uses: int) -> None:
        """Count all the uses of `symbol`, before any is written."""
        first = 0
        for shift, nodes in self.levels:
            weights = nodes[first] if first in nodes else self._add_node(nodes, first, shift)
            weights[(symbol - first) >> shift] += uses * self.step
            first = symbol >> shift << shift

    def write(self, encoder: Any, symbol: int) -> None:
        """Write the last use of `symbol` that is still counted, and its last digit first."""
        for shift, nodes in reversed(self.levels):
            above, digit = divmod(symbol >> shift, 1 << _DIGIT_BITS)
            weights = nodes[above << _DIGIT_BITS << shift]
            weights[digit] -= self.step
            if len(weights) > 1:
                encoder.encode_reverse(digit, self.categorical(weights))

    def read(self, decoder: Any) -> int:
        first = 0
        for shift, nodes in self.levels:
            weights = nodes[first] if first in nodes else self._add_node(nodes, first, shift)
            if len(weights) > 1:
                digit = decoder.decode(self.categorical(weights))
                weights[digit] += self.step
                first += digit << shift
        return first

    def _add_node(self, nodes: dict[int, Any], first: int, shift: int) -> Any:
        width = 1 << shift
        starts = range(first, min(self.size, first + (width << _DIGIT_BITS)), width)
        nodes[first] = np.array([min(width, self.size - start) for start in starts], np.float64)
        return nodes[first]


def _model(size: int, adaptive: bool) -> _Uniform | _Digits:
    if adaptive or not 2 <= size <= _LARGEST_UNIFORM:
        return _Digits(size, step=int(adaptive))
    return _Uniform(size)


def _member_model(members: int, places: int) -> Any:
    """Whether the next of `places` is one of `members` still to come."""
    return _library().model.Bernoulli(members / places, perfect=False)


def encode(events: Iterable[Event]) -> bytes:
    encoder = _library().stack.AnsCoder(_FIRST_STATE)
    for event in reversed(list(events)):
        match event:
            case GammaCounts(counts):
                _write(encoder, [2], _alone(map(int, "".join(map(_gamma, counts)))), False)
            case SpelledWords():
                _write(encoder, [256], _alone(event.content()), False)
            case Symbols(size, symbols, adaptive):
                _write(encoder, [size], _alone(symbols), adaptive)
            case Picks(sizes, picks, adaptive):
                _write(encoder, sizes, picks, adaptive)
            case Subset(size, members):
                _write_subset(encoder, size, set(members))
    compressed: bytes = encoder.get_compressed().astype(_WORD).tobytes()
    return compressed


def _gamma(count: int) -> str:
    return f"{count + 1:b}".zfill(2 * (count + 1).bit_length() - 1)


def _alone(symbols: Iterable[int]) -> list[Pick]:
    """The picks of a single model, with one object for each distinct symbol."""
    return list(map(cache(lambda symbol: (0, int(symbol))), symbols))


def _write(encoder: Any, sizes: Sequence[int], picks: Sequence[Pick], adaptive: bool) -> None:
    models = [_model(size, adaptive) for size in sizes]
    for (model, symbol), uses in Counter(picks).items():
        models[model].expect(symbol, uses)
    for model, symbol in reversed(picks):
        models[model].write(encoder, symbol)


def _write_subset(encoder: Any, size: int, members: set[int]) -> None:
    missing = 0
    for place in reversed(range(size)):
        missing += place in members
        if 0 < missing < size - place:
            encoder.encode_reverse(int(place in members), _member_model(missing, size - place))


class Decoder:
    """Reads what `encode` wrote, for a caller that knows which event comes next.

    Past its end the data goes on giving symbols for ever, so every length needs a bound.
    """

    def __init__(self, data: bytes) -> None:
        if len(data) % _WORD.itemsize:
            raise Undecodable
        self._decoder = _library().stack.AnsCoder(np.frombuffer(data, _WORD).astype(np.uint32))
        self._bit, self._byte = self.model(2, adaptive=False), self.model(256, adaptive=False)
        self._bits_left = 8 * len(data)

    def model(self, size: int, *, adaptive: bool = True) -> Callable[[], int]:
        """A new model, as the function that reads its next symbol."""
        if size == 0:
            return _nothing
        return partial(_model(size, adaptive).read, self._decoder)

    def count(self) -> int:
        digits = 0
        while not self._plain(self._bit, 1):
            digits += 1
            if digits > _MOST_DIGITS:
                raise Undecodable
        number = 1
        for _ in range(digits):
            number = 2 * number + self._plain(self._bit, 1)
        return number - 1

    def word(self) -> str:
        spelled = bytes(iter(partial(self._plain, self._byte, 8), END_OF_WORD[0]))
        return spelled.decode()

    def subset(self, size: int, missing: int) -> bytearray:
        """For each number below `size`, whether it is one of the `missing` members."""
        flags = bytearray()
        while 0 < missing < size - len(flags):
            flags.append(self._decoder.decode(_member_model(missing, size - len(flags))))
            missing -= flags[-1]
            self.refuse_overrun()
        return flags.ljust(size, bytes([missing > 0]))

    def refuse_overrun(self) -> None:
        """The state only falls, so once it is below the first state the data has run out."""
        if self._decoder.num_words() < len(_FIRST_STATE):
            raise Undecodable

    def finish(self) -> None:
        """Check that the message ends here."""
        if not np.array_equal(self._decoder.get_compressed(), _FIRST_STATE):
            raise Undecodable

    def _plain(self, read: Callable[[], int], bits: int) -> int:
        """A symbol whose length is fixed, so that the data must be long enough to hold it."""
        self._bits_left -= bits
        if self._bits_left < 0:
            raise Undecodable
        return read()


def _nothing() -> int:
    raise Undecodable
