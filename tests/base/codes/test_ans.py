import random

import pytest

from grambits.base.codes.ans import Decoder, Undecodable, encode
from grambits.base.codes.events import GammaCounts, SpelledWords, Subset, Symbols, total_bits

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
