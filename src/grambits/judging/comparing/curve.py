"""Score the first 1, 2, 5, 10, ... sentences, to see at which size the winner pulls ahead."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import cache, partial
from itertools import chain, count, takewhile
from typing import Any, NamedTuple

from grambits.base.parallel import PROCESSES, parallel_map
from grambits.base.tokens import Unit
from grambits.corpus.corpus import Corpus
from grambits.corpus.lexicon import Lexicon
from grambits.corpus.tokenised import TokenisedCorpus
from grambits.judging.comparing.contenders import Contender
from grambits.judging.comparing.intervals import TIE_BITS
from grambits.scoring.settings import Settings


class Curve(NamedTuple):
    """The learning curve: `totals[name][i]` is the total on the first `sizes[i]` sentences."""

    sizes: Sequence[int]
    totals: Mapping[str, Sequence[float]]
    """The contender with the smallest total on the whole corpus, the winner, comes first."""
    overtaken: Mapping[str, int]
    """For each rival that is ever ahead of the winner, the size from which it no longer is."""

    @property
    def leaders(self) -> list[str]:
        """The name with the smallest total at each size."""
        points = range(len(self.sizes))
        return [min(self.totals, key=lambda name: round(self.totals[name][i], 6)) for i in points]

    @property
    def flip(self) -> int | None:
        """The size from which the winner is first, or None if it always is."""
        return max(self.overtaken.values(), default=None)

    def as_dict(self) -> dict[str, Any]:
        return self._asdict() | {"leaders": self.leaders, "flip": self.flip}


def curve(
    ranked: Sequence[tuple[Contender, float]], corpus: Corpus, unit: Unit, settings: Settings
) -> Curve:
    """Return the curve of `ranked`: the contenders, best first, with their final totals."""
    tokenised = corpus.tokenised(unit)
    given = Corpus([], unit, corpus.given_words).tokenised(unit).lexicon.words
    sizes = _sizes(len(corpus))

    @cache
    def prefix(size: int) -> TokenisedCorpus:
        sentences = tokenised.sentences[:size]
        lexicon = Lexicon(chain(given, chain.from_iterable(sentences)))
        return TokenisedCorpus(sentences, tokenised.places[:size], unit, lexicon)

    contenders = [contender for contender, _ in ranked]
    prefixes = [prefix(size) for size in sizes[:-1]]
    grow = partial(_totals, prefixes, settings)
    rows = parallel_map(grow, contenders, settings, "Growing the corpus", PROCESSES)
    totals = {
        contender.name: [*row, last] for (contender, last), row in zip(ranked, rows, strict=True)
    }

    winner, *rivals = contenders
    winners_total = cache(lambda size: winner.score(prefix(size), settings).total_bits)

    def is_overtaken(rival: Contender, size: int) -> bool:
        return rival.score(prefix(size), settings).total_bits >= winners_total(size) - TIE_BITS

    overtaken = {}
    for rival in rivals:
        pairs = enumerate(zip(totals[rival.name], totals[winner.name], strict=True))
        if ahead := [point for point, (theirs, ours) in pairs if theirs < ours - TIE_BITS]:
            # The rival is ahead at `low` and not at `high`. Bisection finds the turn between them.
            low, high = sizes[ahead[-1]], sizes[ahead[-1] + 1]
            key = partial(is_overtaken, rival)
            overtaken[rival.name] = bisect_left(range(high), True, low + 1, high, key=key)
    return Curve(sizes, totals, overtaken)


def _sizes(sentences: int) -> list[int]:
    """Return 1, 2, 5, 10, 20 and so on, and then the whole corpus."""
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    return [*takewhile(lambda size: size < sentences, steps), sentences]


def _totals(
    prefixes: Sequence[TokenisedCorpus], settings: Settings, contender: Contender
) -> list[float]:
    return [contender.score(prefix, settings).total_bits for prefix in prefixes]
