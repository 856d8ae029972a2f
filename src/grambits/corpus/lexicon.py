"""The lexicon V: the tokens that sender and receiver both know."""

from __future__ import annotations

from collections.abc import Iterable

from grambits.grammar.classes import TokenClass
from grambits.grammar.columns import Columns


class Lexicon:
    """Distinct tokens in order of first appearance. A token's id is its position."""

    def __init__(self, tokens: Iterable[str]) -> None:
        self.words = tuple(dict.fromkeys(tokens))
        self.ids = {word: number for number, word in enumerate(self.words)}
        self._columns = Columns(self.words)

    def __len__(self) -> int:
        return len(self.words)

    def members(self, token_class: TokenClass) -> tuple[int, ...]:
        """Return the ids of the words that belong to a class, in lexicon order."""
        return tuple(token_class.among(self._columns))
