"""Guess which words are keywords."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from grambits.learning.ebnf.terms import Literal
from grambits.learning.spelling.lexing import Kind, Lexed
from grambits.learning.spelling.rough_price import sparse_bits

MOST_KEYWORDS = 150

KEYWORD_BITS = 9.0
"""A word is a keyword only if naming it saves so much over spelling it each time."""

SURE_BITS = 30.0
"""One that saves less may have come again by chance, so its neighbours must be unusual too."""

FEW_LOOKALIKES = 5
"""So many repeated words that stand just where other names do are names themselves."""

SMALL_ALPHABET = 12
"""Where no more letters and digits than this stand alone, each may be a keyword."""


def keyword_sets(lexed: Sequence[Lexed], over_words: bool) -> Iterator[frozenset[str]]:
    """The words that come again beyond chance, and then those with every short or given word."""
    words = Counter(
        text
        for each in lexed
        for kind, text in zip(each.kinds, each.texts, strict=True)
        if kind in ("name", "capital") or (over_words and isinstance(kind, str))
    )
    keywords = _repeated(lexed, words)
    if over_words:
        if not _is_closed(words) or len(words) > MOST_KEYWORDS:
            yield keywords
        yield frozenset(word for word, _ in words.most_common(MOST_KEYWORDS))
        return
    yield keywords
    letters = Counter(t for each in lexed for t in each.texts if len(t) == 1 and t.isalnum())
    if len(letters) <= SMALL_ALPHABET and _is_closed(letters):
        yield keywords.union(letters)


def _is_closed(words: Counter[str]) -> bool:
    """Rare words show that there are more to come (Good 1953)."""
    return min(words.values(), default=0) >= 3


def _repeated(lexed: Sequence[Lexed], words: Counter[str]) -> frozenset[str]:
    letter_bits = math.log2(max(26, len(set("".join(words))))) + 1
    total = words.total()
    savings = {
        word: (times - 1) * (len(word) * letter_bits - math.log2(total / times))
        for word, times in words.items()
        if len(word) > 1
    }
    repeated = sorted(savings, key=savings.__getitem__, reverse=True)[:MOST_KEYWORDS]
    repeated = [word for word in repeated if savings[word] > KEYWORD_BITS]
    alike = _lookalikes(lexed, repeated)
    if len(alike) < FEW_LOOKALIKES:
        alike = [word for word in alike if savings[word] < SURE_BITS]
    return frozenset(repeated).difference(alike)


def _lookalikes(lexed: Sequence[Lexed], repeated: Sequence[str]) -> list[str]:
    """The repeated words whose neighbours are like those of the words that are not repeated."""
    sides: dict[Kind, tuple[Counter[object], Counter[object]]] = defaultdict(
        lambda: (Counter(), Counter())
    )
    literals = {word: Literal(word) for word in repeated}
    plain_kind: dict[str, Kind] = {}
    for each in lexed:
        plain_kind |= dict(zip(each.texts, each.kinds, strict=True))
        kinds = ["", *map(literals.get, each.texts, each.kinds), ""]
        for index in range(1, len(kinds) - 1):
            before, after = sides[kinds[index]]
            before[kinds[index - 1]] += 1
            after[kinds[index + 1]] += 1
    alike: list[str] = []
    for word in repeated:
        own, rest = sides[literals[word]], sides[plain_kind[word]]
        apart = sum(sparse_bits(side, len(sides)) for side in (*own, *rest))
        joint = [first + second for first, second in zip(own, rest, strict=True)]
        if rest[0] and sum(sparse_bits(side, len(sides)) for side in joint) < apart:
            alike.append(word)
    return alike
