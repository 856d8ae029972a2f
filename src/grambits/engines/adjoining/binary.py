"""Elementary trees as steps that each join two phrases.

The rule VP* -> (VP VP* often foot) becomes the states 1 = often, 2 = foot, 3 = 1 before 2, and
4 = VP* around 3, and the rule VP* -> 4.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import reduce
from typing import NamedTuple, TypeVar

from grambits.grammar.adjoining import NodeLabel
from grambits.grammar.trees.outline import CLOSE, Close, Open, build

Key = TypeVar("Key")

TagSymbol = int
"""A nonterminal, or a part of an elementary tree. Equal parts of different trees are one state."""


class TreeRule(NamedTuple):
    """A leaf of `outline` is a nonterminal if it is an integer, and else a token."""

    number: int
    head: int
    outline: Sequence[Open[NodeLabel] | Hashable | Close]

    def tokens(self) -> list[Hashable]:
        return [piece for piece in self.outline if is_token(piece)]


def is_token(piece: object) -> bool:
    return piece is not CLOSE and not isinstance(piece, Open | int)


class Binary:
    """`joins` puts two states side by side, and `wraps` puts a site around a node's content."""

    def __init__(self, rules: Sequence[TreeRule], nonterminals: int, foot: int) -> None:
        self.empty, self.size = nonterminals, nonterminals + 1
        self.words: dict[Hashable, TagSymbol] = {}
        self.feet: dict[TagSymbol, TagSymbol] = {}
        """Each site has a foot of its own, which need span only the nodes of that site."""
        self.joins: dict[tuple[TagSymbol, TagSymbol], TagSymbol] = {}
        self.wraps: dict[tuple[TagSymbol, TagSymbol], TagSymbol] = {}
        self.rules: defaultdict[TagSymbol, list[TreeRule]] = defaultdict(list)
        for rule in rules:
            pieces: list[Open[NodeLabel] | TagSymbol | Close] = []
            for piece in rule.outline:
                if piece is CLOSE or isinstance(piece, Open):
                    pieces.append(piece)
                elif not isinstance(piece, int):
                    pieces.append(self.state(self.words, piece))
                elif piece == foot:
                    pieces.append(self.state(self.feet, rule.head))
                else:
                    pieces.append(piece)
            self.rules[build(pieces, self.node)].append(rule)

    def state(self, states: dict[Key, TagSymbol], key: Key) -> TagSymbol:
        if key not in states:
            states[key] = self.size
            self.size += 1
        return states[key]

    def node(self, label: NodeLabel, children: list[TagSymbol]) -> TagSymbol:
        content = reduce(self.join, children) if children else self.empty
        return content if label.site is None else self.state(self.wraps, (label.site, content))

    def join(self, left: TagSymbol, right: TagSymbol) -> TagSymbol:
        return self.state(self.joins, (left, right))
