import random

import constriction
import numpy as np
import pytest

from grambits.base.codes.events import GammaCounts, SpelledWords, Subset, Symbols, total_bits
from grambits.scoring.packing.coder import Decoder, Undecodable, encode

FLUSH_BITS = 64


def encoded(events):
    data = encode(events)
    assert abs(8 * len(data) - total_bits(events)) <= 0.001 * total_bits(events) + FLUSH_BITS
    return Decoder(data)


@pytest.mark.parametrize("adaptive", [False, True])
@pytest.mark.parametrize("size", [1, 2, 64, 65, 4096, 4097, 1_000_003, 2**24 + 5])
def test_any_alphabet_round_trips_at_its_cost(size, adaptive):
    generator = random.Random(size)
    symbols = generator.choices([0, size - 1, *generator.choices(range(size), k=20)], k=3000)
    read = encoded([Symbols(size, symbols, adaptive)]).model(size, adaptive=adaptive)
    assert [read() for _ in symbols] == symbols


def test_nearly_certain_symbols_stay_nearly_free():
    encoded([Symbols(2, random.Random(1).choices([0, 1], [999, 1], k=1_000_000))])


def test_first_symbols_take_their_room():
    encoded([Symbols(2, [0] * 1000, adaptive=False)])


def test_a_message_must_be_read_to_its_end():
    decoder = encoded([GammaCounts([5, 6])])
    decoder.count()
    with pytest.raises(Undecodable):
        decoder.finish()
    decoder.count()
    decoder.finish()


def test_counts_and_words():
    decoder = encoded([GammaCounts([0, 1, 10**9]), SpelledWords(["", "\0é🙂"])])
    assert [decoder.count() for _ in range(3)] == [0, 1, 10**9]
    assert [decoder.word(), decoder.word()] == ["", "\0é🙂"]


@pytest.mark.parametrize("members", [[], [0], [9], [2, 8, 9], list(range(10))])
def test_subset(members):
    flags = encoded([Subset(10, members)]).subset(10, len(members))
    assert list(flags) == [number in members for number in range(10)]


def test_a_word_cannot_outlast_the_data():
    with pytest.raises(Undecodable):
        Decoder(bytes(7) + b"\1").word()


@pytest.mark.parametrize("data", [b"", bytes([1] * 4), bytes([1] * 9), bytes([1] * 8 + [0] * 4)])
def test_data_that_cannot_be_a_stack_is_refused(data):
    with pytest.raises(Undecodable):
        Decoder(data)


def by_constriction(steps):
    """The bytes of (symbol, model) pairs by the library that defined the format."""
    coder = constriction.stream.stack.AnsCoder(np.array([0, 1], np.uint32))
    for symbol, model in reversed(list(steps)):
        coder.encode_reverse(symbol, model)
    return coder.get_compressed().astype("<u4").tobytes()


def steps_of_symbols(size, symbols, adaptive):
    models, weights = constriction.stream.model, np.ones(size)
    for symbol in symbols:
        if not adaptive and size <= 4096:
            yield symbol, models.Uniform(size)
            continue
        for width in (64**2, 64, 1):
            first = symbol - symbol % (64 * width)
            below = weights[first : first + 64 * width]
            sums = np.add.reduceat(below, np.arange(0, len(below), width))
            if len(sums) > 1:
                yield (symbol - first) // width, models.Categorical(sums, lazy=True, perfect=False)
        weights[symbol] += adaptive


@pytest.mark.parametrize("adaptive", [False, True])
@pytest.mark.parametrize("size", [2, 3, 63, 64, 65, 1000, 4096, 4097, 9000])
def test_symbols_get_the_bytes_that_constriction_gives(size, adaptive):
    generator = random.Random(size)
    symbols = generator.choices([0, size - 1, *generator.choices(range(size), k=90)], k=2000)
    expected = by_constriction(steps_of_symbols(size, symbols, adaptive))
    assert encode([Symbols(size, symbols, adaptive)]) == expected


@pytest.mark.parametrize("count", [1, 300, 10_000, 19_999])
def test_a_subset_gets_the_bytes_that_constriction_gives(count):
    size, steps = 20_000, []
    members, left = set(random.Random(count).sample(range(size), count)), count
    for number in range(size):
        if 0 < left < size - number:
            model = constriction.stream.model.Bernoulli(left / (size - number), perfect=False)
            steps.append((int(number in members), model))
        left -= number in members
    data = encode([Subset(size, members)])
    assert data == by_constriction(steps)
    assert set(np.flatnonzero(Decoder(data).subset(size, count))) == members
