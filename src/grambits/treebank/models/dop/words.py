"""The symbols that stand for a word in a grammar of tree fragments."""

from __future__ import annotations

from collections.abc import Iterable
from math import log2

from grambits.grammar.classes import Unknown
from grambits.grammar.fragments import Nodes
from grambits.grammar.shapes import word_shape
from grambits.treebank.models.unseen import ShapeShares, Unseen


class DopVocabulary:
    """Maps words to the terminals of a grammar. A word that it lacks becomes an UNKNOWN."""

    def __init__(self, nodes: Nodes, unseen: Unseen) -> None:
        self.numbers = nodes.numbers
        self.known = frozenset([node for node in nodes if isinstance(node, str) and node])
        self.shares = ShapeShares(unseen, self.known)

    def terminal(self, word: str) -> int | None:
        """Return the symbol of a word, or else of its UNKNOWN."""
        return self.numbers.get(word) or self.numbers.get(Unknown(word_shape(word)))

    def terminals(self, word: str) -> dict[int, float]:
        """Return the symbols of a word and of its UNKNOWN, each with the bits of its share."""
        shares = {word: 1.0, Unknown(word_shape(word)): self.shares.of(word)}
        numbers = self.numbers
        return {numbers[leaf]: -log2(s) for leaf, s in shares.items() if s and leaf in numbers}

    def unknown_bits(self, sentence: Iterable[str]) -> float:
        """Return what the unknown words pay for their shares of their UNKNOWNs."""
        return -sum(log2(self.shares.of(word)) for word in sentence if word not in self.known)
