"""Stochastic tree-substitution grammars, stored so that fragments share their common subtrees.

Each distinct subtree has a number. The fragment `(S (NP John) VP)` adds four of them:

    1 "John"        2 ("NP", 1)        3 ("VP",)        4 ("S", 2, 3)
"""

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
    """A list of distinct subtrees, in which children come before their parents."""

    def __init__(self) -> None:
        super().__init__([""])
        self.numbers: dict[Subtree, int] = {"": NOTHING}

    def number(self, node: Subtree) -> int:
        """Return the number of a subtree, and add the subtree if it is new."""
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
        """Return the label and the children, or None for a leaf, as `outline.walk` wants them.

        Words and substitution sites are leaves. The empty word is left out.
        """
        node = self[number]
        if not isinstance(node, tuple) or len(node) == 1:
            return None
        return node[0], tuple([child for child in node[1:] if child != NOTHING])

    def branches(self) -> Iterator[tuple[int, str, tuple[int, ...]]]:
        """Yield the number, label and children of each node that has children, children first."""
        for number in range(len(self)):
            if isinstance(node := self[number], tuple) and len(node) > 1:
                yield number, node[0], node[1:]

    def is_tag(self, number: int) -> bool:
        """Return whether the node is a part-of-speech tag: its only child is a word."""
        first, *others = self.children(number) or [NOTHING]
        return first != NOTHING and not others and not isinstance(self[first], tuple)

    def productions(self) -> dict[int, int]:
        """Return a number for each node that has children. Equal productions get the same one."""
        tops = [node[:1] if isinstance(node, tuple) else node for node in self]
        kinds: dict[tuple[Subtree, ...], int] = {}
        return {
            number: kinds.setdefault((label, *[tops[child] for child in children]), len(kinds))
            for number, label, children in self.branches()
        }

    def occurrences(self, trees: dict[int, float]) -> list[float]:
        """Return how often each node occurs, given the counts of some whole trees."""
        counts = [trees.get(number, 0) for number in range(len(self))]
        for number, _, children in reversed(list(self.branches())):
            for child in children:
                counts[child] += counts[number]
        return counts


@dataclass
class Stsg:
    """A grammar whose `fragments` have weights, which are normalised for each root label.

    With a `sharing`, the grammar also has every fragment of the `trees`, without listing them. The
    sharing says how a tree's count is divided among its fragments. `fragments` then has only tags
    above words, and those replace the trees' fragments for the same tag.
    """

    nodes: Nodes
    start: str
    fragments: dict[int, float] = field(default_factory=dict)
    sharing: Sharing | None = None
    trees: dict[int, float] = field(default_factory=dict)


def stsg_of(grammar: Grammar) -> Stsg:
    """Return the grammar with each rule as a fragment. A plain rule is a fragment of depth 1."""
    require_context_free(grammar, "this")
    stsg = Stsg(Nodes(), grammar.names[grammar.start])
    for rule in grammar.rules:
        root = _add_rule(stsg.nodes, rule, grammar.names)
        stsg.fragments[root] = stsg.fragments.get(root, 0.0) + rule.weight
    return stsg


def _add_rule(nodes: Nodes, rule: Rule, names: tuple[str, ...]) -> int:
    """Add the subtrees of a rule to `nodes`, and return the number of its root."""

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
