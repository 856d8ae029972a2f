"""Syntax trees. No operation recurses, so a tree may have any depth."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar, cast

from grambits.errors import NOWHERE, Place
from grambits.grammar.trees.brackets import bracketed
from grambits.grammar.trees.outline import Outline, build, walk

T = TypeVar("T")

TOP = "TOP"
"""The label of a root that had none, or that was added above unlike roots."""

PARTIAL = "TOP-PARTIAL"
"""The root above a row of phrases, where a sentence has no parse."""

ROOTS = (TOP, "ROOT", PARTIAL)
"""The labels of roots that only wrap a tree, and are not constituents."""

_ESCAPES = str.maketrans({"(": "-LRB-", ")": "-RRB-"})


class Tree:
    """A label above subtrees and words. Never change one. A root's `place` is where it was read."""

    __slots__ = ("children", "label", "place")

    def __init__(
        self, label: str, children: Sequence[Tree | str] = (), place: Place = NOWHERE
    ) -> None:
        self.label, self.children, self.place = label, tuple(children), place

    @staticmethod
    def of(outline: Outline[str, Tree | str], place: Place = NOWHERE) -> Tree:
        root = build(outline, Tree)
        root.place = place
        return root

    def outline(self) -> Outline[str, str]:
        return cast("Outline[str, str]", walk(self, _branch))

    @property
    def is_tag(self) -> bool:
        """Whether this is a part of speech: a node above one word."""
        return len(self.children) == 1 and isinstance(self.children[0], str)

    def walk(self) -> Iterator[Tree | str]:
        """Yield every node and word, parents first and from left to right."""
        waiting: list[Tree | str] = [self]
        while waiting:
            yield (item := waiting.pop())
            if not isinstance(item, str):
                waiting += item.children[::-1]

    def nodes(self) -> list[Tree]:
        """Return every node, parents first and from left to right."""
        return [item for item in self.walk() if not isinstance(item, str)]

    def words(self) -> tuple[str, ...]:
        return tuple([item for item in self.walk() if isinstance(item, str)])

    def tags(self) -> tuple[str | None, ...]:
        """Return the part of speech of each word, or None for a word that has siblings."""
        tags: list[str | None] = []
        above = None
        for item in self.walk():
            if isinstance(item, str):
                tags.append(above)
            above = item.label if isinstance(item, Tree) and item.is_tag else None
        return tuple(tags)

    def fold(self, combine: Callable[[Tree, list[T | str]], T]) -> T:
        """Call `combine(node, values of its children)` from the leaves up, and return the root's.

        The value of a word is the word itself.
        """
        values: list[T] = []
        for node in reversed(self.nodes()):
            below = [child if isinstance(child, str) else values.pop() for child in node.children]
            values.append(combine(node, below))
        return values[0]

    def with_words(self, words: Sequence[str]) -> Tree:
        """Return the same tree with these words in place of its own."""
        rest = iter(words)
        outline = [next(rest) if isinstance(piece, str) else piece for piece in self.outline()]
        return Tree.of(outline, self.place)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and [*self.outline()] == [*other.outline()]

    def __hash__(self) -> int:
        return hash(tuple(self.outline()))

    def __reduce__(self) -> tuple[Callable[..., Tree], tuple[object, ...]]:
        return Tree.of, ([*self.outline()], self.place)

    def __str__(self) -> str:
        """Return the tree in Penn brackets, on one line."""
        return bracketed(self.outline(), escape, word_text)

    def __repr__(self) -> str:
        return f"<Tree {self}>"


def _branch(item: Tree | str) -> tuple[str, Sequence[Tree | str]] | None:
    return None if isinstance(item, str) else (item.label, item.children)


def word_text(word: str) -> str:
    """Return a word's text in a tree. A space keeps a final backslash from escaping the bracket."""
    return f"{escape(word)} " if word.endswith("\\") else escape(word)


def escape(text: str) -> str:
    """Return a word or label as Penn brackets need it: without spaces or round brackets."""
    return text if text.isalnum() else "_".join(text.translate(_ESCAPES).split()) or "_"


def under(label: str, tree: Tree) -> Tree:
    """Return the tree below a root with this label, which replaces any root that only wraps."""
    return Tree(label, tree.children if tree.label in ROOTS else (tree,), tree.place)


def with_one_root(trees: Sequence[Tree]) -> Sequence[Tree]:
    """Return the trees, all under TOP if their roots differ. A grammar has one start symbol."""
    if len({tree.label for tree in trees}) < 2:
        return trees
    return [under(TOP, tree) for tree in trees]
