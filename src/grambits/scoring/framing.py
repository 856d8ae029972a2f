"""The parts of the message around the grammar and its choices: the header and the escapes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice, repeat
from math import fsum, log2

from grambits.codes.events import AddOne, Counts, Event, Spellings, Subset, Symbols, total_bits
from grambits.corpus.tokenised import TokenisedCorpus


def header_events(tokenised: TokenisedCorpus, any_escaped: bool = False) -> list[Event]:
    return [
        Counts([len(tokenised.lexicon)]),
        Spellings(tokenised.lexicon.words),
        Counts([len(tokenised.sentences)]),
        Symbols(2, [any_escaped], adaptive=False),
    ]


def header_bits(tokenised: TokenisedCorpus) -> float:
    """The same for every grammar."""
    return total_bits(header_events(tokenised))


def which_events(tokenised: TokenisedCorpus, escaped: Sequence[int]) -> list[Event]:
    """Say how many sentences are escaped, and which."""
    if not escaped:
        return []
    sentences = len(tokenised.sentences)
    return [Symbols(sentences, [len(escaped) - 1], adaptive=False), Subset(sentences, escaped)]


def spelled_event(tokenised: TokenisedCorpus, escaped: Iterable[int], *, adaptive: bool) -> Symbols:
    """Send each escaped sentence as its tokens and an end mark."""
    end = len(tokenised.lexicon)
    symbols: list[int] = []
    for index in escaped:
        symbols += tokenised.distinct[tokenised.distinct_index[index]]
        symbols.append(end)
    return Symbols(end + 1, symbols, adaptive)


def escape_bits(
    tokenised: TokenisedCorpus, escaped: Sequence[int], *, adaptive: bool, seen: Iterable[int] = ()
) -> tuple[float, list[float]]:
    """The bits that say which sentences are escaped, and the bits of each of them.

    For held-out text, the adaptive model starts from the symbols `seen` in training.
    """
    which = total_bits(which_events(tokenised, escaped))
    lengths = [len(tokenised.sentences[index]) + 1 for index in escaped]
    if not adaptive:
        token_bits = log2(len(tokenised.lexicon) + 1)
        return which, [length * token_bits for length in lengths]
    event = spelled_event(tokenised, escaped, adaptive=True)
    model = AddOne([event.size], Counter(zip(repeat(0), seen)))
    costs = map(model.send, zip(repeat(0), event.symbols))
    return which, [fsum(islice(costs, length)) for length in lengths]
