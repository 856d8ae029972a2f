"""Stochastic tree-substitution grammars, whose fragments share their parts."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from grambits.errors import GrambitsError
from grambits.grammar.adjoining import require_context_free
from grambits.grammar.classes import TokenClass, Unknown
from grambits.grammar.rules import Grammar, Rule, Symbol
from grambits.grammar.trees.outline import Close, Open, build

Subtree = str | Unknown | tuple[Any, ...]
"""A word, a class of words, or a label followed by the numbers of its children.

A label alone is a substitution site.
"""

NOTHING = 0
"""The number of the empty word, which is the only child of a node that derives nothing."""

Sharing = Literal["dop1", "dop-equal"]
SHARINGS: tuple[Sharing, ...] = ("dop1", "dop-equal")


class Nodes(list[Subtree]):
    """Every distinct subtree once, children before parents."""

    def __init__(self) -> None:
        super().__init__([""])
        self.numbers: dict[Subtree, int] = {"": NOTHING}

    def number(self, node: Subtree) -> int:
        number = self.numbers.setdefault(node, len(self))
        if number == len(self):
            self.append(node)
        return number

    def label(self, number: int) -> str:
        node: Any = self[number]
        return str(node[0])

    def children(self, number: int) -> tuple[int, ...]:
        node = self[number]
        return node[1:] if isinstance(node, tuple) else ()

    def branch(self, number: int) -> tuple[str, tuple[int, ...]] | None:
        """For `outline.walk`: a site or a word is a leaf, and the empty word is left out."""
        node = self[number]
        if not isinstance(node, tuple) or len(node) == 1:
            return None
        return node[0], tuple([child for child in node[1:] if child != NOTHING])

    def branches(self) -> Iterator[tuple[int, str, tuple[int, ...]]]:
        """The number, label and children of each node that has children, children first."""
        for number in range(len(self)):
            if isinstance(node := self[number], tuple) and len(node) > 1:
                yield number, node[0], node[1:]

    def is_tag(self, number: int) -> bool:
        """Whether this is a node above one word."""
        first, *others = self.children(number) or [NOTHING]
        return first != NOTHING and not others and not isinstance(self[first], tuple)

    def productions(self) -> dict[int, int]:
        """For each node that has children, a number that tells its production from the others."""
        tops = [node[:1] if isinstance(node, tuple) else node for node in self]
        kinds: dict[tuple[Subtree, ...], int] = {}
        return {
            number: kinds.setdefault((label, *[tops[child] for child in children]), len(kinds))
            for number, label, children in self.branches()
        }

    def occurrences(self, trees: dict[int, float]) -> list[float]:
        """How often each node occurs, given how often each of some whole trees does."""
        counts = [trees.get(number, 0) for number in range(len(self))]
        for number, _, children in reversed(list(self.branches())):
            for child in children:
                counts[child] += counts[number]
        return counts


@dataclass
class Stsg:
    """`fragments` have weights, which are normalised for each root label.

    With a `sharing`, the grammar also holds every fragment of the counted `trees`, unlisted. Then
    `fragments` are only tags above words, and replace those of the trees that have the same tag.
    """

    nodes: Nodes
    start: str
    fragments: dict[int, float] = field(default_factory=dict)
    sharing: Sharing | None = None
    trees: dict[int, float] = field(default_factory=dict)


def stsg_of(grammar: Grammar) -> Stsg:
    """Each rule as a fragment. A plain rule is one of depth 1."""
    require_context_free(grammar, "this")
    stsg = Stsg(Nodes(), grammar.names[grammar.start])
    for rule in grammar.rules:
        root = _add_rule(stsg.nodes, rule, grammar.names)
        stsg.fragments[root] = stsg.fragments.get(root, 0.0) + rule.weight
    return stsg


def _add_rule(nodes: Nodes, rule: Rule, names: tuple[str, ...]) -> int:
    def leaf(symbol: Symbol) -> int:
        if isinstance(symbol, Unknown):
            return nodes.number(Unknown(symbol.shape))
        if isinstance(symbol, TokenClass):
            raise GrambitsError("a fragment cannot hold a class", "list its words", rule.place)
        return nodes.number((names[symbol],) if isinstance(symbol, int) else symbol)

    def branch(label: int, children: list[int]) -> int:
        return nodes.number((names[label], *(children or [NOTHING])))

    pieces = (p if isinstance(p, Open | Close) else leaf(p) for p in rule.outline())
    return build(pieces, branch)
