"""The parts of the message around the grammar and its choices: the header and the escapes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from grambits.base.codes.events import Event, GammaCounts, SpelledWords, Subset, Symbols, total_bits
from grambits.corpus.tokenised import TokenisedCorpus


def header_events(
    tokenised: TokenisedCorpus, any_escaped: bool = False, adaptive: bool | None = None
) -> list[Event]:
    """`adaptive` is sent only where the sender had the choice."""
    flags = [any_escaped] if adaptive is None else [any_escaped, adaptive]
    return [
        GammaCounts([len(tokenised.own_words)]),
        SpelledWords(tokenised.own_words),
        GammaCounts([len(tokenised.sentences)]),
        Symbols(2, flags, adaptive=False),
    ]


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
