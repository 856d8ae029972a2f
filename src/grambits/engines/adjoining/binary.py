"""Break elementary trees into steps that each combine two phrases.

A *state* is a nonterminal, or a part of an elementary tree. A *site*, such as VP*, is the choice of
what to adjoin at a node: see grammar/adjoining.py. The rule VP* -> (VP VP* often foot) becomes the
states 1 = often, 2 = foot, 3 = 1 before 2, and 4 = VP* around 3, and the rule VP* -> 4.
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
"""The number of a state. Equal parts of different trees are one state."""


class TreeRule(NamedTuple):
    """A rule whose body is a tree. An integer leaf is a nonterminal, and any other a token."""

    number: int
    head: int
    outline: Sequence[Open[NodeLabel] | Hashable | Close]

    def tokens(self) -> list[Hashable]:
        return [piece for piece in self.outline if is_token(piece)]


def is_token(piece: object) -> bool:
    return piece is not CLOSE and not isinstance(piece, Open | int)


class Binary:
    """The states of some rules.

    `joins` maps two states to the one that has them side by side. `wraps` maps a site and a node's
    content to the state that has the site around that content. `rules` lists the rules by the state
    of their whole body.
    """

    def __init__(self, rules: Sequence[TreeRule], nonterminals: int, foot: int) -> None:
        self.empty, self.size = nonterminals, nonterminals + 1
        self.words: dict[Hashable, TagSymbol] = {}
        self.feet: dict[TagSymbol, TagSymbol] = {}
        """The state of each site's foot. It needs to span only the nodes that have that site."""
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
        """Return the state that a table has for a key, and number a new one if it has none."""
        if key not in states:
            states[key] = self.size
            self.size += 1
        return states[key]

    def node(self, label: NodeLabel, children: list[TagSymbol]) -> TagSymbol:
        content = reduce(self.join, children) if children else self.empty
        return content if label.site is None else self.state(self.wraps, (label.site, content))

    def join(self, left: TagSymbol, right: TagSymbol) -> TagSymbol:
        return self.state(self.joins, (left, right))
