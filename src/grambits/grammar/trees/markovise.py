"""Markovise trees (Johnson 1998; Klein and Manning 2003), and restore them.

Vertical Markovisation adds the labels of a node's ancestors to its own. Horizontal Markovisation
splits a long rule into binary ones, by *hidden* nodes that remember only a few of the children.
With horizontal order 1 and vertical order 2, below an S:

    (NP (D a) (A b) (N c))  becomes  (NP^S (D^NP a) (NP^S/A (A^NP b) (N^NP c)))
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from grambits import limits
from grambits.base.names import Names
from grambits.errors import GrambitsError
from grambits.grammar.trees.outline import CLOSE, Close, Open, walk
from grambits.grammar.trees.tree import Tree

Labels = Mapping[str, str | None]
"""For the name of a nonterminal, its label in the treebank, or None if its nodes are hidden. A name
that is not listed is its own label."""

_Ancestors = tuple[str, ...]


def require_order(name: str, order: int, least: int) -> None:
    if not least <= order <= limits.MARKOV_ORDER:
        raise GrambitsError(
            f"the {name} cannot be {order}", f"use {least} to {limits.MARKOV_ORDER:,}"
        )


class Markovisation:
    """Makes trees binary and annotates their labels. `labels` collects what `restore` needs.

    A phrase is annotated with `vertical` - 1 ancestors, and a tag with its parent at most. A hidden
    node is annotated with the first `horizontal` of the children that it covers.
    """

    def __init__(self, horizontal: int, vertical: int, split_tags: bool = True) -> None:
        require_order("horizontal order", horizontal, 0)
        require_order("vertical order", vertical, 1)
        self.horizontal, self.vertical, self.split_tags = horizontal, vertical, split_tags
        self.labels: dict[str, str | None] = {}
        self._names = Names()
        self._annotated: dict[tuple[str, _Ancestors], str] = {}
        self._hidden: dict[tuple[str, tuple[str, ...]], str] = {}

    def apply(self, tree: Tree) -> Tree:
        outline: list[Open[str] | str | Close] = []
        waiting: list[tuple[Tree, _Ancestors] | Open[str] | str | Close] = [(tree, ())]
        while waiting:
            item = waiting.pop()
            if not isinstance(item, tuple):
                outline.append(item)
                continue
            node, ancestors = item
            name = self._name(node, ancestors)
            outline.append(Open(name))
            above = (node.label, *ancestors)[: self.vertical - 1]
            last = len(node.children) - 1
            waiting += [CLOSE] * max(1, last)  # The node and its hidden nodes all end together.
            for index in range(last, -1, -1):
                child = node.children[index]
                waiting.append(child if isinstance(child, str) else (child, above))
                if 0 < index < last:
                    waiting.append(Open(self._hidden_name(name, node.children, index)))
        return Tree.of(outline, tree.place)

    def _name(self, node: Tree, ancestors: _Ancestors) -> str:
        if node.is_tag:
            ancestors = ancestors[:1] if self.split_tags else ()
        state = (node.label, ancestors)
        if state not in self._annotated:
            self._annotated[state] = self._fresh("^".join((node.label, *ancestors)), node.label)
        return self._annotated[state]

    def _hidden_name(self, parent: str, children: Sequence[Tree | str], index: int) -> str:
        known = children[index : index + self.horizontal]
        state = (parent, tuple([repr(c) if isinstance(c, str) else c.label for c in known]))
        if state not in self._hidden:
            self._hidden[state] = self._fresh(f"{parent}/{'/'.join(state[1])}", None)
        return self._hidden[state]

    def _fresh(self, wish: str, label: str | None) -> str:
        name = self._names.fresh(wish)
        if name != label:
            self.labels[name] = label
        return name


def restore(tree: Tree, labels: Labels) -> Tree:
    """Give nodes the treebank's labels, and put the children of a hidden node in its place."""

    def branch(item: Tree | str) -> tuple[str | None, Sequence[Tree | str]] | None:
        if isinstance(item, str):
            return None
        label = labels.get(item.label, item.label)
        if item is tree:
            label = label or tree.label
        return label, item.children

    return Tree.of(walk(tree, branch), tree.place)
