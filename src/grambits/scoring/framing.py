"""The parts of the message that surround the grammar and its choices: the header and the escapes.

A sentence that the grammar does not derive is "escaped": the message says which sentences those
are, and then spells each one out token by token.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from grambits.base.codes.events import Event, GammaCounts, SpelledWords, Subset, Symbols, total_bits
from grambits.corpus.tokenised import TokenisedCorpus


def header_events(
    tokenised: TokenisedCorpus, any_escaped: bool = False, adaptive: bool | None = None
) -> list[Event]:
    """Return the header: the words of the corpus, the number of sentences, and one or two flags.

    The flag `adaptive` is left out if it is None, which means that the settings fix the code.
    """
    flags = [any_escaped] if adaptive is None else [any_escaped, adaptive]
    return [
        GammaCounts([len(tokenised.own_words)]),
        SpelledWords(tokenised.own_words),
        GammaCounts([len(tokenised.sentences)]),
        Symbols(2, flags, adaptive=False),
    ]


def which_events(tokenised: TokenisedCorpus, escaped: Sequence[int]) -> list[Event]:
    """Return the events that say how many sentences are escaped, and which ones."""
    if not escaped:
        return []
    sentences = len(tokenised.sentences)
    return [Symbols(sentences, [len(escaped) - 1], adaptive=False), Subset(sentences, escaped)]


def which_bits(tokenised: TokenisedCorpus, escapes: int) -> float:
    """Return the bits that it takes to say which sentences are escaped, given their number."""
    return total_bits(which_events(tokenised, range(escapes)))


def spelled_symbols(tokenised: TokenisedCorpus, escaped: Iterable[int]) -> list[int]:
    """Return the token ids of the escaped sentences, with an end symbol after each sentence.

    The end symbol is the first number that is no token id.
    """
    symbols: list[int] = []
    token_id, end = tokenised.lexicon.ids.__getitem__, len(tokenised.lexicon)
    for index in escaped:
        symbols += map(token_id, tokenised.sentences[index])
        symbols.append(end)
    return symbols
