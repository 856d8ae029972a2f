"""Classes: symbols that stand for any one token of a set."""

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
        """The numbers of its members, in order."""
        return [number for number, token in enumerate(tokens.words) if token in self]


@dataclass(frozen=True)
class AnyToken(TokenClass):
    """The paper's v ∈ V."""

    def __contains__(self, token: str) -> bool:
        return True


ANY = AnyToken()


@dataclass(frozen=True)
class Characters(TokenClass):
    """Single characters. `ranges` are inclusive code points, sorted, with gaps between them."""

    ranges: tuple[tuple[int, int], ...]

    @staticmethod
    def of(ranges: Iterable[tuple[int, int]]) -> Characters:
        """The union of any ranges."""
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
        return Characters.of(span for each in (self, *others) for span in each.ranges)


NO_CHARACTERS = Characters(())
SURROGATES = Characters(((0xD800, 0xDFFF),))


@lru_cache(maxsize=4096)
def as_symbol(characters: Characters) -> str | Characters:
    """A set as it stands in a rule: without surrogates, which no text holds; a word if single."""
    characters = characters.without(SURROGATES)
    return chr(characters.ranges[0][0]) if characters.size == 1 else characters


def as_characters(symbol: object) -> Characters | None:
    """The set that `symbol` stands for at character level, if it is one character of a set."""
    if isinstance(symbol, str) and len(symbol) == 1:
        return Characters(((ord(symbol), ord(symbol)),))
    if isinstance(symbol, AnyToken):
        return Characters(((0, LAST_CHARACTER),))
    return symbol if isinstance(symbol, Characters) else None


@dataclass(frozen=True)
class Matching(TokenClass):
    """The words that a regular expression matches in full. `words` is mostly its automaton."""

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
    """The words of one shape that are not `known`. A reader takes the grammar's words as known."""

    shape: str
    known: frozenset[str] = field(default=frozenset(), repr=False)

    def __contains__(self, token: str) -> bool:
        return token not in self.known and word_shape(token) == self.shape
