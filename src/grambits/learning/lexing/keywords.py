"""Tell keywords from names. A keyword is a word that changes what may follow.

The objective of the search decides, on a listing of the corpus in which repeated content stands
once. There it prices each token given the one before. A word becomes a name if that lowers the
price, as it does for a word that stands where many other words stand too.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from grambits.learning.search.objective import objective
from grambits.learning.search.parsing import Matches
from grambits.learning.search.prices import Prices
from grambits.learning.search.rules import listing, renaming, summed


def names_among(
    name: str, matches: Matches, sentences: Sequence[str], repeats: Sequence[bytes]
) -> list[str]:
    """Return those of the words that the terminal `name` matches which are no keywords."""
    pairs = zip(sentences, repeats, strict=True)
    counts = listing(
        [s[run.start() : run.end()] for s, marks in pairs for run in re.finditer(b"\0+", marks)]
    )
    costs, names = objective(matches, 1.0, 0)._replace(weight=1.0, symbol=0.0), []
    moves = {renaming(word, name): word for word in matches[name] if word != name}
    while moves:
        priced = Prices(counts, costs).of(list(moves))
        gains = sorted((move for move in moves if priced[move] < 0), key=priced.__getitem__)
        if not gains:
            break
        # The surest half goes first, since each new name changes the neighbours of other words.
        words = [moves.pop(move) for move in gains[: 1 + len(gains) // 2]]
        table = dict.fromkeys(map(ord, words), name)
        counts = summed((rule.translate(table), uses) for rule, uses in counts.items())
        names += words
    return names
