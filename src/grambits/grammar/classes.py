"""Token classes: symbols that match any one token of a set, such as `%[a-z]` or `%any`."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from grambits.grammar.columns import Columns
from grambits.grammar.shapes import word_shape

LAST_CHARACTER = 0x10FFFF


class TokenClass:
    """A set of tokens, possibly infinite. Subclasses are immutable and hashable."""

    def __contains__(self, token: str) -> bool:
        raise NotImplementedError

    def among(self, tokens: Columns) -> list[int]:
        """Return the indices of the tokens that are in the class, in rising order."""
        return [number for number, token in enumerate(tokens.words) if token in self]


@dataclass(frozen=True)
class AnyToken(TokenClass):
    """The class of all tokens, which Smith et al. (1994) write as v ∈ V."""

    def __contains__(self, token: str) -> bool:
        return True


ANY = AnyToken()


@dataclass(frozen=True)
class Characters(TokenClass):
    """A set of characters. `ranges` are inclusive code points, sorted, with gaps between them."""

    ranges: tuple[tuple[int, int], ...]

    @staticmethod
    def of(ranges: Iterable[tuple[int, int]]) -> Characters:
        """Return the union of ranges that may overlap and come in any order."""
        merged: list[tuple[int, int]] = []
        for low, high in sorted(ranges):
            if merged and low <= merged[-1][1] + 1:
                merged[-1] = (merged[-1][0], max(merged[-1][1], high))
            else:
                merged.append((low, high))
        return Characters(tuple(merged))

    def __contains__(self, token: str) -> bool:
        if len(token) != 1:
            return False
        after = bisect_right(self.ranges, (ord(token), LAST_CHARACTER))
        return after > 0 and ord(token) <= self.ranges[after - 1][1]

    @property
    def size(self) -> int:
        return sum(high - low + 1 for low, high in self.ranges)

    def complement(self) -> Characters:
        lows = [0, *(high + 1 for _, high in self.ranges)]
        highs = [*(low - 1 for low, _ in self.ranges), LAST_CHARACTER]
        return Characters(tuple(gap for gap in zip(lows, highs, strict=True) if gap[0] <= gap[1]))

    def without(self, other: Characters) -> Characters:
        return self.complement().union(other).complement()

    def within(self, other: Characters) -> Characters:
        return self.without(other.complement())

    def union(self, *others: Characters) -> Characters:
        return Characters.of(span for part in (self, *others) for span in part.ranges)


NO_CHARACTERS = Characters(())
SURROGATES = Characters(((0xD800, 0xDFFF),))


@lru_cache(maxsize=4096)
def as_symbol(characters: Characters) -> str | Characters:
    """Return a set as a symbol of a rule: a word if it has one character, or else a class.

    Surrogates are left out, since no text holds them.
    """
    characters = characters.without(SURROGATES)
    return chr(characters.ranges[0][0]) if characters.size == 1 else characters


def as_characters(symbol: object) -> Characters | None:
    """Return the characters that `symbol` matches, or None if it is not a one-character symbol."""
    if isinstance(symbol, str) and len(symbol) == 1:
        return Characters(((ord(symbol), ord(symbol)),))
    if isinstance(symbol, AnyToken):
        return Characters(((0, LAST_CHARACTER),))
    return symbol if isinstance(symbol, Characters) else None


@dataclass(frozen=True)
class Matching(TokenClass):
    """The words that a regular expression matches in full.

    `words` tests for them. It is usually the automaton of `regex`, and otherwise a set.
    """

    regex: str
    words: TokenClass | frozenset[str] = field(compare=False, repr=False)

    def __contains__(self, token: str) -> bool:
        return token in self.words

    def among(self, tokens: Columns) -> list[int]:
        if isinstance(self.words, TokenClass):
            return self.words.among(tokens)
        return super().among(tokens)


@dataclass(frozen=True)
class Unknown(TokenClass):
    """The words of one shape that are not `known`. Those are usually the grammar's words."""

    shape: str
    known: frozenset[str] = field(default=frozenset(), repr=False)

    def __contains__(self, token: str) -> bool:
        return token not in self.known and word_shape(token) == self.shape
