"""Markovise trees (Johnson 1998; Klein and Manning 2003), and restore them.

With horizontal order 1 and vertical order 2, below an S:

    (NP (D a) (A b) (N c))  becomes  (NP^S (D^NP a) (NP^S/A (A^NP b) (N^NP c)))
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from grambits import limits
from grambits.errors import GrambitsError
from grambits.names import Names
from grambits.trees.tree import Tree, from_outline

Labels = Mapping[str, str | None]
"""The treebank's label for a name, or None if its nodes are hidden. Other names are labels."""

_Ancestors = tuple[str, ...]


def require_order(name: str, order: int, least: int) -> None:
    if not least <= order <= limits.MARKOV_ORDER:
        raise GrambitsError(
            f"the {name} cannot be {order}", f"use {least} to {limits.MARKOV_ORDER:,}"
        )


class Markovisation:
    """Makes trees binary and annotates their labels. `labels` has what it takes to undo that.

    A node knows `vertical` - 1 of its ancestors, and a tag its parent at most. The hidden node
    above the rest of a rule knows the first `horizontal` of the children that it covers.
    """

    def __init__(self, horizontal: int, vertical: int, split_tags: bool = True) -> None:
        require_order("horizontal order", horizontal, 0)
        require_order("vertical order", vertical, 1)
        self.horizontal, self.vertical, self.split_tags = horizontal, vertical, split_tags
        self.labels: dict[str, str | None] = {}
        self._names = Names()
        self._shown: dict[tuple[str, _Ancestors], str] = {}
        self._hidden: dict[tuple[str, tuple[str, ...]], str] = {}

    def apply(self, tree: Tree) -> Tree:
        outline: list[tuple[str, int] | str] = []
        # Each waiting child comes with its ancestors, and the hidden node that opens before it.
        waiting: list[tuple[Tree | str, _Ancestors, str | None]] = [(tree, (), None)]
        while waiting:
            node, ancestors, hidden = waiting.pop()
            if hidden is not None:
                outline.append((hidden, 2))
            if isinstance(node, str):
                outline.append(node)
                continue
            name = self._name(node, ancestors)
            outline.append((name, min(len(node.children), 2)))
            above = (node.label, *ancestors)[: self.vertical - 1]
            last = len(node.children) - 1
            for index in range(last, -1, -1):
                rest = self._rest(name, node.children, index) if 0 < index < last else None
                waiting.append((node.children[index], above, rest))
        return from_outline(outline, tree.place)

    def _name(self, node: Tree, ancestors: _Ancestors) -> str:
        state = (node.label, ancestors[: int(self.split_tags)] if node.is_tag else ancestors)
        if state not in self._shown:
            self._shown[state] = self._fresh("^".join((node.label, *state[1])), node.label)
        return self._shown[state]

    def _rest(self, parent: str, children: Sequence[Tree | str], index: int) -> str:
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
    root: list[Tree | str] = []
    open_nodes: list[tuple[str, list[Tree | str]]] = [(labels.get(tree.label) or tree.label, root)]
    waiting: list[Tree | str | None] = [*tree.children[::-1]]
    while waiting:
        item = waiting.pop()
        if item is None:
            closed = Tree(*open_nodes.pop())
            open_nodes[-1][1].append(closed)
        elif isinstance(item, str):
            open_nodes[-1][1].append(item)
        else:
            if (label := labels.get(item.label, item.label)) is not None:
                open_nodes.append((label, []))
                waiting.append(None)
            waiting += item.children[::-1]
    return Tree(*open_nodes[0], tree.place)
