"""The parts of the message around the grammar and its choices: the header and the escapes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice, repeat
from math import fsum, log2

from grambits.codes.events import Counts, Event, Spellings, Subset, Symbols, total_bits
from grambits.corpus.tokenised import TokenisedCorpus
from grambits.scoring.pricing import Pricing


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


def which_bits(tokenised: TokenisedCorpus, escapes: int) -> float:
    return total_bits(which_events(tokenised, range(escapes)))


def spelled_symbols(tokenised: TokenisedCorpus, escaped: Iterable[int]) -> list[int]:
    """Each escaped sentence as its tokens and an end mark, which is numbered after the tokens."""
    symbols: list[int] = []
    for index in escaped:
        symbols += tokenised.distinct[tokenised.distinct_index[index]]
        symbols.append(len(tokenised.lexicon))
    return symbols


def escape_bits(
    tokenised: TokenisedCorpus, escaped: Sequence[int], pricing: Pricing, seen: Iterable[int] = ()
) -> tuple[float, list[float]]:
    """The bits that say which sentences are escaped, and the bits of each of them.

    For held-out text, an adaptive model starts from the symbols `seen` in training.
    """
    which, size = which_bits(tokenised, len(escaped)), len(tokenised.lexicon) + 1
    lengths = [len(tokenised.sentences[index]) + 1 for index in escaped]
    if not pricing.adaptive:
        return which, [length * log2(size) for length in lengths]
    send = pricing.sender([size], Counter(zip(repeat(0), seen)))
    costs = map(send, zip(repeat(0), spelled_symbols(tokenised, escaped)))
    return which, [fsum(islice(costs, length)) for length in lengths]
